#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/model/span_set.h"
#include "core/storage/event_filter.h"

namespace wg::bottlenecks {

Findings findThrashing(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    std::optional<NameId> direction;
    std::int64_t reversals = 0;
    std::int64_t bytes = 0;
    SpanSet stalls;
    forEachAllowed(evidence.reader, {kindsOf({EventKind::Migration, EventKind::PageFault})},
                   [&](const IndexEntry& entry, std::int64_t) {
                       if (entry.kind == EventKind::Migration) {
                           reversals += direction && direction != entry.name ? 1 : 0;
                           direction = entry.name;
                       }
                       // Going there once, and coming back, cannot be helped.
                       if (reversals >= 2 || (reversals == 1 && entry.span.startNs < evidence.computeSpan.endNs)) {
                           stalls.add(entry.span);
                           bytes = saturatingAdd(bytes, entry.kind == EventKind::Migration ? entry.amount() : 0);
                       }
                   });
    if (reversals < threshold::kThrashingReversals) {
        return {};
    }
    Finding finding{"unified_memory_thrashing", "Unified memory moves back and forth"};
    std::ranges::for_each(stalls.spans(), [&](TimeSpan span) { evidence.highlight(finding, span); });
    finding.evidence = fmt::format(
        "Migrations change direction {} times. After the first trip, {} move again, which with their faults takes {}.",
        formatCount(reversals), formatBytes(bytes), evidence.describe(stalls.totalNs()));
    finding.change = "Keep the host off these pages between kernels. Or mark them cudaMemAdviseSetReadMostly, give "
                     "them a preferred location, or move them ahead with cudaMemPrefetchAsync.";
    finding.savingNs = evidence.savingOf([&](NodeId, const Node& node) {
        const Role role = graph.contextOf(node).role;
        const TimeSpan span = graph.spanUpTo(node);
        const bool mayFault =
            (node.step == Step::GpuEnd && role == Role::Compute) || (node.step == Step::Host && role == Role::HostCode);
        return Edit{mayFault ? 1 - shareOf(stalls.overlapNs(span), span.durationNs()) : 1};
    });
    return {finding};
}

} // namespace wg::bottlenecks
