#include "collector/common/counter_host.h"
#include "collector/inject/instrument.h"

#include <algorithm>
#include <limits>

namespace wg::collector {

#ifdef WG_HAS_RANGE_PROFILER

namespace {

/// One is wanted. Room for more shows when CUPTI saw kernels that we did not.
constexpr std::size_t kMaxRanges = 4;

std::string chipOfContext(const ProfilerApi& api, CUcontext context) {
    std::uint32_t device = 0;
    WG_CUPTI_CALL(api, cuptiGetDeviceId, context, &device);
    return chipOfDevice(api, device);
}

std::vector<std::uint8_t> availabilityIn(const ProfilerApi& api, CUcontext context) {
    auto query = WG_PARAMETERS_UP_TO(pCounterAvailabilityImage, CUpti_Profiler_GetCounterAvailability_Params, context);
    WG_CUPTI_CALL(api, cuptiProfilerGetCounterAvailability, &query);
    std::vector<std::uint8_t> image(query.counterAvailabilityImageSize);
    query.pCounterAvailabilityImage = image.data();
    WG_CUPTI_CALL(api, cuptiProfilerGetCounterAvailability, &query);
    return image;
}

/// Reads counters by kernel replay. CUPTI's ranges carry no correlation id, so each launch is decoded by itself. The
/// order is that of NVIDIA's samples: configure once, then repeat start, stop, decode and clearing the image.
class RangeProfiler : public Instrument {
public:
    RangeProfiler(const ProfilerApi& api, CUcontext context, std::span<const std::string> counters)
        : m_api(api), m_chip(chipOfContext(api, context)), m_host(api, m_chip, availabilityIn(api, context)),
          m_planned(counters), m_counters(m_host.choose(counters)) {
        if (m_counters.empty()) {
            throw CuptiFailure(CUPTI_ERROR_INVALID_METRIC_NAME, m_chip + " has none of the counters");
        }
        m_config = m_host.configImage();
        auto enable = WG_PARAMETERS_UP_TO(pRangeProfilerObject, CUpti_RangeProfiler_Enable_Params, context);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerEnable, &enable);
        m_profiler = enable.pRangeProfilerObject;
    }

    void begin() override {
        if (m_data.empty()) {
            configure();
        }
        auto start = WG_PARAMETERS(CUpti_RangeProfiler_Start_Params, m_profiler);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerStart, &start);
    }

    Reading end() override {
        auto stop = WG_PARAMETERS(CUpti_RangeProfiler_Stop_Params, m_profiler);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerStop, &stop);
        auto decode = WG_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, m_profiler);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerDecodeData, &decode);
        auto info = WG_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo_Params, m_data.data(), m_data.size());
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerGetCounterDataInfo, &info);
        Reading reading{.wasCrowded = info.numTotalRanges != 1 || decode.numOfRangeDropped != 0};
        if (!reading.wasCrowded) {
            reading.counterValues = evaluate();
        }
        clearImage();
        return reading;
    }

    Reading release() override {
        auto disable = WG_PARAMETERS(CUpti_RangeProfiler_Disable_Params, m_profiler);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerDisable, &disable);
        return {};
    }

private:
    void configure() {
        auto size = WG_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params, m_profiler, m_counters.data(),
                                  m_counters.size(), kMaxRanges, kMaxRanges);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerGetCounterDataSize, &size);
        m_data.resize(size.counterDataSize);
        clearImage();
        auto config =
            WG_PARAMETERS(CUpti_RangeProfiler_SetConfig_Params, m_profiler, m_config.size(), m_config.data(),
                          m_data.size(), m_data.data(), CUPTI_AutoRange, CUPTI_KernelReplay, kMaxRanges, 1, 1, 0, 1);
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerSetConfig, &config);
    }

    void clearImage() {
        auto clear = WG_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, m_profiler, m_data.size(),
                                   m_data.data());
        WG_CUPTI_CALL(m_api, cuptiRangeProfilerCounterDataImageInitialize, &clear);
    }

    std::vector<double> evaluate() {
        const std::vector<double> found = m_host.evaluate(m_data, m_counters);
        std::vector<double> values(m_planned.size(), std::numeric_limits<double>::quiet_NaN());
        for (std::size_t number = 0; number < found.size(); ++number) {
            values[static_cast<std::size_t>(std::ranges::find(m_planned, m_counters[number]) - m_planned.begin())] =
                found[number];
        }
        return values;
    }

    const ProfilerApi& m_api;
    std::string m_chip;

    CounterHost m_host;
    std::span<const std::string> m_planned;
    /// Those that this chip has.
    std::vector<const char*> m_counters;
    std::vector<std::uint8_t> m_config;
    std::vector<std::uint8_t> m_data;
    CUpti_RangeProfiler_Object* m_profiler = nullptr;
};

} // namespace

std::unique_ptr<Instrument> makeRangeProfiler(const ProfilerApi& api, CUcontext context,
                                              std::span<const std::string> counters) {
    return std::make_unique<RangeProfiler>(api, context, counters);
}

#else

std::unique_ptr<Instrument> makeRangeProfiler(const ProfilerApi&, CUcontext, std::span<const std::string>) {
    throw CuptiFailure(CUPTI_ERROR_API_NOT_IMPLEMENTED, "Warpglass was built with an older CUDA Toolkit");
}

#endif

} // namespace wg::collector
