// Scripts CUPTI's stateful calls, and holds its client to the documented order. Walking records and naming things is
// left to the real library, named by STAND_IN_REAL_CUPTI. STAND_IN_FAULT can be "rival", "old-driver",
// "no-unified-memory", "dear-callbacks", or "own-clock" for a cuptiGetTimestamp that ignores the clock callback.
#include "tests/support/stand_in_cupti.h"

#include "tests/support/stand_in_parts.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr std::uint32_t kCuda128 = 26;
/// Where an overhead record has its data, from CUDA 12.4. So much is always mapped by itself, so a leak shows.
constexpr std::size_t kOverheadDataOffset = 48;
constexpr std::size_t kOverheadDataBytes = std::size_t{256} << 20U;

struct RunningKernel {
    std::size_t offset;
    std::uint64_t endNs;
};

/// CUPTI asks for it at its first record, on the thread that makes that.
struct Buffer {
    std::uint8_t* bytes = nullptr;
    std::size_t capacity = 0;
    std::size_t used = 0;
    bool isHeldBack = false;
    std::vector<RunningKernel> kernels;
};

struct State {
    std::recursive_mutex mutex;
    CUpti_CallbackFunc subscriber = nullptr;
    std::atomic<CUpti_TimestampCallbackFunc> clock = nullptr;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::set<CUpti_ActivityKind> kinds;
    std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> callbacks;
    std::set<std::pair<CUpti_ActivityKind, CUpti_CallbackId>> silencedCalls;
    std::vector<Buffer> buffers;
    std::set<std::uint8_t*> lent;
    std::set<CUpti_CallbackDomain> domains;
    bool hasContext = false;
    bool isUnifiedMemoryConfigured = false;
    bool recordsUnreadyQueries = true;
    bool timesEvents = true;
    bool expectsZeroedBuffers = false;
    std::atomic<bool> isShutDown = false;
    std::atomic<std::uint64_t> gpuBusyUntilNs = 0;
    /// Apart from the scripted program's, so that tests can count on those.
    std::atomic<std::uint32_t> driverCorrelation = 1'000'000;
    std::atomic<int> takenBuffers = 0;
    std::atomic<int> records = 0;
    std::size_t dropped = 0;
};

/// Never destroyed, as it is used from exit handlers.
State& state() {
    static auto* const instance = new State;
    return *instance;
}

/// The real library sets the stride: it is the shortest buffer in which that finds a whole record.
std::size_t strideOf(CUpti_ActivityKind kind) {
    std::vector<CUpti_Activity> probe(1024);
    probe[0].kind = kind;
    for (std::size_t bytes = 8;; bytes += 8) {
        require(bytes < probe.size(), "the real library must know each kind");
        CUpti_Activity* record = nullptr;
        if (REAL(cuptiActivityGetNextRecord)(reinterpret_cast<std::uint8_t*>(probe.data()), bytes, &record) ==
            CUPTI_SUCCESS) {
            return bytes;
        }
    }
}

std::uint64_t steadyNs() {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

std::uint64_t timeOfDayNs() {
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
}

/// The switches that came after CUDA 12.0 work only if the real library has them too.
template <typename Change>
CUptiResult switchIfKnown(const char* name, Change change) {
    const std::scoped_lock lock(state().mutex);
    if (dlsym(realCupti(), name) == nullptr) {
        return CUPTI_ERROR_NOT_SUPPORTED;
    }
    change();
    return CUPTI_SUCCESS;
}

bool isWanted(const CUpti_Activity& record) {
    const bool isCall = record.kind == CUPTI_ACTIVITY_KIND_RUNTIME || record.kind == CUPTI_ACTIVITY_KIND_DRIVER;
    return state().kinds.contains(record.kind) &&
           !(isCall &&
             state().silencedCalls.contains({record.kind, reinterpret_cast<const CUpti_ActivityAPI&>(record).cbid}));
}

/// Gives the offset in the last buffer.
std::size_t append(const void* record, std::size_t bytes) {
    const CUpti_ActivityKind kind = static_cast<const CUpti_Activity*>(record)->kind;
    const std::size_t stride = strideOf(kind);
    require(bytes <= stride, "a record must fit the real library's stride");
    require(kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || (state().kinds.contains(CUPTI_ACTIVITY_KIND_MEMCPY) &&
                                                              state().kinds.contains(CUPTI_ACTIVITY_KIND_MEMSET)),
            "copies and memsets are traced with kernels, or graphs leak");
    if (state().buffers.empty() || state().buffers.back().used + stride > state().buffers.back().capacity) {
        Buffer& fresh = state().buffers.emplace_back();
        std::size_t maxRecords = 0;
        state().request(&fresh.bytes, &fresh.capacity, &maxRecords);
        require(fresh.bytes != nullptr && reinterpret_cast<std::uintptr_t>(fresh.bytes) % 8 == 0,
                "buffers must be aligned");
        if (!state().expectsZeroedBuffers) {
            std::memset(fresh.bytes, 0, fresh.capacity);
        }
        require(fresh.bytes[0] == 0 && std::memcmp(fresh.bytes, fresh.bytes + 1, fresh.capacity - 1) == 0,
                "buffers must be zeroed, if that was promised");
        // Like CUPTI, it still points at the buffer afterwards.
        state().lent.insert(fresh.bytes);
    }
    ++state().records;
    Buffer& buffer = state().buffers.back();
    std::memcpy(buffer.bytes + buffer.used, record, bytes);
    if (kind == CUPTI_ACTIVITY_KIND_OVERHEAD && stride > kOverheadDataOffset) {
        const void* data = std::malloc(kOverheadDataBytes);
        std::memcpy(buffer.bytes + buffer.used + kOverheadDataOffset, static_cast<const void*>(&data), sizeof(data));
    }
    return std::exchange(buffer.used, buffer.used + stride);
}

bool isUnfinished(const Buffer& buffer) {
    return buffer.isHeldBack ||
           std::ranges::any_of(buffer.kernels, [](const RunningKernel& kernel) { return kernel.endNs > steadyNs(); });
}

void deliver(const Buffer& buffer) {
    for (const RunningKernel& kernel : buffer.kernels) {
        if (kernel.endNs > steadyNs()) {
            reinterpret_cast<CUpti_ActivityKernel9*>(buffer.bytes + kernel.offset)->end = 0;
        }
    }
    state().complete(nullptr, 0, buffer.bytes, buffer.capacity, buffer.used);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiGetVersion(std::uint32_t* version) {
    return REAL(cuptiGetVersion)(version);
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
    *time = hasFault("own-clock") ? timeOfDayNs() : standInNow();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
    return REAL(cuptiGetResultString)(result, text);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
    return REAL(cuptiGetCallbackName)(domain, id, name);
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t bytes, CUpti_Activity** record) {
    return REAL(cuptiActivityGetNextRecord)(buffer, bytes, record);
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, std::uint8_t /*perThread*/, std::uint32_t* id) {
    *id = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(stream));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* /*data*/) {
    if (hasFault("rival")) {
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    state().subscriber = callback;
    *handle = reinterpret_cast<CUpti_SubscriberHandle>(&state());
    return hasFault("old-driver") ? CUPTI_ERROR_NOT_INITIALIZED : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
    require(!hasFault("dear-callbacks") ||
                ((domain != CUPTI_CB_DOMAIN_DRIVER_API || id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) &&
                 (domain != CUPTI_CB_DOMAIN_RUNTIME_API || id != CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000)),
            "no callback at each launch");
    state().callbacks.emplace(domain, id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain) {
    require(!hasFault("dear-callbacks"), "no callback at each call");
    state().domains.insert(domain);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig* /*counters*/,
                                                       std::uint32_t /*count*/) {
    state().isUnifiedMemoryConfigured = state().hasContext && !hasFault("no-unified-memory");
    return !state().hasContext                 ? CUPTI_ERROR_NOT_INITIALIZED
           : state().isUnifiedMemoryConfigured ? CUPTI_SUCCESS
                                               : CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
    require(state().subscriber != nullptr && type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM,
            "subscribe, then ask for system thread ids");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
    require(state().kinds.empty(), "the clock comes before any kind");
    state().clock = clock;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, std::size_t* /*bytes*/, void* value) {
    const std::scoped_lock lock(state().mutex);
    if (attribute == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER) {
        state().expectsZeroedBuffers = *static_cast<const std::uint8_t*>(value) != 0;
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    require(state().subscriber != nullptr, "a rival's buffers must be left alone");
    state().request = request;
    state().complete = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    require(state().request != nullptr && state().clock != nullptr, "buffers and the clock come before any kind");
    require(kind != CUPTI_ACTIVITY_KIND_KERNEL, "kernels must not be serialised");
    require(kind != CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER || state().isUnifiedMemoryConfigured,
            "unified memory is configured first");
    std::uint32_t version = 0;
    cuptiGetVersion(&version);
    require(kind != CUPTI_ACTIVITY_KIND_CUDA_EVENT || version < kCuda128 || !state().timesEvents,
            "events are not timed on the GPU");
    if (kind == CUPTI_ACTIVITY_KIND_ENVIRONMENT && !state().hasContext) {
        return CUPTI_ERROR_NOT_COMPATIBLE;
    }
    const std::scoped_lock lock(state().mutex);
    state().kinds.insert(kind);
    std::erase_if(state().silencedCalls, [kind](const auto& call) { return call.first == kind; });
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    const std::scoped_lock lock(state().mutex);
    state().kinds.erase(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId id, std::uint8_t /*off*/) {
    return switchIfKnown(__func__, [id] { state().silencedCalls.emplace(CUPTI_ACTIVITY_KIND_RUNTIME, id); });
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId id, std::uint8_t /*off*/) {
    return switchIfKnown(__func__, [id] { state().silencedCalls.emplace(CUPTI_ACTIVITY_KIND_DRIVER, id); });
}

CUptiResult cuptiActivityEnableAllSyncRecords(std::uint8_t isOn) {
    return switchIfKnown(__func__, [isOn] { state().recordsUnreadyQueries = isOn != 0; });
}

CUptiResult cuptiActivityEnableCudaEventDeviceTimestamps(std::uint8_t isOn) {
    return switchIfKnown(__func__, [isOn] { state().timesEvents = isOn != 0; });
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
    const std::scoped_lock lock(state().mutex);
    for (const Buffer& buffer : std::exchange(state().buffers, {})) {
        if (isUnfinished(buffer) && flags != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) {
            state().buffers.push_back(buffer);
        } else {
            deliver(buffer);
        }
    }
    require(!state().buffers.empty() || mallinfo2().hblkhd < kOverheadDataBytes, "the client frees an overhead's data");
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/, std::size_t* dropped) {
    const std::scoped_lock lock(state().mutex);
    *dropped = std::exchange(state().dropped, 0);
    return CUPTI_SUCCESS;
}

void standInRecord(const void* record, std::size_t bytes, bool isFinished) {
    const std::scoped_lock lock(state().mutex);
    if (isWanted(*static_cast<const CUpti_Activity*>(record))) {
        append(record, bytes);
        state().buffers.back().isHeldBack = state().buffers.back().isHeldBack || !isFinished;
    }
}

void standInRunKernel(const CUpti_ActivityKernel9* kernel) {
    const std::scoped_lock lock(state().mutex);
    state().gpuBusyUntilNs = steadyNs() + (kernel->end - kernel->start);
    if (state().kinds.contains(kernel->kind)) {
        const std::size_t offset = append(kernel, sizeof(*kernel));
        state().buffers.back().kernels.push_back({offset, state().gpuBusyUntilNs});
    }
}

void standInQuery(const CUpti_ActivitySynchronization* record, bool wasReady) {
    if (wasReady || state().recordsUnreadyQueries) {
        standInRecord(record, sizeof(*record), true);
    }
}

CUresult standInDriverCall(CUpti_CallbackId id) {
    if (state().isShutDown) {
        return CUDA_ERROR_DEINITIALIZED;
    }
    const std::uint64_t startNs = standInNow();
    const std::uint32_t correlation = ++state().driverCorrelation;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize) {
        while (standInIsBusy()) {
            usleep(1000);
        }
        const CUpti_ActivitySynchronization wait{.kind = CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                                 .type = CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE,
                                                 .start = startNs,
                                                 .end = standInNow(),
                                                 .correlationId = correlation,
                                                 .contextId = 1,
                                                 .streamId = ~0U,
                                                 .cudaEventId = ~0U};
        standInRecord(&wait, sizeof(wait), true);
    }
    const CUpti_ActivityAPI call{.kind = CUPTI_ACTIVITY_KIND_DRIVER,
                                 .cbid = id,
                                 .start = startNs,
                                 .end = standInNow(),
                                 .processId = static_cast<std::uint32_t>(getpid()),
                                 .threadId = static_cast<std::uint32_t>(gettid()),
                                 .correlationId = correlation};
    standInRecord(&call, sizeof(call), true);
    return CUDA_SUCCESS;
}

void standInShutDown() {
    state().isShutDown = true;
    standInContextDestroyed(standInContext(0));
    standInContextDestroyed(standInContext(1));
}

void standInTakeOver(bool takesClock) {
    const std::scoped_lock lock(state().mutex);
    if (takesClock) {
        state().clock = timeOfDayNs;
    }
    state().request = [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* /*maxRecords*/) {
        *bytes = std::size_t{1} << 16U;
        *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
        std::memset(*buffer, 0xA5, *bytes);
    };
    state().complete = [](CUcontext, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {
        ++state().takenBuffers;
    };
}

void standInDisableKinds() {
    const std::scoped_lock lock(state().mutex);
    for (const auto kind :
         {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
          CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_OVERHEAD}) {
        state().kinds.erase(kind);
    }
}

int standInRecordCount() {
    return state().records;
}

int standInLentBuffers() {
    const std::scoped_lock lock(state().mutex);
    return static_cast<int>(state().lent.size());
}

void standInFail() {
    struct {
        CUptiResult result = CUPTI_ERROR_UNKNOWN;
        const char* message = "A scripted fault";
    } const notification;
    standInCallback(static_cast<CUpti_CallbackDomain>(6), 1, &notification);
    const std::scoped_lock lock(state().mutex);
    state().kinds.clear();
    state().clock = timeOfDayNs;
}

bool standInIsBusy() {
    return steadyNs() <= state().gpuBusyUntilNs;
}

int standInTakenBuffers() {
    const std::scoped_lock lock(state().mutex);
    return state().takenBuffers;
}

void standInCallback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    state().hasContext = state().hasContext || domain == CUPTI_CB_DOMAIN_RESOURCE;
    if (state().callbacks.contains({domain, id}) || state().domains.contains(domain)) {
        state().subscriber(nullptr, domain, id, data);
    }
}

void standInDrop(std::size_t records) {
    const std::scoped_lock lock(state().mutex);
    state().dropped += records;
}

std::uint64_t standInNow() {
    const CUpti_TimestampCallbackFunc clock = state().clock;
    return clock == nullptr ? 1 : clock();
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
