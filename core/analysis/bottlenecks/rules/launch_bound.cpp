#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/bottlenecks/tallies.h"

namespace wg::bottlenecks {
namespace {

/// Short kernels that one thread launched into one stream, close behind each other.
struct Stretch {
    TimeSpan span;
    NodeId firstLaunch = kOrigin;
    NodeId lastLaunch = kOrigin;
    std::int64_t kernels = 0;
    std::int64_t busyNs = 0;
    std::int64_t callsNs = 0;
    /// Of the gaps in which the GPU had nothing to do, and the next kernel had not been launched yet.
    std::int64_t starvedNs = 0;
};

/// Whether a thread went from one launch to the next without waiting for the GPU, which no graph could hold.
bool goesStraightOn(const Graph& graph, NodeId from, NodeId to, std::int64_t longestNs) {
    if (from >= to || graph.nodes[from].track != graph.nodes[to].track ||
        graph.nsOf(to) - graph.nsOf(from) > longestNs) {
        return false;
    }
    for (NodeId id = to; id > from; id = graph.nodes[id].before) {
        if (isSync(graph.roleAt(id)) || graph.roleAt(id) == Role::BlockingCopyCall) {
            return false;
        }
    }
    return true;
}

std::string changeForLaunching(const ProgramFacts& program) {
    switch (program.framework) {
    case Framework::PyTorch:
        return fmt::format("{} Where shapes allow, a larger batch gives each launch more to do.",
                           program.usesGraphs ? "Capture this part in a CUDA graph too."
                                              : "Replay it as a CUDA graph: torch.compile(mode=\"reduce-overhead\") "
                                                "does that, and fuses small operators.");
    case Framework::TensorFlow: return "Give each launch more to do, with a larger batch.";
    case Framework::Directives: return "Merge neighbouring loops into one compute region.";
    case Framework::None: break;
    }
    return fmt::format("Capture these launches in a CUDA graph{}, or fuse the kernels.",
                       program.usesGraphs ? " too" : "");
}

std::string describeLaunching(const Evidence& evidence, const Stretch& all) {
    // A launch call takes 3 to 10 µs.
    constexpr std::int64_t kSlowCallNs = 50'000;
    std::string text = fmt::format(
        "{} of {} on average come in quick succession, and between them the GPU waits {} for the next launch.",
        counted(all.kernels, "kernel"), formatDuration(all.busyNs / all.kernels),
        evidence.describe(all.starvedNs / std::ssize(evidence.analysis.devices)));
    if (const std::int64_t callNs = all.callsNs / all.kernels; callNs > kSlowCallNs) {
        text += fmt::format(" A launch call takes {}, many times the usual, so much of this may be the profiler's "
                            "own cost. Time a run without it first.",
                            formatDuration(callNs));
    } else if (evidence.program.isEager()) {
        text += fmt::format(" The host dispatches them one operator at a time{}.",
                            evidence.program.hasPythonFrames ? ", and tracing every Python call adds much to that"
                                                             : ", and tracing each operator adds to that");
    }
    return text;
}

} // namespace

Findings findLaunchBoundStretches(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "launch_bound",
                    .title = "The host cannot launch kernels as fast as the GPU runs them",
                    .change = changeForLaunching(evidence.program),
                    .remedy = "Launching each such sequence as one graph"};
    NodeSet dropped = evidence.noNodes();
    Stretch all;
    const auto settle = [&](const Stretch& stretch) {
        const double leastIdle = evidence.program.isEager() ? 0 : threshold::kStretchIdle;
        if (stretch.kernels < threshold::kStretchKernels ||
            shareOf(stretch.starvedNs, stretch.span.durationNs()) <= leastIdle) {
            return;
        }
        // One launch of a graph stands for all of them, and for the dispatch between them.
        for (NodeId id = stretch.lastLaunch; id > stretch.firstLaunch; id = graph.nodes[id].before) {
            dropped.set(id);
        }
        all.kernels += stretch.kernels;
        all.busyNs += stretch.busyNs;
        all.callsNs = saturatingAdd(all.callsNs, stretch.callsNs);
        all.starvedNs = saturatingAdd(all.starvedNs, stretch.starvedNs);
        evidence.highlight(finding, stretch.span);
        evidence.noteCalls(finding, graph.nodes[stretch.firstLaunch].before, stretch.lastLaunch);
    };
    std::map<TrackId, Stretch> open;
    Places places(evidence.catalog());
    std::vector<std::int64_t> busyUntilNs(evidence.analysis.devices.size());
    for (const Work work : graph.work) {
        const Node& start = graph.nodes[work.start];
        const Node& launch = graph.nodes[start.other];
        const TimeSpan span = graph.spanOf(work);
        std::int64_t& untilNs = busyUntilNs.at(places.numberOf(start.track).first);
        const std::int64_t idleNs = span.startNs - std::exchange(untilNs, std::max(untilNs, span.endNs));
        if (graph.roleAt(work.start) == Role::Copy) {
            continue;
        }
        const std::int64_t callNs = graph.ownSpanOf(launch).durationNs();
        const std::int64_t longestStepNs =
            evidence.program.shortestHostGapNs() + 2 * std::min(callNs, threshold::kLongestUsualCallNs);
        const bool isShort = span.durationNs() <= longestStepNs && start.other != kOrigin &&
                             evidence.concerns(launch) &&
                             graph.contexts[graph.contextOf(start).parent].role == Role::Launch;
        Stretch& stretch = open[start.track];
        if (stretch.kernels > 0 &&
            (!isShort || !goesStraightOn(graph, stretch.lastLaunch, start.other, longestStepNs))) {
            settle(std::exchange(stretch, {}));
        }
        if (isShort) {
            const bool isFirst = stretch.kernels++ == 0;
            stretch.span = isFirst ? span : stretch.span.united(span);
            stretch.firstLaunch = isFirst ? start.other : stretch.firstLaunch;
            stretch.lastLaunch = start.other;
            stretch.busyNs += span.durationNs();
            stretch.callsNs = saturatingAdd(stretch.callsNs, callNs);
            stretch.starvedNs += !isFirst && graph.edgesOf(start).otherBinds ? std::max<std::int64_t>(idleNs, 0) : 0;
        }
    }
    std::ranges::for_each(open, [&](const auto& entry) { settle(entry.second); });
    if (all.kernels == 0 || !evidence.isWorthSaying(all.starvedNs / std::ssize(evidence.analysis.devices))) {
        return {};
    }
    finding.evidence = describeLaunching(evidence, all);
    finding.saving = evidence.savingOf([&](NodeId id, const Node&) { return Edit{dropped[id] ? 0.0 : 1.0}; });
    // A host that is done sooner may also hide other work behind the GPU's, which is less sure.
    const std::int64_t mostNs = finding.saving.highNs;
    finding.saving = finding.saving.cappedAt(all.starvedNs / std::ssize(evidence.analysis.devices));
    finding.saving.widenTo(mostNs);
    return {finding};
}

} // namespace wg::bottlenecks
