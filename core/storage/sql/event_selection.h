#pragma once

#include "core/storage/event_filter.h"
#include "core/storage/session.h"

#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace wg::sql {

/// Both ends included; everything at first.
struct Bounds {
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::max();

    void narrow(Bounds other) { *this = {std::max(least, other.least), std::min(greatest, other.greatest)}; }
    [[nodiscard]] bool holds(std::int64_t value) const { return least <= value && value <= greatest; }
    bool operator==(const Bounds&) const = default;
};

struct EventConditions {
    KindSet kinds;
    Bounds startNs;
    Bounds endNs;
    Bounds correlation;
    /// Sorted. If there are any, an event must have one of them.
    std::vector<std::int64_t> correlations;
    /// By id. Empty for any name.
    std::vector<bool> names;
};

/// Ties go by id, which is the order of the plain views.
struct SelectionOrder {
    bool isByStart = false;
    /// If it is by name: the place of each.
    std::vector<std::uint32_t> nameRanks;
};

/// The events that meet some conditions, read from the index's pages. It holds a bounded number of them, and passes
/// over the pages again for the next ones.
class EventSelection {
public:
    EventSelection(const Database& database, const Session& session, SelectionOrder order, std::size_t mostHeld);

    /// The conditions must outlive the reading. False, as soon as that is clear, if the pages that may hold a match
    /// have more events than `mostCandidates`.
    bool start(const EventConditions& conditions, std::int64_t mostCandidates);
    /// How many events those pages have.
    [[nodiscard]] std::int64_t candidates() const { return m_candidates; }
    /// How many events match, if the first pass has been made and found them all.
    [[nodiscard]] MaybeInt knownCount() const { return m_rest ? MaybeInt() : static_cast<std::int64_t>(m_heldEvents); }
    /// Null after the last.
    const IndexEntry* next() {
        if (m_unread.empty()) {
            openNextGroup();
        }
        const IndexEntry* entry = m_unread.empty() ? nullptr : m_unread.data();
        m_unread = m_unread.subspan(m_unread.empty() ? 0 : 1);
        return entry;
    }
    /// The work since the last call, where reading one event of a page counts as 1.
    std::int64_t takeCost() { return std::exchange(m_cost, 0); }

private:
    using Key = std::pair<std::int64_t, EventId>;

    [[nodiscard]] Key keyOf(const IndexEntry& entry) const;
    [[nodiscard]] bool matches(const IndexEntry& entry) const;
    [[nodiscard]] bool mayHoldCorrelation(const OrderNode& node) const;
    bool mayHoldMatch(const OrderNode& node);
    [[nodiscard]] std::size_t groupOf(const IndexEntry& entry) const;
    void openNextGroup();
    void readPass();
    /// Leaves the last of the held events for a later pass.
    void makeRoom();

    const Database& m_database;
    OrderReader m_reader;
    SelectionOrder m_order;
    std::size_t m_mostHeld;
    const EventConditions* m_conditions = nullptr;
    /// In time order.
    std::vector<OrderNode> m_pages;
    std::int64_t m_candidates = 0;
    /// What a pass has found: one group for each rank of a name, or just one. So names are never compared.
    std::vector<std::vector<IndexEntry>> m_groups;
    std::size_t m_heldEvents = 0;
    std::size_t m_nextGroup = 0;
    std::span<const IndexEntry> m_unread;
    /// Where the next pass begins, if one is needed.
    std::optional<Key> m_rest;
    std::int64_t m_lastPage = -1;
    std::int64_t m_cost = 0;
};

} // namespace wg::sql
