#pragma once

#include "core/analysis/collectives/job.h"
#include "core/model/span_set.h"

namespace wg::collectives {

/// What one rank did in the collectives of some part of a job.
struct RankTimes {
    RankIndex rank = 0;
    std::int64_t collectives = 0;
    std::int64_t timesLast = 0;
    /// How long others waited for it where it was last.
    std::int64_t lateNs = 0;
    /// In its calls: until the last rank came, and from then on. Calls that overlap count once.
    std::int64_t waitNs = 0;
    std::int64_t transferNs = 0;
    std::int64_t unmatched = 0;
};

/// The collectives whose last rank arrives in `part`, in the order of their starts.
CollectiveList collectivesIn(const Job& job, const SpanSet& part);
/// By rank and call. Null for one that is unmatched.
std::vector<CollectiveList> collectivesOfCalls(const Job& job);
/// By rank.
std::vector<RankTimes> rankTimesOf(const Job& job, const SpanSet& part);

enum class Measure : std::uint8_t { Lateness, Waiting, Transfer, Compute };
inline constexpr std::size_t kMeasureCount = 4;

/// One measure, for each rank in each step.
struct HeatMap {
    struct Column {
        TimeSpan span;
        /// From 1. A column of a long run holds several.
        std::int64_t first = 0;
        std::int64_t last = 0;
    };
    struct Row {
        RankIndex rank = 0;
        std::int64_t totalNs = 0;
        /// Empty where the rank was not recorded.
        std::vector<MaybeInt> cellsNs;
    };

    /// Otherwise the job has too few, and each column leads up to one collective.
    bool isBySteps = true;
    std::vector<Column> columns;
    /// Those furthest from the median first.
    std::vector<Row> rows;
    std::int64_t leastNs = 0;
    std::int64_t mostNs = 0;
};

HeatMap heatMapOf(const Job& job, Measure measure);

} // namespace wg::collectives
