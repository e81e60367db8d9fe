
#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findExposedCommunication(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    const std::int64_t exposedNs = evidence.timeOf(Cause::Communication);
    if (!evidence.isWorthSaying(exposedNs)) {
        return {};
    }
    Finding finding{"exposed_communication", "Communication is not hidden behind compute"};
    for (const Work work : graph.work) {
        if (graph.roleAt(work.start) == Role::Communication) {
            evidence.highlight(finding, graph.spanOf(work));
        }
    }
    finding.evidence = fmt::format("For {} a GPU runs collectives and no other kernel.", evidence.describe(exposedNs));
    finding.change = "Start each collective on its own stream as soon as its data is ready, and compute meanwhile. Or "
                     "send less, in fewer messages or a narrower type.";
    const std::int64_t freeNs = evidence.savingOf(
        [&](NodeId, const Node& node) { return Edit{graph.contextOf(node).role == Role::Communication ? 0.0 : 1.0}; });
    finding.savingNs = std::min(freeNs, exposedNs);
    return {finding};
}

} // namespace wg::bottlenecks
