#include "core/storage/event_filter.h"

namespace wg {

void scan(SessionReader& reader, const EventFilter& filter, std::pair<std::int64_t, std::int64_t> positions,
          Direction direction, const TotalsVisitor& onTotals, const PageVisitor& onPage) {
    using Step = OrderReader::Step;
    const TimeSpan range = filter.range.value_or(TimeSpan{0, kMaxSessionNs});
    OrderReader& order = reader.order();
    order.walk(direction, [&](const OrderNode& node) {
        if (node.endPosition <= positions.first || node.firstPosition >= positions.second ||
            node.span.endNs < range.startNs || node.span.startNs >= range.endNs) {
            return Step::Skip;
        }
        if (node.level == 0) {
            return onPage(node, order.entriesOf(node)) ? Step::Skip : Step::Stop;
        }
        const bool isInside = onTotals && node.span.startNs >= range.startNs && node.span.endNs < range.endNs;
        // Totals are by name, and say nothing of single events.
        if (filter.events || (!isInside && filter.names.empty() && filter.kinds.all())) {
            return Step::Enter;
        }
        std::vector<NameTotal> totals = order.totalsOf(node);
        if (totals.empty()) {
            return Step::Enter;
        }
        std::erase_if(totals, [&](const NameTotal& total) { return !filter.allows(total.name, total.kind); });
        return totals.empty() || (isInside && onTotals(node, totals)) ? Step::Skip : Step::Enter;
    });
}

std::int64_t countAllowed(SessionReader& reader, const EventFilter& filter) {
    std::int64_t count = 0;
    scan(
        reader, filter, {0, kMaxSessionNs}, Direction::Later,
        [&](const OrderNode&, std::span<const NameTotal> totals) {
            for (const NameTotal& total : totals) {
                count += total.events;
            }
            return true;
        },
        [&](const OrderNode&, std::span<const IndexEntry> entries) {
            count += std::ranges::count_if(entries, [&](const IndexEntry& entry) { return filter.allows(entry); });
            return true;
        });
    return count;
}

std::shared_ptr<const std::vector<bool>> eventsWithArgument(SessionReader& reader,
                                                            const std::function<bool(const Argument&)>& isWanted) {
    std::vector<bool> events;
    reader.arguments().forEachMatch(isWanted, [&](EventId event) {
        events.resize(static_cast<std::size_t>(reader.session().index.events));
        if (indexOf(event) < events.size()) {
            events[indexOf(event)] = true;
        }
    });
    return events.empty() ? nullptr : std::make_shared<const std::vector<bool>>(std::move(events));
}

std::optional<IndexEntry> findAllowed(SessionReader& reader, const EventFilter& filter, std::int64_t position,
                                      Direction direction) {
    const bool isLater = direction == Direction::Later;
    std::optional<IndexEntry> found;
    scan(reader, filter, {isLater ? position : 0, isLater ? kMaxSessionNs : position}, direction, {},
         [&](const OrderNode& page, std::span<const IndexEntry> entries) {
             const std::int64_t offset =
                 std::clamp<std::int64_t>(position - page.firstPosition, 0, std::ssize(entries));
             for (std::int64_t at = isLater ? offset : offset - 1; !found && at >= 0 && at < std::ssize(entries);
                  at += isLater ? 1 : -1) {
                 if (const IndexEntry& entry = entries[static_cast<std::size_t>(at)]; filter.allows(entry)) {
                     found = entry;
                 }
             }
             return !found;
         });
    return found;
}

} // namespace wg
