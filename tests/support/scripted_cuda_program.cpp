// Plays both a CUDA program and its driver, against the stand-in CUPTI. Each argument is one step; see `kSteps`.
#include "tests/support/stand_in_cupti.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>

#define STAND_IN(name) reinterpret_cast<decltype(&::name)>(dlsym(standIn, #name))

namespace {

constexpr std::uint32_t kContext = 1;
constexpr std::uint32_t kDefaultStream = 7;
constexpr std::uint32_t kOtherStream = 13;

void* standIn = nullptr;
std::uint32_t correlation = 0;

template <typename Record>
void emit(const Record& record, bool isFinished = true) {
    STAND_IN(standInRecord)(&record, sizeof(record), isFinished);
}

void call(CUpti_ActivityKind kind, CUpti_CallbackId id, std::uint32_t returnValue = 0) {
    const std::uint64_t startNs = STAND_IN(standInNow)();
    emit(CUpti_ActivityAPI{kind, id, startNs, STAND_IN(standInNow)(), static_cast<std::uint32_t>(getpid()),
                           static_cast<std::uint32_t>(gettid()), ++correlation, returnValue});
}

template <typename Record>
Record workOf(CUpti_ActivityKind kind, std::uint64_t durationNs, std::uint32_t stream = kDefaultStream) {
    Record record{};
    record.kind = kind;
    record.start = STAND_IN(standInNow)();
    record.end = record.start + durationNs;
    record.contextId = kContext;
    record.streamId = stream;
    record.correlationId = correlation;
    return record;
}

CUpti_ActivityKernel9 saxpy(std::uint32_t stream = kDefaultStream) {
    auto kernel = workOf<CUpti_ActivityKernel9>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 5000, stream);
    kernel.name = "_Z5saxpyifPfS_";
    kernel.gridX = 64;
    kernel.gridY = 2;
    kernel.blockX = 256;
    kernel.gridZ = kernel.blockY = kernel.blockZ = 1;
    kernel.registersPerThread = 24;
    kernel.staticSharedMemory = 1024;
    kernel.dynamicSharedMemory = 2048;
    return kernel;
}

CUcontext context() {
    return reinterpret_cast<CUcontext>(&standIn);
}

void callWithCallbacks(
    CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_CallbackData data = {}, CUresult result = CUDA_SUCCESS,
    void (*during)() = [] {}) {
    data.correlationId = data.symbolName == nullptr ? ++correlation : correlation;
    data.context = context();
    data.functionReturnValue = &result;
    data.callbackSite = CUPTI_API_ENTER;
    STAND_IN(standInCallback)(domain, id, &data);
    during();
    data.callbackSite = CUPTI_API_EXIT;
    STAND_IN(standInCallback)(domain, id, &data);
}

enum class Fate : std::uint8_t { Runs, Fails, IsCaptured };

void launchAs(const char* name, int blocks, Fate fate) {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000);
    const cuLaunchKernel_params shape{nullptr, static_cast<unsigned>(blocks), 2, 1, 256, 1, 1};
    callWithCallbacks(
        CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
        {.functionParams = &shape, .symbolName = name}, fate == Fate::Fails ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS,
        fate == Fate::Runs ? STAND_IN(standInKernelRan) : +[] {});
    if (CUpti_ActivityKernel9 kernel = saxpy(); fate == Fate::Runs) {
        kernel.name = name;
        kernel.gridX = blocks;
        emit(kernel);
    }
}

void launch() {
    launchAs(saxpy().name, 64, Fate::Runs);
}

bool isMeasured() {
    return std::getenv("WARPGLASS_MEASURE_PLAN") != nullptr;
}

void captureLaunch() {
    callWithCallbacks(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2);
    launchAs(saxpy().name, 64, Fate::IsCaptured);
    callWithCallbacks(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
}

void loadModule() {
    std::ifstream file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("saxpy.cubin"));
    static const std::string cubin(std::istreambuf_iterator<char>(file), {});
    CUpti_ModuleResourceData module{1, cubin.size(), cubin.data()};
    const CUpti_ResourceData resource{context(), {}, &module};
    STAND_IN(standInModule)(cubin.data(), cubin.size());
    STAND_IN(standInCallback)(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

void destroyContext() {
    const CUpti_ResourceData resource{context()};
    STAND_IN(standInCallback)(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &resource);
    STAND_IN(standInContextDestroyed)();
}

void launchGraph() {
    call(CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch);
    for (const std::uint64_t node : {11U, 12U}) {
        CUpti_ActivityKernel9 kernel = saxpy(kOtherStream);
        kernel.graphId = 3;
        kernel.graphNodeId = node;
        emit(kernel);
    }
}

void transfer() {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020);
    auto upload = workOf<CUpti_ActivityMemcpy5>(CUPTI_ACTIVITY_KIND_MEMCPY, 2000);
    upload.bytes = std::uint64_t{5} << 30U;
    upload.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    upload.srcKind = CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    upload.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    emit(upload);

    auto peer = workOf<CUpti_ActivityMemcpyPtoP4>(CUPTI_ACTIVITY_KIND_MEMCPY2, 3000);
    peer.bytes = 512;
    peer.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
    peer.srcKind = peer.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    peer.dstDeviceId = 1;
    emit(peer);

    auto fill = workOf<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, 700);
    fill.bytes = 64;
    fill.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    emit(fill);
}

void synchronise() {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020, 700);
    auto wait = workOf<CUpti_ActivitySynchronization>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, 900);
    wait.type = CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE;
    wait.cudaEventId = ~0U;
    emit(wait);

    CUpti_ActivityOverhead overhead{};
    overhead.kind = CUPTI_ACTIVITY_KIND_OVERHEAD;
    overhead.overheadKind = CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH;
    overhead.start = wait.start;
    overhead.end = wait.start + 100;
    emit(overhead);
}

CUpti_ActivityMemory3 memoryChange(CUpti_ActivityMemoryOperationType type, std::uint64_t address,
                                   std::uint64_t mebibytes,
                                   CUpti_ActivityMemoryKind kind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE) {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, type == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE
                                          ? CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020
                                          : CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020);
    return {CUPTI_ACTIVITY_KIND_MEMORY2, type, kind, correlation, address, mebibytes << 20U, STAND_IN(standInNow)()};
}

/// The first is freed, and CUPTI says so before it says that it was made. The others never are.
void allocate() {
    constexpr auto kAllocation = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
    const CUpti_ActivityMemory3 first = memoryChange(kAllocation, 0x1000, 64);
    emit(memoryChange(kAllocation, 0x2000, 8));
    emit(memoryChange(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, 0x1000, 64));
    emit(first);
    emit(memoryChange(kAllocation, 0x1000, 2));
    emit(memoryChange(kAllocation, 0x3000, 500, CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
}

void migrate() {
    const CUpti_ResourceData resource{context()};
    STAND_IN(standInCallback)(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, &resource);
    for (const auto& [kind, value, source, destination] :
         {std::tuple(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT, 12U, 0U, 9U),
          {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD, 4096U, 9U, 0U},
          {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT, 0x400123U, 9U, 9U},
          {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH, 8192U, 0U, 9U}}) {
        const std::uint64_t startNs = STAND_IN(standInNow)();
        emit(CUpti_ActivityUnifiedMemoryCounter2{CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, kind, value, startNs,
                                                 startNs + 300, 0, source, destination});
    }
}

void sense() {
    CUpti_ActivityEnvironment sample{CUPTI_ACTIVITY_KIND_ENVIRONMENT, 0, STAND_IN(standInNow)(),
                                     CUPTI_ACTIVITY_ENVIRONMENT_SPEED};
    sample.data.speed.smClock = 1980;
    sample.data.speed.memoryClock = 2619;
    emit(sample);
    sample.environmentKind = CUPTI_ACTIVITY_ENVIRONMENT_POWER;
    sample.data.power = {312'500, 700'000};
    emit(sample);
    sample.environmentKind = CUPTI_ACTIVITY_ENVIRONMENT_TEMPERATURE;
    sample.data.temperature = {61};
    emit(sample);
}

/// Named as the runtime's is, so that it is left off a call stack.
[[gnu::noinline]] void cudaLaunchScripted() {
    launch();
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020);
}

[[gnu::always_inline]] inline void inlinedLauncher() {
    cudaLaunchScripted(); // the inner launch line
    ++correlation;
}

[[gnu::noinline]] void outerLauncher() {
    inlinedLauncher(); // the outer launch line
    ++correlation;
}

/// A launch that has not run yet when its range ends.
void launchLate() {
    nvtxRangePushA("phase");
    launchAs(saxpy().name, 64, Fate::IsCaptured);
    nvtxRangePop();
    emit(saxpy());
}

/// What the driver does in cuInit.
void initialise() {
    void* collector = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    if (reinterpret_cast<int (*)()>(dlsym(collector, "InitializeInjection"))() != 1) {
        std::abort();
    }
    standIn = dlopen(std::getenv("WARPGLASS_CUPTI"), RTLD_NOW | RTLD_NOLOAD);
    if (standIn != nullptr) {
        CUpti_ActivityDevice4 device{};
        device.kind = CUPTI_ACTIVITY_KIND_DEVICE;
        device.name = "Scripted GPU";
        device.computeCapabilityMajor = 9;
        device.numMultiprocessors = 132;
        emit(device);
        emit(CUpti_ActivityContext{CUPTI_ACTIVITY_KIND_CONTEXT, kContext, 0, CUPTI_ACTIVITY_COMPUTE_API_CUDA,
                                   kDefaultStream});
    }
}

const std::map<std::string_view, void (*)()> kSteps{
    {"kernel", launch},
    {"other", [] { launchAs("_Z5otherv", 64, Fate::Runs); }},
    {"nccl", [] { launchAs("ncclDevKernel_AllReduce", 64, Fate::Runs); }},
    {"failed", [] { launchAs(saxpy().name, 64, Fate::Fails); }},
    {"captured", captureLaunch},
    {"kernel-if-measured", [] { isMeasured() ? launch() : void(); }},
    {"wider-if-measured", [] { launchAs(saxpy().name, isMeasured() ? 65 : 64, Fate::Runs); }},
    {"module", loadModule},
    {"destroy", destroyContext},
    {"graph", launchGraph},
    {"transfers", transfer},
    {"sync", synchronise},
    {"allocate", allocate},
    {"migrate", migrate},
    {"sense", sense},
    {"nested-launch", outerLauncher},
    {"late", launchLate},
    {"many",
     [] {
         for (int count = 0; count < 10'000; ++count) {
             launch();
         }
     }},
    {"unfinished",
     [] {
         CUpti_ActivityKernel9 kernel = saxpy();
         kernel.start = kernel.end = 0;
         emit(kernel, false);
     }},
    {"held-back", [] { emit(saxpy(), false); }},
    {"drop",
     [] {
         STAND_IN(standInDrop)
         (17);
     }},
    {"start", [] { callWithCallbacks(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart); }},
    {"stop", [] { callWithCallbacks(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop); }},
    {"reset", [] { callWithCallbacks(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020); }},
    {"push", [] { nvtxRangePushA("phase"); }},
    {"pop", [] { nvtxRangePop(); }},
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    {"name-stream", [] { nvtxNameCuStreamA(reinterpret_cast<CUstream>(std::uintptr_t{kOtherStream}), "graphs"); }},
    {"fork",
     [] {
         if (fork() == 0) {
             callWithCallbacks(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
             std::exit(0);
         }
         wait(nullptr);
     }},
    {"idle", [] { sleep(2); }},
    {"hang", [] { pause(); }},
    {"catch-term", [] { std::signal(SIGTERM, [](int) {}); }},
    {"kill", [] { std::raise(SIGKILL); }},
};

} // namespace

int main(int argc, char** argv) {
    initialise();
    for (int step = 1; step < argc; ++step) {
        kSteps.at(argv[step])();
    }
    return 0;
}
