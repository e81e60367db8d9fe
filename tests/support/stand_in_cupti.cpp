// Scripts CUPTI's stateful calls, and holds its client to the documented order. Walking records and naming things is
// left to the real library, named by STAND_IN_REAL_CUPTI. STAND_IN_FAULT can be "rival", "old-driver" or
// "no-unified-memory".
#include "tests/support/stand_in_cupti.h"

#include "tests/support/stand_in_parts.h"

#include <cstring>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace {

struct Queued {
    std::vector<std::uint8_t> bytes;
    bool isFinished;
};

struct State {
    std::recursive_mutex mutex;
    CUpti_CallbackFunc subscriber = nullptr;
    CUpti_TimestampCallbackFunc clock = nullptr;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::set<CUpti_ActivityKind> kinds;
    std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> callbacks;
    std::vector<Queued> queue;
    std::set<CUpti_CallbackDomain> domains;
    bool hasContext = false;
    bool isUnifiedMemoryConfigured = false;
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

void deliver(const std::vector<Queued>& records) {
    for (auto next = records.begin(); next != records.end();) {
        std::uint8_t* buffer = nullptr;
        std::size_t capacity = 0;
        std::size_t maxRecords = 0;
        state().request(&buffer, &capacity, &maxRecords);
        require(buffer != nullptr && reinterpret_cast<std::uintptr_t>(buffer) % 8 == 0, "buffers must be aligned");
        require(buffer[0] == 0 && std::memcmp(buffer, buffer + 1, capacity - 1) == 0, "buffers must be zeroed");
        std::size_t used = 0;
        for (; next != records.end() && used + next->bytes.size() <= capacity; used += next++->bytes.size()) {
            std::memcpy(buffer + used, next->bytes.data(), next->bytes.size());
        }
        // Like CUPTI, it still points at the buffer afterwards.
        static auto* const lent = new std::set<std::uint8_t*>;
        lent->insert(buffer);
        state().complete(nullptr, 0, buffer, capacity, used);
    }
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiGetVersion(std::uint32_t* version) {
    return REAL(cuptiGetVersion)(version);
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
    state().callbacks.emplace(domain, id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain) {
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

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, std::size_t* /*bytes*/, void* /*value*/) {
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
    state().kinds.insert(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
    const std::scoped_lock lock(state().mutex);
    std::vector<Queued> due;
    for (Queued& record : std::exchange(state().queue, {})) {
        (record.isFinished || flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? due : state().queue)
            .push_back(std::move(record));
    }
    deliver(due);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/, std::size_t* dropped) {
    const std::scoped_lock lock(state().mutex);
    *dropped = std::exchange(state().dropped, 0);
    return CUPTI_SUCCESS;
}

void standInRecord(const void* record, std::size_t bytes, bool isFinished) {
    const std::scoped_lock lock(state().mutex);
    if (const CUpti_ActivityKind kind = static_cast<const CUpti_Activity*>(record)->kind;
        state().kinds.contains(kind)) {
        Queued& queued = state().queue.emplace_back(Queued{std::vector<std::uint8_t>(strideOf(kind)), isFinished});
        require(bytes <= queued.bytes.size(), "a record must fit the real library's stride");
        std::memcpy(queued.bytes.data(), record, bytes);
    }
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
    return state().clock == nullptr ? 1 : state().clock();
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
