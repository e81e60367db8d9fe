#include "core/analysis/bottlenecks/accounting.h"
#include "core/analysis/bottlenecks/tallies.h"

namespace wg::bottlenecks {

CriticalPath criticalPathOf(const Setting& setting) {
    const Graph& graph = setting.graph;
    const std::int64_t wallNs = setting.session.index.wallNs;
    CriticalPath path;
    std::vector<NamedTime> byOwner(setting.session.catalog.names.size() + 1);
    Places places(setting.session.catalog);
    graph.walkBack(graph.last(), {0, wallNs}, [&](const Node& node, TimeSpan span) {
        if (!isOnHost(node.step) && node.step != Step::GpuEnd) {
            path.delaysNs += setting.phases.asked.overlapNs(span);
            return;
        }
        const std::int64_t focusNs = setting.phases.focused.overlapNs(span);
        const std::optional<NameId> owner = setting.blames[node.context].owner;
        NamedTime& time = byOwner[owner ? indexOf(*owner) + 1 : 0];
        time = {owner, time.ns + setting.phases.asked.overlapNs(span), time.focusNs + focusNs};
        if (focusNs > 0) {
            const auto [number, isNew] = places.numberOf(node.track);
            highlight((isNew ? path.highlights.emplace_back(Highlight{node.track}) : path.highlights[number]).spans,
                      span, wallNs);
        }
    });
    TimeByName byName;
    for (const NamedTime& time : byOwner) {
        addTime(byName, time.name, time.ns, time.focusNs);
    }
    path.byName = largestFirst(byName);
    std::ranges::for_each(path.highlights, [](Highlight& each) { std::ranges::reverse(each.spans); });
    return path;
}

} // namespace wg::bottlenecks
