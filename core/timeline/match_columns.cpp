#include "core/timeline/match_columns.h"

namespace wg {

std::vector<std::int64_t> matchTimes(SessionReader& reader, const EventFilter& matches, const Viewport& viewport) {
    using Step = OrderReader::Step;
    const TimeSpan view = viewport.span();
    OrderReader& order = reader.order();
    std::vector<std::int64_t> times;
    // Earlier starts are out of view, or in a column that has its match.
    std::int64_t fromNs = view.startNs;
    order.walk(Direction::Later, [&](const OrderNode& node) {
        if (node.span.startNs >= view.endNs) {
            return Step::Stop;
        }
        if (node.span.endNs < fromNs) {
            return Step::Skip;
        }
        if (node.level > 0) {
            const std::vector<NameTotal> totals = matches.events ? std::vector<NameTotal>() : order.totalsOf(node);
            const bool mayMatch = totals.empty() || std::ranges::any_of(totals, [&](const NameTotal& total) {
                                      return matches.allows(total.name, total.kind);
                                  });
            return mayMatch ? Step::Enter : Step::Skip;
        }
        for (const IndexEntry& entry : order.entriesOf(node)) {
            if (matches.allows(entry) && entry.span.startNs >= fromNs && entry.span.startNs < view.endNs &&
                (times.empty() || viewport.columnOf(entry.span.startNs) > viewport.columnOf(times.back()))) {
                times.push_back(entry.span.startNs);
                fromNs = viewport.nsAt(viewport.columnOf(entry.span.startNs) + 1);
            }
        }
        return Step::Skip;
    });
    return times;
}

} // namespace wg
