#pragma once

#include "core/analysis/bottlenecks/sampled_code.h"
#include "core/analysis/bottlenecks/setting.h"

#include <unordered_map>

namespace wg::bottlenecks {

/// The host code, set-up or allocation of one owner that kept GPUs waiting within the focus, in gaps long enough to be
/// worth moving.
struct HostWait {
    /// The mean of the devices, as are those of `nsByContext`.
    std::int64_t idleNs = 0;
    /// With that in short gaps, which counts as launching.
    std::int64_t allIdleNs = 0;
    std::vector<TimeSpan> spans;
    std::unordered_map<ContextId, std::int64_t> nsByContext;
    /// Where the session has samples: each stretch of `idleNs`, on the thread that was waited for.
    std::vector<ThreadSpan> pieces;
};
using HostWaits = std::map<std::pair<Cause, std::optional<NameId>>, HostWait>;

/// Fills in the breakdowns, `hostCode` and `devices`.
HostWaits accountForTime(const Setting& setting, Analysis& analysis);

CriticalPath criticalPathOf(const Setting& setting);

/// Adds a span to those of a finding, which come about in order, so that their number stays bounded.
void highlight(std::vector<TimeSpan>& spans, TimeSpan span, std::int64_t wallNs);

} // namespace wg::bottlenecks
