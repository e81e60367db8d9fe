#pragma once

#include "core/storage/session.h"

#include <bitset>

namespace wg {

using KindSet = std::bitset<kEventKindCount>;

inline KindSet kindsOf(std::initializer_list<EventKind> kinds) {
    KindSet set;
    for (const EventKind kind : kinds) {
        set.set(indexOf(kind));
    }
    return set;
}

template <typename Predicate>
KindSet kindsWhere(Predicate isWanted) {
    KindSet set;
    for (const KindTraits& traits : kEventKinds) {
        set[indexOf(traits.kind)] = isWanted(traits.kind);
    }
    return set;
}

struct EventFilter {
    KindSet kinds = KindSet().set();
    /// By name id; empty for all.
    std::vector<bool> names;
    /// Events that lie in it, wholly or partly.
    std::optional<TimeSpan> range;
    /// By event id: those that are allowed whatever their name. Null for none.
    std::shared_ptr<const std::vector<bool>> events;

    [[nodiscard]] bool allows(NameId name, EventKind kind) const {
        return kinds[indexOf(kind)] && (names.empty() || names[indexOf(name)]);
    }
    [[nodiscard]] bool allows(EventId event, NameId name, EventKind kind) const {
        return allows(name, kind) || (events && indexOf(event) < events->size() && (*events)[indexOf(event)]);
    }
    [[nodiscard]] bool allows(const IndexEntry& entry) const {
        return allows(entry.id, entry.name, entry.kind) && (!range || entry.span.touches(*range));
    }
};

/// Says of a run of events, all of them inside the filter's range, that its totals will do in place of its events.
using TotalsVisitor = std::function<bool(const OrderNode&, std::span<const NameTotal> allowed)>;
/// Returns false to stop.
using PageVisitor = std::function<bool(const OrderNode&, std::span<const IndexEntry> all)>;

/// Visits, in time order or against it, the pages among `positions` that may hold allowed events. Runs with none are
/// skipped by their totals.
void scan(SessionReader& reader, const EventFilter& filter, std::pair<std::int64_t, std::int64_t> positions,
          Direction direction, const TotalsVisitor& onTotals, const PageVisitor& onPage);

/// Calls `visit(entry, position)` for every allowed event among `positions`, in time order.
template <typename Visit>
void forEachAllowed(SessionReader& reader, const EventFilter& filter, Visit visit,
                    std::pair<std::int64_t, std::int64_t> positions = {0, kMaxSessionNs}) {
    scan(reader, filter, positions, Direction::Later, {},
         [&](const OrderNode& page, std::span<const IndexEntry> entries) {
             for (std::int64_t position = page.firstPosition; const IndexEntry& entry : entries) {
                 if (filter.allows(entry) && position >= positions.first && position < positions.second) {
                     visit(entry, position);
                 }
                 ++position;
             }
             return true;
         });
}

std::int64_t countAllowed(SessionReader& reader, const EventFilter& filter);

/// For `EventFilter::events`: those with an argument that `isWanted`.
std::shared_ptr<const std::vector<bool>> eventsWithArgument(SessionReader& reader,
                                                            const std::function<bool(const Argument&)>& isWanted);

/// The first allowed event at or after a position in time order, or the last before it.
std::optional<IndexEntry> findAllowed(SessionReader& reader, const EventFilter& filter, std::int64_t position,
                                      Direction direction);

} // namespace wg
