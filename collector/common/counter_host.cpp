#include "collector/common/counter_host.h"

#include <algorithm>

#ifdef WG_HAS_RANGE_PROFILER

namespace wg::collector {

CounterHost::CounterHost(const ProfilerApi& api, std::string chip, std::vector<std::uint8_t> availability)
    : m_api(api), m_chip(std::move(chip)), m_availability(std::move(availability)) {
    open();
}

CounterHost::~CounterHost() {
    close();
}

void CounterHost::open() {
    auto initialize = WG_PARAMETERS_UP_TO(pHostObject, CUpti_Profiler_Host_Initialize_Params,
                                          CUPTI_PROFILER_TYPE_RANGE_PROFILER, m_chip.c_str(), m_availability.data());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostInitialize, &initialize);
    m_host = initialize.pHostObject;
}

void CounterHost::close() {
    try {
        auto deinitialize = WG_PARAMETERS(CUpti_Profiler_Host_Deinitialize_Params, m_host);
        m_host = nullptr;
        WG_CUPTI_CALL(m_api, cuptiProfilerHostDeinitialize, &deinitialize);
    } catch (const CuptiFailure&) { // NOLINT(bugprone-empty-catch)
        // Only memory is lost.
    }
}

CUpti_Profiler_Host_GetMetricProperties_Params CounterHost::propertiesOf(const std::string& counter) const {
    auto properties =
        WG_PARAMETERS_UP_TO(metricType, CUpti_Profiler_Host_GetMetricProperties_Params, m_host, counter.c_str());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostGetMetricProperties, &properties);
    return properties;
}

bool CounterHost::isListed(const std::string& counter) const try {
    // By its whole name: CUPTI 12 knows no counter without its roll-up.
    const auto properties = propertiesOf(counter);
    auto rollUps =
        WG_PARAMETERS(CUpti_Profiler_Host_GetSubMetrics_Params, m_host, properties.metricType, counter.c_str());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostGetSubMetrics, &rollUps);
    return std::ranges::count(std::span(rollUps.ppSubMetrics, rollUps.numOfSubmetrics),
                              std::string_view(counter).substr(std::min(counter.find('.'), counter.size()))) > 0;
} catch (const CuptiFailure&) {
    return false;
}

bool CounterHost::tryToAdd(std::span<const char*> counters) try {
    auto addition =
        WG_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, m_host, counters.data(), counters.size());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostConfigAddMetrics, &addition);
    return true;
} catch (const CuptiFailure&) {
    // Once CUPTI has refused a name, it refuses every later one.
    close();
    open();
    return false;
}

std::vector<const char*> CounterHost::choose(std::span<const std::string> counters) {
    std::vector<const char*> chosen;
    for (const std::string& counter : counters) {
        // A refusal is slow to recover from, so most are avoided by asking.
        if (isListed(counter)) {
            chosen.push_back(counter.c_str());
        }
    }
    // All in one call: CUPTI gives each call passes of its own.
    if (chosen.empty() || tryToAdd(chosen)) {
        return chosen;
    }
    std::erase_if(chosen, [this](const char* counter) { return !tryToAdd({&counter, 1}); });
    close();
    open();
    if (!chosen.empty() && !tryToAdd(chosen)) {
        throw CuptiFailure(CUPTI_ERROR_NOT_COMPATIBLE, "CUPTI cannot read these counters in one run");
    }
    return chosen;
}

CounterHost::Description CounterHost::describe(const std::string& counter) const {
    const auto properties = propertiesOf(counter);
    return {properties.pDimUnit == nullptr ? "" : properties.pDimUnit,
            properties.pDescription == nullptr ? "" : properties.pDescription};
}

std::vector<std::string> CounterHost::names() const {
    std::vector<std::string> all;
    for (const auto& [type, rollUp] : {std::pair(CUPTI_METRIC_TYPE_COUNTER, ".sum"),
                                       {CUPTI_METRIC_TYPE_RATIO, ".ratio"},
                                       {CUPTI_METRIC_TYPE_THROUGHPUT, ".avg.pct_of_peak_sustained_elapsed"}}) {
        auto listing = WG_PARAMETERS(CUpti_Profiler_Host_GetBaseMetrics_Params, m_host, type);
        WG_CUPTI_CALL(m_api, cuptiProfilerHostGetBaseMetrics, &listing);
        for (const char* name : std::span(listing.ppMetricNames, listing.numMetrics)) {
            all.push_back(std::string(name) + rollUp);
        }
    }
    return all;
}

std::vector<std::uint8_t> CounterHost::configImage() const {
    auto size = WG_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, m_host);
    WG_CUPTI_CALL(m_api, cuptiProfilerHostGetConfigImageSize, &size);
    std::vector<std::uint8_t> image(size.configImageSize);
    auto filling = WG_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, m_host, image.size(), image.data());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostGetConfigImage, &filling);
    return image;
}

std::size_t CounterHost::passes() const {
    std::vector<std::uint8_t> image = configImage();
    auto count = WG_PARAMETERS(CUpti_Profiler_Host_GetNumOfPasses_Params, image.size(), image.data());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostGetNumOfPasses, &count);
    return count.numOfPasses;
}

std::vector<double> CounterHost::evaluate(std::span<const std::uint8_t> counterData,
                                          std::span<const char*> counters) const {
    std::vector<double> values(counters.size());
    auto evaluation = WG_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, m_host, counterData.data(),
                                    counterData.size(), 0, counters.data(), counters.size(), values.data());
    WG_CUPTI_CALL(m_api, cuptiProfilerHostEvaluateToGpuValues, &evaluation);
    return values;
}

} // namespace wg::collector

#endif
