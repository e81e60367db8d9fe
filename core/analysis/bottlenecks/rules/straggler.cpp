#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findStraggler(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    struct Lateness {
        TrackId track{};
        std::int64_t ns = 0;
        std::int64_t times = 0;
        Finding finding;
    };
    std::map<std::pair<ProcessId, MaybeInt>, Lateness> byDevice;
    std::int64_t allNs = 0;
    for (const Node& node : graph.nodes) {
        if (const TimeSpan wait = graph.spanUpTo(node); node.step == Step::PeerJoin && evidence.timeWithin(wait) > 0) {
            const TrackId late = graph.nodes[node.other].track;
            Lateness& lateness =
                byDevice[{evidence.catalog().track(late).process, evidence.catalog().track(late).device}];
            lateness.track = late;
            lateness.ns = saturatingAdd(lateness.ns, wait.durationNs());
            ++lateness.times;
            allNs = saturatingAdd(allNs, wait.durationNs());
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
    return {{.rule = "straggler",
             .title = fmt::format("{} keeps the others waiting", deviceTitle(evidence.catalog(), lateness.track)),
             .evidence = fmt::format("It comes late to {}, by {} in all.", counted(lateness.times, "collective"),
                                     evidence.describe(lateness.ns)),
             .change = "Even out the work of the ranks. If that is even, look at this one's host: its data loading, "
                       "its CPU affinity, and its GPU's clocks.",
             .remedy = "Its coming on time",
             .saving = saving.cappedAt(lateness.ns),
             .spans = lateness.finding.spans}};
}

} // namespace wg::bottlenecks
