// Scripts the Range Profiler and PC sampling of a GH100, and holds their client to the order of NVIDIA's samples.
// Everything that needs no GPU is left to the real library. STAND_IN_FAULT can be "forbidden", "forbidden-at-once",
// "crowded", "samples-overflow", or "peers" for two GPUs whose kernels wait for each other.
#include "collector/common/profiler_api.h"
#include "tests/support/stand_in_cupti.h"
#include "tests/support/stand_in_parts.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace {

constexpr int kHotLine = 5;
constexpr auto kReasons = std::to_array<std::string_view>(
    {"smsp__pcsamp_sample_count", "smsp__pcsamp_warps_issue_stalled_long_scoreboard",
     "smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued", "smsp__pcsamp_warps_issue_stalled_selected"});
/// CUPTI's indices are not positions.
constexpr std::uint32_t kFirstReason = 10;

enum class Step : std::uint8_t { Off, Enabled, Cleared, Ready, Started, Stopped, Decoded };

struct Gpu {
    Step step = Step::Off;
    /// Kernels run in all, and since the start.
    std::atomic<std::uint8_t> kernels = 0;
    std::uint8_t ranges = 0;
    std::uint8_t* counterData = nullptr;
    /// The buffer that was configured, and how many PCs were last put there.
    CUpti_PCSamplingData* samples = nullptr;
    std::size_t configuredPcs = 0;
    /// No sample comes until sampling is disabled.
    bool hasOverflowed = false;
    /// Offsets still to be delivered, with their samples.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> pcs;
};

/// Never destroyed, as they are used from exit handlers.
Gpu& gpuOf(CUcontext context) {
    static auto* const gpus = new std::array<Gpu, 2>;
    return gpus->at(standInDevice(context));
}

Gpu& gpuOf(CUpti_RangeProfiler_Object* profiler) {
    return *reinterpret_cast<Gpu*>(profiler);
}

std::string_view moduleCubin;

CUptiResult advance(Gpu& gpu, std::initializer_list<Step> from, Step to, const char* rule) {
    require(std::ranges::count(from, gpu.step) > 0, rule);
    gpu.step = to;
    gpu.ranges = to == Step::Started ? 0 : gpu.ranges;
    return CUPTI_SUCCESS;
}

/// Reading results waits for the GPU's kernel, which may be waiting for the other GPU's.
void awaitKernel() {
    for (int waits = 0;
         hasFault("peers") && (gpuOf(standInContext(0)).kernels == 0 || gpuOf(standInContext(1)).kernels == 0);
         ++waits) {
        require(waits < 10'000, "a launch on one GPU must not wait for the results of another");
        usleep(1000);
    }
}

template <typename Parameters>
CUptiResult forward(const char* name, Parameters* parameters) {
    dlopen(std::filesystem::path(std::getenv("STAND_IN_REAL_CUPTI")).replace_filename("libnvperf_host.so").c_str(),
           RTLD_NOW);
    auto* function = reinterpret_cast<CUptiResult (*)(Parameters*)>(dlsym(realCupti(), name));
    return function == nullptr ? CUPTI_ERROR_API_NOT_IMPLEMENTED : function(parameters);
}

int lineAt(std::uint64_t offset) {
    CUpti_GetSassToSourceCorrelationParams place{CUpti_GetSassToSourceCorrelationParamsSize,
                                                 moduleCubin.data(),
                                                 "_Z5saxpyifPfS_",
                                                 moduleCubin.size(),
                                                 0,
                                                 offset};
    REAL(cuptiGetSassToSourceCorrelation)(&place);
    std::free(place.fileName);
    std::free(place.dirName);
    return static_cast<int>(place.lineNumber);
}

/// A few at a time, so that a client must ask for the rest.
void deliverSamples(Gpu& gpu, CUpti_PCSamplingData& data) {
    static std::array<char, 16> function{"_Z5saxpyifPfS_"};
    CUpti_GetCubinCrcParams crc{CUpti_GetCubinCrcParamsSize, moduleCubin.size(), moduleCubin.data()};
    REAL(cuptiGetCubinCrc)(&crc);
    for (data.totalNumPcs = 0; data.totalNumPcs < 3 && !gpu.pcs.empty(); gpu.pcs.pop_back()) {
        const auto [offset, stalled] = gpu.pcs.back();
        CUpti_PCSamplingPCData& pc = data.pPcData[data.totalNumPcs++];
        require(pc.size == sizeof(pc), "each sample must say its size");
        pc.cubinCrc = crc.cubinCrc;
        pc.pcOffset = offset;
        pc.functionName = function.data();
        pc.stallReasonCount = kReasons.size();
        for (std::uint32_t reason = 0; const std::uint32_t samples : {stalled + 1, stalled, stalled, 1U}) {
            pc.stallReason[reason] = {kFirstReason + reason, samples};
            ++reason;
        }
    }
    data.remainingNumPcs = gpu.pcs.size();
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
#define FORWARD(name, Parameters)                                                                                      \
    CUptiResult name(Parameters* parameters) {                                                                         \
        return forward(#name, parameters);                                                                             \
    }

extern "C" {

void standInKernelRan(CUcontext context) {
    Gpu& gpu = gpuOf(context);
    ++gpu.kernels;
    if (gpu.step != Step::Started) {
        return;
    }
    gpu.ranges = static_cast<std::uint8_t>(gpu.ranges + (hasFault("crowded") ? 2 : 1));
    // Ten instructions are seen issuing once each, and the first of the hot line stalled 90 times.
    bool hasStalled = false;
    for (std::uint64_t offset = 0; gpu.samples != nullptr && (offset < 160 || !hasStalled); offset += 16) {
        const bool isHot = !hasStalled && (moduleCubin.empty() || lineAt(offset) == kHotLine);
        require(offset < 4096, "the module must have the hot line");
        hasStalled = hasStalled || isHot;
        if (isHot || offset < 160) {
            gpu.pcs.emplace_back(offset, isHot ? 90 : 0);
        }
    }
}

void standInModule(const char* cubin, std::size_t bytes) {
    moduleCubin = {cubin, bytes};
}

FORWARD(cuptiGetCubinCrc, CUpti_GetCubinCrcParams)
FORWARD(cuptiGetSassToSourceCorrelation, CUpti_GetSassToSourceCorrelationParams)

CUptiResult cuptiGetDeviceId(CUcontext context, std::uint32_t* device) {
    *device = standInDevice(context);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*parameters*/) {
    return hasFault("forbidden-at-once") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* parameters) {
    parameters->pChipName = "GH100";
    return parameters->deviceIndex == 0 || (parameters->deviceIndex == 1 && hasFault("peers"))
               ? CUPTI_SUCCESS
               : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params* parameters) {
    parameters->counterAvailabilityImageSize = 0;
    return hasFault("forbidden") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

#ifdef WG_HAS_RANGE_PROFILER

FORWARD(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params)
FORWARD(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params)
FORWARD(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params)
FORWARD(cuptiProfilerHostGetSubMetrics, CUpti_Profiler_Host_GetSubMetrics_Params)
FORWARD(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params)
FORWARD(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params)
FORWARD(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params)
FORWARD(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params)
FORWARD(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params)

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    parameters->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&gpu);
    return advance(gpu, {Step::Off}, Step::Enabled, "one context at a time has a GPU's counters");
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params* parameters) {
    parameters->counterDataSize = 2;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params* image) {
    Gpu& gpu = gpuOf(image->pRangeProfilerObject);
    std::memset(image->pCounterData, 0, image->counterDataSize);
    return advance(gpu, {Step::Enabled, Step::Decoded}, gpu.step == Step::Enabled ? Step::Cleared : Step::Ready,
                   "initialise the image after enabling, and after each decoding");
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* config) {
    Gpu& gpu = gpuOf(config->pRangeProfilerObject);
    require(config->range == CUPTI_AutoRange && config->replayMode == CUPTI_KernelReplay && config->configSize > 0 &&
                config->numNestingLevels == 1 && config->minNestingLevel == 1,
            "use automatic ranges, kernel replay and one level");
    gpu.counterData = config->pCounterDataImage;
    return advance(gpu, {Step::Cleared}, Step::Ready, "configure once, with an initialised image");
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* parameters) {
    return advance(gpuOf(parameters->pRangeProfilerObject), {Step::Ready}, Step::Started, "start with an empty image");
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* parameters) {
    return advance(gpuOf(parameters->pRangeProfilerObject), {Step::Started}, Step::Stopped, "start, then stop");
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* parameters) {
    Gpu& gpu = gpuOf(parameters->pRangeProfilerObject);
    awaitKernel();
    gpu.counterData[0] = gpu.ranges;
    gpu.counterData[1] = gpu.kernels;
    return advance(gpu, {Step::Stopped}, Step::Decoded, "stop, then decode");
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params* info) {
    info->numTotalRanges = info->pCounterDataImage[0];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* parameters) {
    require(!standInIsBusy(), "disabling may wait for a kernel that never ends");
    return advance(gpuOf(parameters->pRangeProfilerObject), {Step::Enabled, Step::Ready, Step::Decoded}, Step::Off,
                   "stop, then disable");
}

/// Bytes read are 1,000 times the kernel's number in the run, so that a test can tell which launch it was given.
CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params* parameters) {
    const std::map<std::string_view, double> values{
        {"dram__bytes_read.sum", 1000.0 * parameters->pCounterDataImage[1]},
        {"gpu__time_duration.sum", 7000},
        {"sm__warps_active.avg.pct_of_peak_sustained_active", 80},
        {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", 85},
        {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", 25},
        {"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct", 100},
        {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 65536},
        {"smsp__average_thread_inst_executed_per_inst_executed.ratio", 32}};
    for (std::size_t number = 0; number < parameters->numMetrics; ++number) {
        const std::string_view name = parameters->ppMetricNames[number];
        const bool isAbsent =
            name.find("conflicts") != std::string_view::npos || name.find("local") != std::string_view::npos;
        parameters->pMetricValues[number] = values.contains(name) ? values.at(name) : isAbsent ? 0 : 10;
    }
    return CUPTI_SUCCESS;
}

#endif

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* parameters) {
    return hasFault("forbidden") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                                 : advance(gpuOf(parameters->ctx), {Step::Off}, Step::Enabled,
                                           "one context of a GPU at a time is sampled");
}

CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams* parameters) {
    *parameters->numStallReasons = kReasons.size();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams* parameters) {
    for (std::uint32_t number = 0; number < kReasons.size(); ++number) {
        parameters->stallReasonIndex[number] = kFirstReason + number;
        kReasons.at(number).copy(parameters->stallReasons[number], CUPTI_STALL_REASON_STRING_SIZE);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    bool canStart = false;
    for (const auto& setting : std::span(parameters->pPCSamplingConfigurationInfo, parameters->numAttributes)) {
        if (setting.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER) {
            gpu.samples =
                static_cast<CUpti_PCSamplingData*>(setting.attributeData.samplingDataBufferData.samplingDataBuffer);
        }
        require(setting.attributeType != CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD &&
                    setting.attributeType != CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
                "a period or a hardware buffer of one's own ends sampling on Blackwell");
        canStart =
            canStart || setting.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL;
    }
    require(canStart && gpu.samples != nullptr, "give a buffer, and ask for start and stop");
    return advance(gpu, {Step::Enabled}, Step::Ready, "enable, then configure");
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    require(gpu.hasOverflowed || (gpu.pcs.empty() && gpu.configuredPcs == 0), "take all samples before the next start");
    return advance(gpu, {Step::Ready, Step::Stopped}, Step::Started, "configure, then start");
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    awaitKernel();
    if (static std::atomic<bool> wasFull = false; hasFault("samples-overflow") && !wasFull.exchange(true)) {
        gpu.hasOverflowed = true;
    }
    if (gpu.hasOverflowed) {
        gpu.pcs.clear();
    }
    deliverSamples(gpu, *gpu.samples);
    gpu.configuredPcs = gpu.samples->totalNumPcs;
    return advance(gpu, {Step::Started}, Step::Stopped, "start, then stop");
}

/// It moves what is in the configured buffer into the client's, and refills the first.
CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    auto& fetched = *static_cast<CUpti_PCSamplingData*>(parameters->pcSamplingData);
    require(&fetched != gpu.samples && gpu.samples->totalNumPcs == gpu.configuredPcs,
            "the configured buffer is CUPTI's: fetch into another, and leave it alone");
    if (gpu.hasOverflowed) {
        return CUPTI_ERROR_OUT_OF_MEMORY;
    }
    fetched.totalNumPcs = gpu.configuredPcs;
    for (std::size_t number = 0; number < fetched.totalNumPcs; ++number) {
        const CUpti_PCSamplingPCData& from = gpu.samples->pPcData[number];
        CUpti_PCSamplingStallReason* room = fetched.pPcData[number].stallReason;
        std::copy_n(from.stallReason, from.stallReasonCount, room);
        (fetched.pPcData[number] = from).stallReason = room;
    }
    deliverSamples(gpu, *gpu.samples);
    gpu.configuredPcs = gpu.samples->totalNumPcs;
    fetched.remainingNumPcs = gpu.pcs.size();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams* parameters) {
    Gpu& gpu = gpuOf(parameters->ctx);
    require(!standInIsBusy(), "disabling may wait for a kernel that never ends");
    gpu.samples = nullptr;
    gpu.hasOverflowed = false;
    return advance(gpu, {Step::Enabled, Step::Stopped}, Step::Off, "stop, then disable");
}

void standInContextDestroyed(CUcontext context) {
    require(gpuOf(context).step == Step::Off || standInIsBusy(),
            "disable before the context is destroyed, or CUDA shuts down");
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
