#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {
namespace {

/// Short kernels that one thread launched into one stream, close behind each other.
struct Stretch {
    TimeSpan span;
    NodeId firstLaunch = kOrigin;
    NodeId lastLaunch = kOrigin;
    std::int64_t kernels = 0;
    std::int64_t busyNs = 0;
    /// Of the gaps in which the next kernel had not been launched yet.
    std::int64_t starvedNs = 0;
};

} // namespace

Findings findLaunchBoundStretches(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{"launch_bound", "Launching takes longer than the kernels run"};
    std::vector<bool> dropped = evidence.noNodes();
    Stretch all;
    const auto settle = [&](const Stretch& stretch) {
        if (stretch.kernels < threshold::kStretchKernels ||
            shareOf(stretch.starvedNs, stretch.span.durationNs()) < threshold::kStretchIdle) {
            return;
        }
        // One launch of a graph stands for all of them, and for the host code between them.
        for (NodeId id = stretch.lastLaunch; id > stretch.firstLaunch; id = graph.nodes[id].before) {
            dropped[id] = graph.nodes[id].step != Step::Handoff;
        }
        all.kernels += stretch.kernels;
        all.busyNs += stretch.busyNs;
        all.starvedNs += stretch.starvedNs;
        evidence.highlight(finding, stretch.span);
    };
    std::map<TrackId, Stretch> open;
    for (const Work work : graph.work) {
        const Node& start = graph.nodes[work.start];
        const TimeSpan span = graph.spanOf(work);
        const std::int64_t longestStepNs =
            threshold::kStretchStepNs +
            2 * std::min(graph.edgesOf(graph.nodes[start.other]).beforeNs, threshold::kLongestUsualCallNs);
        const bool isShort = span.durationNs() <= longestStepNs && start.other != kOrigin &&
                             graph.contexts[graph.contextOf(start).parent].role == Role::Launch;
        Stretch& stretch = open[start.track];
        if (!isShort || span.startNs - stretch.span.endNs > longestStepNs ||
            graph.nodes[start.other].track != graph.nodes[stretch.lastLaunch].track) {
            settle(std::exchange(stretch, {}));
        }
        if (isShort) {
            const bool isFirst = stretch.kernels == 0;
            const std::int64_t starvedNs = !isFirst && graph.edgesOf(start).otherBinds
                                               ? span.startNs - std::max(stretch.span.endNs, graph.nsOf(start.before))
                                               : 0;
            stretch = {isFirst ? span : stretch.span.united(span),
                       isFirst ? start.other : stretch.firstLaunch,
                       start.other,
                       stretch.kernels + 1,
                       stretch.busyNs + span.durationNs(),
                       stretch.starvedNs + starvedNs};
        }
    }
    std::ranges::for_each(open, [&](const auto& entry) { settle(entry.second); });
    if (all.kernels == 0) {
        return {};
    }
    finding.evidence = fmt::format(
        "{} of {} on average come in quick succession, and between them their streams wait {} for the next launch.",
        counted(all.kernels, "kernel"), formatDuration(all.busyNs / all.kernels), formatDuration(all.starvedNs));
    finding.change = "Capture these stretches in a CUDA graph, or fuse their kernels. In PyTorch, "
                     "torch.compile(mode=\"reduce-overhead\") does both.";
    finding.savingNs = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
