// Scripts the Range Profiler and PC sampling of a GH100, and holds their client to the documented order. Everything
// that needs no GPU is left to the real library. STAND_IN_FAULT can be "forbidden", "forbidden-at-once", "crowded" or
// "samples-overflow".
#include "collector/common/profiler_api.h"
#include "tests/support/stand_in_cupti.h"
#include "tests/support/stand_in_parts.h"

#include <algorithm>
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

enum class Step : std::uint8_t { Off, Enabled, Cleared, Configured, Started, Stopped };

struct State {
    Step step = Step::Off;
    /// Kernels run in all, and since the start.
    std::uint8_t kernels = 0;
    std::uint8_t ranges = 0;
    std::uint8_t* counterData = nullptr;
    CUpti_PCSamplingData* samples = nullptr;
    std::string_view cubin;
    /// Offsets still to be delivered, with their samples.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> pcs;
} state;

CUptiResult advance(std::initializer_list<Step> from, Step to, const char* rule) {
    require(std::ranges::count(from, state.step) > 0, rule);
    state.step = to;
    state.ranges = to == Step::Started ? 0 : state.ranges;
    return CUPTI_SUCCESS;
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
                                                 state.cubin.data(),
                                                 "_Z5saxpyifPfS_",
                                                 state.cubin.size(),
                                                 0,
                                                 offset};
    REAL(cuptiGetSassToSourceCorrelation)(&place);
    std::free(place.fileName);
    std::free(place.dirName);
    return static_cast<int>(place.lineNumber);
}

/// A few at a time, so that a client must ask for the rest.
void deliverSamples(CUpti_PCSamplingData& data) {
    static std::string function = "_Z5saxpyifPfS_";
    CUpti_GetCubinCrcParams crc{CUpti_GetCubinCrcParamsSize, state.cubin.size(), state.cubin.data()};
    REAL(cuptiGetCubinCrc)(&crc);
    for (data.totalNumPcs = 0; data.totalNumPcs < 3 && !state.pcs.empty(); state.pcs.pop_back()) {
        const auto [offset, stalled] = state.pcs.back();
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
    data.remainingNumPcs = state.pcs.size();
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
#define FORWARD(name, Parameters)                                                                                      \
    CUptiResult name(Parameters* parameters) {                                                                         \
        return forward(#name, parameters);                                                                             \
    }

extern "C" {

void standInKernelRan() {
    ++state.kernels;
    if (state.step != Step::Started) {
        return;
    }
    state.ranges = static_cast<std::uint8_t>(state.ranges + (hasFault("crowded") ? 2 : 1));
    // Ten instructions are seen issuing once each, and the first of the hot line stalled 90 times.
    bool hasStalled = false;
    for (std::uint64_t offset = 0; state.samples != nullptr && (offset < 160 || !hasStalled); offset += 16) {
        const bool isHot = !hasStalled && (state.cubin.empty() || lineAt(offset) == kHotLine);
        require(offset < 4096, "the module must have the hot line");
        hasStalled = hasStalled || isHot;
        if (isHot || offset < 160) {
            state.pcs.emplace_back(offset, isHot ? 90 : 0);
        }
    }
}

void standInModule(const char* cubin, std::size_t bytes) {
    state.cubin = {cubin, bytes};
}

FORWARD(cuptiGetCubinCrc, CUpti_GetCubinCrcParams)
FORWARD(cuptiGetSassToSourceCorrelation, CUpti_GetSassToSourceCorrelationParams)

CUptiResult cuptiGetDeviceId(CUcontext /*context*/, std::uint32_t* device) {
    *device = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*parameters*/) {
    return hasFault("forbidden-at-once") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* parameters) {
    parameters->pChipName = "GH100";
    return parameters->deviceIndex == 0 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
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
    parameters->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&state);
    return advance({Step::Off}, Step::Enabled, "one context at a time has the counters");
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params* parameters) {
    parameters->counterDataSize = 2;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params* image) {
    std::memset(image->pCounterData, 0, image->counterDataSize);
    return advance({Step::Enabled, Step::Stopped}, Step::Cleared, "enable, then initialise the image");
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* config) {
    require(config->range == CUPTI_AutoRange && config->replayMode == CUPTI_KernelReplay && config->configSize > 0 &&
                config->numNestingLevels == 1 && config->minNestingLevel == 1,
            "use automatic ranges, kernel replay and one level");
    state.counterData = config->pCounterDataImage;
    return advance({Step::Cleared}, Step::Configured, "initialise the image before each use");
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* /*parameters*/) {
    return advance({Step::Configured}, Step::Started, "configure, then start");
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* /*parameters*/) {
    return advance({Step::Started}, Step::Stopped, "start, then stop");
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* /*parameters*/) {
    state.counterData[0] = state.ranges;
    state.counterData[1] = state.kernels;
    return advance({Step::Stopped}, Step::Stopped, "stop, then decode");
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params* info) {
    info->numTotalRanges = info->pCounterDataImage[0];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* /*parameters*/) {
    return advance({Step::Enabled, Step::Stopped}, Step::Off, "stop, then disable");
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

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams* /*parameters*/) {
    return hasFault("forbidden") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                                 : advance({Step::Off}, Step::Enabled, "one context at a time is sampled");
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
    bool canStart = false;
    for (const auto& setting : std::span(parameters->pPCSamplingConfigurationInfo, parameters->numAttributes)) {
        if (setting.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER) {
            state.samples =
                static_cast<CUpti_PCSamplingData*>(setting.attributeData.samplingDataBufferData.samplingDataBuffer);
        }
        canStart =
            canStart || setting.attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL;
    }
    require(canStart && state.samples != nullptr, "give a buffer, and ask for start and stop");
    return advance({Step::Enabled}, Step::Configured, "enable, then configure");
}

CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams* /*parameters*/) {
    require(state.pcs.empty(), "take all samples before the next start");
    return advance({Step::Configured, Step::Stopped}, Step::Started, "configure, then start");
}

CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams* /*parameters*/) {
    deliverSamples(*state.samples);
    return advance({Step::Started}, Step::Stopped, "start, then stop");
}

CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams* parameters) {
    if (static bool hasOverflowed = false; hasFault("samples-overflow") && !std::exchange(hasOverflowed, true)) {
        state.pcs.clear();
        return CUPTI_ERROR_OUT_OF_MEMORY;
    }
    deliverSamples(*static_cast<CUpti_PCSamplingData*>(parameters->pcSamplingData));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams* /*parameters*/) {
    state.samples = nullptr;
    return advance({Step::Enabled, Step::Stopped}, Step::Off, "stop, then disable");
}

void standInContextDestroyed() {
    require(state.step == Step::Off, "disable before the context is destroyed");
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// bugprone-macro-parentheses)
