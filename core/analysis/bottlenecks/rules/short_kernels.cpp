#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/bottlenecks/tallies.h"

namespace wg::bottlenecks {

Findings findShortKernels(const Evidence& evidence) {
    // Every GPU pauses for a microsecond or so between two kernels.
    constexpr double kLeastShare = 0.1;
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "short_kernels",
                    .title = "Kernels are so short that the gaps between them matter",
                    .remedy = "Launching fewer and longer kernels"};
    Places places(evidence.catalog());
    std::vector<std::int64_t> busyUntilNs(evidence.analysis.devices.size());
    std::int64_t kernels = 0;
    std::int64_t fromGraphs = 0;
    std::int64_t busyNs = 0;
    std::int64_t pausesNs = 0;
    for (const Work work : graph.work) {
        const Node& start = graph.nodes[work.start];
        const TimeSpan span = graph.spanOf(work);
        std::int64_t& untilNs = busyUntilNs.at(places.numberOf(start.track).first);
        const TimeSpan pause{std::exchange(untilNs, std::max(untilNs, span.endNs)), span.startNs};
        const bool wasQueued = start.other != kOrigin && graph.nsOf(start.other) < pause.startNs;
        const Context& kernel = graph.contextOf(start);
        if (kernel.role == Role::Compute && evidence.catalog().name(kernel.name).kind == EventKind::Kernel &&
            wasQueued && pause.durationNs() > 0 && pause.durationNs() <= threshold::kLongestLaunchNs &&
            evidence.concerns(start)) {
            ++kernels;
            fromGraphs += evidence.catalog().name(graph.contexts[kernel.parent].name).meaning.isGraphCall ? 1 : 0;
            busyNs = saturatingAdd(busyNs, span.durationNs());
            pausesNs += pause.durationNs();
            evidence.highlight(finding, pause.united(span));
        }
    }
    const std::int64_t idleNs = pausesNs / std::ssize(busyUntilNs);
    if (kernels < threshold::kStretchKernels || shareOf(idleNs, evidence.analysis.focus.ns) < kLeastShare) {
        return {};
    }
    finding.evidence = fmt::format(
        "{} of {} on average were queued in time, yet the GPU pauses for {} before each of them. That adds up to {}.",
        counted(kernels, "kernel"), formatDuration(busyNs / kernels), formatDuration(pausesNs / kernels),
        evidence.describe(idleNs));
    finding.change = evidence.program.framework == Framework::PyTorch
                         ? "Fuse them with torch.compile, or give each kernel more work with a larger batch."
                         : "Fuse them, or give each kernel more work.";
    if (fromGraphs * 2 < kernels) {
        finding.change += " In a CUDA graph the pauses are shorter too.";
    }
    finding.saving = {.ns = idleNs, .lowNs = 0, .highNs = idleNs};
    return {finding};
}

} // namespace wg::bottlenecks
