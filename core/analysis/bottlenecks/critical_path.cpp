#include "core/analysis/bottlenecks/accounting.h"
#include "core/analysis/bottlenecks/tallies.h"

namespace wg::bottlenecks {

CriticalPath criticalPathOf(const Graph& graph, const Session& session, const Owners& owners) {
    CriticalPath path;
    std::vector<std::int64_t> nsByContext(graph.contexts.size());
    Places places(session.catalog);
    graph.walkBack(graph.last(), {0, session.index.wallNs}, [&](const Node& node, TimeSpan span) {
        if (node.step == Step::GpuStart || node.step == Step::Tail) {
            path.delaysNs += span.durationNs();
            return;
        }
        nsByContext[node.context] += span.durationNs();
        const auto [number, isNew] = places.numberOf(node.track);
        highlight((isNew ? path.highlights.emplace_back(Highlight{node.track}) : path.highlights[number]).spans, span,
                  session.index.wallNs);
    });
    TimeByName byName;
    for (std::size_t context = 0; context < nsByContext.size(); ++context) {
        if (nsByContext[context] > 0) {
            byName[owners[context]] += nsByContext[context];
        }
    }
    path.byName = largestFirst(byName);
    std::ranges::for_each(path.highlights, [](Highlight& each) { std::ranges::reverse(each.spans); });
    return path;
}

} // namespace wg::bottlenecks
