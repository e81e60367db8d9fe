#pragma once

#include "core/session/session.h"

#include <bitset>

namespace wg {

enum class EventOrder : std::uint8_t { Start, Duration, Name, Kind, Place, Size, Correlation };

using KindSet = std::bitset<kEventKindCount>;

inline KindSet kindsOf(std::initializer_list<EventKind> kinds) {
    KindSet set;
    for (const EventKind kind : kinds) {
        set.set(indexOf(kind));
    }
    return set;
}

struct EventQuery {
    KindSet kinds = KindSet().set();
    /// Part of the name, in any case.
    std::string text;
    /// Exactly this name.
    std::optional<NameId> name;
    /// Ties go in time order.
    EventOrder order = EventOrder::Start;
    bool isDescending = false;

    bool operator==(const EventQuery&) const = default;
};

/// A filtered, sorted list of events with random access. All events in time order come straight from the index; any
/// other list is sorted once into a temporary table. A reader serves one list at a time.
class EventList {
public:
    EventList(SessionReader& reader, const EventQuery& query);

    [[nodiscard]] std::int64_t size() const { return m_size; }
    StoredEvent at(std::int64_t position);
    MaybeInt positionOf(const StoredEvent& event);

private:
    void materialise(const EventQuery& query);
    [[nodiscard]] std::int64_t directed(std::int64_t position) const {
        return m_isDescending ? m_size - 1 - position : position;
    }

    SessionReader& m_reader;
    bool m_isDescending;
    std::int64_t m_size = 0;
    std::optional<Statement> m_selectId;
};

} // namespace wg
