// Plays both a CUDA program and its driver, against the stand-in CUPTI. Each argument is one step; see `kSteps`.
#include "tests/support/stand_in_cupti.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExtCuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>
#include <thread>

#define STAND_IN(name) reinterpret_cast<decltype(&::name)>(dlsym(standIn, #name))

namespace {

constexpr std::uint32_t kContext = 1;
constexpr std::uint32_t kDefaultStream = 7;
constexpr std::uint32_t kOtherStream = 13;

void* standIn = nullptr;
const pid_t mainPid = getpid();
/// A second thread numbers its calls apart.
thread_local std::uint32_t correlation = 0;
thread_local std::uint32_t device = 0;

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
    record.contextId = kContext + device;
    record.streamId = stream;
    record.correlationId = correlation;
    return record;
}

CUpti_ActivityKernel9 saxpy(std::uint32_t stream = kDefaultStream) {
    auto kernel = workOf<CUpti_ActivityKernel9>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 5000, stream);
    kernel.name = "_Z5saxpyifPfS_";
    kernel.deviceId = device;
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
    return standInContext(device);
}

void announceContext(CUpti_CallbackId what) {
    const CUpti_ResourceData resource{context()};
    STAND_IN(standInCallback)(CUPTI_CB_DOMAIN_RESOURCE, what, &resource);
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
        fate == Fate::Runs ? +[] { STAND_IN(standInKernelRan)
                                   (context()); } : +[] {});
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
    static const std::string& cubin = *new std::string(std::istreambuf_iterator<char>(file), {});
    CUpti_ModuleResourceData module{1, cubin.size(), cubin.data()};
    const CUpti_ResourceData resource{context(), {}, &module};
    STAND_IN(standInModule)(cubin.data(), cubin.size());
    STAND_IN(standInCallback)(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
}

void destroyContext() {
    announceContext(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    STAND_IN(standInContextDestroyed)(context());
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

/// The graph that was captured or copied last. Its first kernel has one block, and its second two.
std::uint32_t lastGraph = 0;
std::array<CUgraphNode, 2> lastNodes{};

/// A traced call of the runtime, in which the driver's call does something.
void callThroughDriver(CUpti_CallbackId runtimeCall, CUpti_CallbackId driverCall, void (*during)()) {
    const std::uint64_t startNs = STAND_IN(standInNow)();
    callWithCallbacks(CUPTI_CB_DOMAIN_DRIVER_API, driverCall, {}, CUDA_SUCCESS, during);
    emit(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_RUNTIME, runtimeCall, startNs, STAND_IN(standInNow)(),
                           static_cast<std::uint32_t>(getpid()), static_cast<std::uint32_t>(gettid()), correlation});
}

template <std::uint32_t Index>
void captureNodeInRange(const char* range) {
    nvtxRangePushA(range);
    callThroughDriver(CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                      [] { lastNodes[Index] = STAND_IN(standInAddNode)(lastGraph, Index, nullptr); });
    nvtxRangePop();
}

void captureGraph() {
    ++lastGraph;
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaStreamBeginCapture_v10000);
    captureNodeInRange<0>("first");
    captureNodeInRange<1>("second");
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaStreamEndCapture_v10000);
}

void captureGraphOnThread() {
    const std::jthread other([] {
        correlation = 500;
        captureGraph();
    });
}

void copyNodes() {
    ++lastGraph;
    for (std::uint32_t index = 0; index < lastNodes.size(); ++index) {
        lastNodes[index] = STAND_IN(standInAddNode)(lastGraph, index, lastNodes[index]);
    }
}

void cloneGraph() {
    callThroughDriver(CUPTI_RUNTIME_TRACE_CBID_cudaGraphClone_v10000, CUPTI_DRIVER_TRACE_CBID_cuGraphClone, copyNodes);
}

void instantiateGraph() {
    callThroughDriver(CUPTI_RUNTIME_TRACE_CBID_cudaGraphInstantiate_v12000,
                      CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, copyNodes);
}

void replayGraph() {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000);
    int blocks = 0;
    for (CUgraphNode node : lastNodes) {
        CUpti_ActivityKernel9 kernel = saxpy(kOtherStream);
        kernel.gridX = ++blocks;
        kernel.graphId = lastGraph;
        kernel.graphNodeId = STAND_IN(standInNodeId)(node);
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

/// These two are named as nvcc names them for a kernel `unborn`, which never runs.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
[[gnu::noinline]] void __device_stub__Z6unbornv() {
    cudaLaunchScripted();
    ++correlation;
}

[[gnu::noinline]] void unborn() {
    __device_stub__Z6unbornv();
    ++correlation;
}

[[gnu::noinline]] void launchThroughStub() {
    unborn(); // the line above a stub
    ++correlation;
}

/// A launch that has not run yet when its range ends.
void launchLate() {
    nvtxRangePushA("phase");
    launchAs(saxpy().name, 64, Fate::IsCaptured);
    nvtxRangePop();
    emit(saxpy());
}

void launchLasting(std::uint64_t durationNs) {
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000);
    CUpti_ActivityKernel9 kernel = saxpy();
    kernel.end = kernel.start + durationNs;
    STAND_IN(standInRunKernel)(&kernel);
}

volatile int preparedValue = 0;

[[gnu::noinline]] void prepareSlowly() {
    for (const std::uint64_t endNs = STAND_IN(standInNow)() + 40'000'000; STAND_IN(standInNow)() < endNs;) {
        // clang-format off
        for (int step = 0; step < 100'000; ++step) { preparedValue = step; } // the slow line
        // clang-format on
    }
}

void starveGpu() {
    for (int turn = 0; turn < 15; ++turn) {
        prepareSlowly();
        launchLasting(1'000'000);
    }
}

/// As CUPTI 12.6 to 13.0 may time it.
void launchAtTimeOfDay() {
    CUpti_ActivityKernel9 kernel = saxpy();
    kernel.start = static_cast<std::uint64_t>(std::time(nullptr)) * 1'000'000'000;
    kernel.end = kernel.start + 5000;
    emit(kernel);
}

/// Each on a thread of its own.
void launchOnTwoGpus() {
    const std::jthread other([] {
        device = 1;
        correlation = 500;
        launchAs("_Z5otherv", 64, Fate::Runs);
    });
    launch();
}

/// What the runtime and PyTorch do around every launch.
void keepBooks() {
    constexpr CUpti_CallbackId kKernelGetName = 719;
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020);
    for (const CUpti_CallbackId id : {kKernelGetName, CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent},
                                      CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState},
                                      CUpti_CallbackId{CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute}}) {
        call(CUPTI_ACTIVITY_KIND_DRIVER, id);
    }
}

/// Each query's record comes before that of its call, or after it.
void pollStream() {
    for (const bool isReady : {false, true, true}) {
        auto record = workOf<CUpti_ActivitySynchronization>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, 100);
        record.type = CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE;
        const bool isRecordFirst = ++record.correlationId % 2 == 0;
        if (isRecordFirst) {
            STAND_IN(standInQuery)(&record, isReady);
        }
        call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020, isReady ? 0 : 600);
        if (!isRecordFirst) {
            STAND_IN(standInQuery)(&record, isReady);
        }
    }
}

void recordEvent() {
    emit(CUpti_ActivityCudaEvent{CUPTI_ACTIVITY_KIND_CUDA_EVENT, correlation + 1, kContext, kOtherStream, 42});
    call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaEventRecord_v3020);
}

/// Launches for a second, and prints how many buffers its profiler was given in the second half.
void launchUnderOwnProfiler() {
    int earlier = 0;
    for (int count = 1; count <= 100; ++count) {
        launch();
        usleep(10'000);
        earlier = count == 50 ? STAND_IN(standInTakenBuffers)() : earlier;
    }
    std::printf("%d\n", STAND_IN(standInTakenBuffers)() - earlier);
}

/// Prints how many records CUPTI made of an event, a sync, copies and an allocation.
void countRecordsOfWork() {
    const int before = STAND_IN(standInRecordCount)();
    recordEvent();
    synchronise();
    transfer();
    allocate();
    std::printf("%d\n", STAND_IN(standInRecordCount)() - before);
}

/// Prints how many new buffers CUPTI was lent in a second and a half.
void countNewBuffers() {
    const int before = STAND_IN(standInLentBuffers)();
    for (int count = 0; count < 15; ++count) {
        launch();
        usleep(100'000);
    }
    std::printf("%d\n", STAND_IN(standInLentBuffers)() - before);
}

void failFatally() {
    STAND_IN(standInFail)();
}

/// What the driver does in cuInit, and the runtime at its first call.
void initialise() {
    dlopen(std::filesystem::read_symlink("/proc/self/exe").replace_filename("libstand-in-driver.so").c_str(), RTLD_NOW);
    void* collector = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    if (reinterpret_cast<int (*)()>(dlsym(collector, "InitializeInjection"))() != 1) {
        std::abort();
    }
    standIn = dlopen(std::getenv("WARPGLASS_CUPTI"), RTLD_NOW | RTLD_NOLOAD);
    if (standIn != nullptr) {
        std::atexit([] { getpid() == mainPid ? STAND_IN(standInShutDown)() : void(); });
        announceContext(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
        CUpti_ActivityDevice4 gpu{};
        gpu.kind = CUPTI_ACTIVITY_KIND_DEVICE;
        gpu.name = "Scripted GPU";
        gpu.computeCapabilityMajor = 9;
        gpu.numMultiprocessors = 132;
        emit(gpu);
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
    {"capture-graph", captureGraph},
    {"capture-graph-on-thread", captureGraphOnThread},
    {"clone-graph", cloneGraph},
    {"instantiate", instantiateGraph},
    {"replay", replayGraph},
    {"transfers", transfer},
    {"sync", synchronise},
    {"allocate", allocate},
    {"migrate", migrate},
    {"sense", sense},
    {"nested-launch", outerLauncher},
    {"stub-launch", launchThroughStub},
    {"late", launchLate},
    {"starve", starveGpu},
    {"long-kernel", [] { launchLasting(500'000'000); }},
    {"hung-kernel", [] { launchLasting(3'600'000'000'000); }},
    {"time-of-day", launchAtTimeOfDay},
    {"two-gpus", launchOnTwoGpus},
    {"books", keepBooks},
    {"poll", pollStream},
    {"event", recordEvent},
    {"profile",
     [] {
         STAND_IN(standInTakeOver)
         (true);
     }},
    {"profile-without-clock",
     [] {
         STAND_IN(standInTakeOver)
         (false);
     }},
    {"profiled-kernels", launchUnderOwnProfiler},
    {"profile-ends",
     [] {
         STAND_IN(standInDisableKinds)
         ();
     }},
    {"count-records", countRecordsOfWork},
    {"count-buffers", countNewBuffers},
    {"fatal", failFatally},
    {"nap", [] { usleep(500'000); }},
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

/// For Python, which calls `main` once and then this at each launch.
extern "C" [[gnu::visibility("default")]] void runStep(const char* name) {
    kSteps.at(name)();
}

int main(int argc, char** argv) {
    initialise();
    for (int step = 1; step < argc; ++step) {
        kSteps.at(argv[step])();
    }
    return 0;
}
