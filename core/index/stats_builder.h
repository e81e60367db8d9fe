#pragma once

#include "core/index/index_top.h"

#include <unordered_map>

namespace wg {

/// Per-name statistics with an exact median, without keeping every duration. The first pass counts durations in
/// logarithmic bins, which says in which bin the median lies; the second pass keeps only the values in that bin.
class StatsBuilder {
public:
    void firstPass(const Event& event, EventId id);
    void beginSecondPass();
    /// The same events again, in time order.
    void secondPass(const Bar& bar);
    std::vector<NameStats> finish();

private:
    struct Tally {
        NameStats stats;
        std::vector<std::uint32_t> bins;
        std::uint32_t firstBin = 0;
        std::uint32_t lowMedianBin = 0;
        std::uint32_t highMedianBin = 0;
        std::int64_t belowMedianBin = 0;
        bool hasFirst = false;
        std::unordered_map<std::int64_t, std::uint32_t> nearMedian;
    };

    std::vector<Tally> m_byName;
};

} // namespace wg
