#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findLateSyncs(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "late_sync",
                    .title = "Synchronisations return long after the GPU has finished",
                    .change =
                        "The trace does not show what holds them up. See whether another process shares this GPU, "
                        "or the host has more busy threads than cores.",
                    .remedy = "Removing that delay"};
    NodeSet late = evidence.noNodes();
    std::int64_t count = 0;
    std::int64_t totalNs = 0;
    std::int64_t longestNs = 0;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        if (const std::int64_t ns = isSync(graph.contextOf(node).role) ? graph.ownSpanOf(node).durationNs() : 0;
            ns > threshold::kLongestUsualCallNs && evidence.concerns(node)) {
            late.set(id);
            ++count;
            totalNs = saturatingAdd(totalNs, ns);
            longestNs = std::max(longestNs, ns);
            evidence.highlight(finding, graph.ownSpanOf(node));
        }
        ++id;
    }
    // A GPU that is busy meanwhile may be running what they wait for.
    const std::int64_t idleNs = evidence.timeOf(Cause::Sync);
    if (count < threshold::kLeastRepeats || idleNs < totalNs / evidence.setting.session.tracedProcessCount() / 2) {
        return {};
    }
    finding.evidence =
        fmt::format("{} return up to {} after the GPU work that they wait for has ended. That adds up to {}.",
                    counted(count, "call"), formatDuration(longestNs), evidence.describe(totalNs));
    finding.saving =
        evidence.savingOf([&](NodeId id, const Node&) { return Edit{late[id] ? 0.0 : 1.0}; }).cappedAt(idleNs);
    return {finding};
}

} // namespace wg::bottlenecks
