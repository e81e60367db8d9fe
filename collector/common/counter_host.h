#pragma once

#include "collector/common/profiler_api.h"

#include <span>
#include <vector>

#ifdef WG_HAS_RANGE_PROFILER

namespace wg::collector {

/// CUPTI's knowledge of one chip's counters, and a configuration being put together from them. It needs no GPU.
class CounterHost {
public:
    struct Description {
        std::string unit;
        std::string meaning;
    };

    /// `availability` is a context's image of the counters that it may use, if there is a context.
    CounterHost(const ProfilerApi& api, std::string chip, std::vector<std::uint8_t> availability = {});
    CounterHost(const CounterHost&) = delete;
    ~CounterHost();

    /// Configures those of `counters` that the chip has, and returns them. Call it once.
    std::vector<const char*> choose(std::span<const std::string> counters);
    [[nodiscard]] Description describe(const std::string& counter) const;
    /// Every counter of the chip, each with its usual roll-up.
    [[nodiscard]] std::vector<std::string> names() const;

    /// Both are of the chosen counters.
    [[nodiscard]] std::vector<std::uint8_t> configImage() const;
    [[nodiscard]] std::size_t passes() const;

    /// Of the image's first range.
    [[nodiscard]] std::vector<double> evaluate(std::span<const std::uint8_t> counterData,
                                               std::span<const char*> counters) const;

private:
    void open();
    void close();
    [[nodiscard]] CUpti_Profiler_Host_GetMetricProperties_Params propertiesOf(const std::string& counter) const;
    [[nodiscard]] bool isListed(const std::string& counter) const;
    [[nodiscard]] bool tryToAdd(std::span<const char*> counters);

    const ProfilerApi& m_api;
    std::string m_chip;
    std::vector<std::uint8_t> m_availability;

    CUpti_Profiler_Host_Object* m_host = nullptr;
};

} // namespace wg::collector

#endif
