#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findStraggler(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    struct Lateness {
        TrackId track{};
        std::int64_t ns = 0;
        /// The next slowest would set the pace without it.
        std::int64_t behindNextNs = 0;
        std::int64_t times = 0;
        Finding finding;
    };
    std::map<std::pair<ProcessId, MaybeInt>, Lateness> byDevice;
    // The joins of one collective form a chain, and the whole wait is down to whoever came last.
    std::map<NodeId, TimeSpan> waits;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        if (node.step == Step::PeerJoin) {
            const auto earlier = waits.extract(node.before);
            waits[id] = {earlier ? earlier.mapped().startNs : graph.nsOf(node.before), node.ns};
        }
        ++id;
    }
    std::int64_t allNs = 0;
    for (const auto& [id, wait] : waits) {
        const Node& last = graph.nodes[graph.nodes[id].other];
        // One whose recording had not begun may have been late for any reason.
        bool isRecorded = true;
        evidence.setting.stalls.split(
            evidence.setting.processOf(last), Cause::NotRecorded, wait, [&](const Gap&) { isRecorded = false; },
            [](TimeSpan) {});
        if (const std::int64_t waitNs = evidence.timeWithin(wait); waitNs > 0 && isRecorded) {
            Lateness& lateness =
                byDevice[{evidence.setting.processOf(last), evidence.catalog().track(last.track).device}];
            lateness.track = last.track;
            lateness.ns = saturatingAdd(lateness.ns, waitNs);
            lateness.behindNextNs =
                saturatingAdd(lateness.behindNextNs, evidence.timeWithin(graph.spanUpTo(graph.nodes[id])));
            ++lateness.times;
            allNs = saturatingAdd(allNs, waitNs);
            evidence.highlight(lateness.finding, wait);
        }
    }
    const auto worst = std::ranges::max_element(byDevice, {}, [](const auto& entry) { return entry.second.ns; });
    if (worst == byDevice.end() || worst->second.times < threshold::kLeastRepeats ||
        shareOf(worst->second.ns, allNs) < threshold::kLeastBlame) {
        return {};
    }
    const Lateness& lateness = worst->second;
    const Estimate saving = evidence.savingOf([](NodeId, const Node& node) {
        return Edit{1, node.step == Step::PeerJoin};
    });
    Finding finding{
        .rule = "straggler",
        .title = fmt::format("{} keeps the others waiting", deviceTitle(evidence.catalog(), lateness.track)),
        .evidence = fmt::format("It arrives last at {}, in all {} later than the first rank.",
                                counted(lateness.times, "collective"), evidence.describe(lateness.ns)),
        .change = "Even out the work of the ranks. If that is even, look at this one's host: its data loading, its CPU "
                  "affinity, and its GPU's clocks.",
        .remedy = "Its coming on time",
        .saving = saving.cappedAt(lateness.behindNextNs),
        .spans = lateness.finding.spans};
    if (evidence.isMuchUnexplained()) {
        finding.evidence +=
            " The trace does not show what else the GPUs do. If the others compute while they wait, far "
            "less is lost.";
        finding.saving.widenTo(0);
    }
    return {finding};
}

} // namespace wg::bottlenecks
