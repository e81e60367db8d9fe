#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

/// By context: the name that its time is put down to. For host code that is the outermost range that launches no GPU
/// work, such as a data loader, or else the innermost.
using Owners = std::vector<std::optional<NameId>>;
Owners ownersOf(const Graph& graph, const Session& session);

/// The host code of one owner that kept GPUs waiting in gaps long enough to be worth moving it.
struct HostWait {
    /// The mean of the devices.
    std::int64_t idleNs = 0;
    std::vector<TimeSpan> spans;
};
using HostWaits = std::map<std::optional<NameId>, HostWait>;

/// Fills in `breakdown`, `hostCode` and `devices`, once `iterations` is there.
HostWaits accountForTime(const Graph& graph, const Session& session, const Owners& owners, Analysis& analysis);

CriticalPath criticalPathOf(const Graph& graph, const Session& session, const Owners& owners);

/// Adds a span to those of a finding, which come about in order, so that their number stays bounded.
void highlight(std::vector<TimeSpan>& spans, TimeSpan span, std::int64_t wallNs);

} // namespace wg::bottlenecks
