#pragma once

#include "core/storage/tables/measurements.h"

#include <set>

namespace wg {

struct TimelineLaunch {
    EventId event{};
    TrackId track{};
    std::uint32_t correlation = 0;
    std::optional<DetailId> detail;
};

struct CountableLaunches {
    /// In the order of their calls.
    std::map<NameId, std::vector<TimelineLaunch>> byKernel;
    /// Those left out, being nodes of graphs.
    std::int64_t inGraphs = 0;
};

/// The launches of these kernels that a second run can count.
CountableLaunches countableLaunches(const Database& database, const Catalog& catalog, const std::set<NameId>& kernels);

/// Ties measurements from other runs, from `firstId` on, to the timeline's launches, by kernel and occurrence. Where
/// the runs differ nothing is guessed: the measurements stay with the kernel as a whole, and the result says so.
std::vector<Diagnostic> joinMeasurements(const Database& database, const Catalog& catalog, std::int64_t firstId,
                                         Severity severityOfMismatch);

} // namespace wg
