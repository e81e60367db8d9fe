#pragma once

#include "core/analysis/summary/summary.h"

namespace wg {

/// What happened in a stretch of time. An event that lies partly in it is counted, but only that part of its time.
struct RangeSummary {
    TimeSpan range;
    Summary summary;
    /// For each `DeviceBusy` row.
    std::vector<std::pair<RowId, std::int64_t>> deviceBusyNs;
};

/// Exact totals, in time that grows with the logarithm of the range's events. Minimum, median and maximum are left out.
RangeSummary summariseRange(SessionReader& reader, TimeSpan range);

/// Adds minimum, median and maximum, of whole events. This reads every event of the range, twice.
RangeSummary withSpread(SessionReader& reader, RangeSummary totals);

} // namespace wg
