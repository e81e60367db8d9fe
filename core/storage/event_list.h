#pragma once

#include "core/storage/event_filter.h"
#include "core/storage/event_rows.h"

namespace wg {

enum class EventOrder : std::uint8_t { Start, Duration, Name, Kind, Place, Size, Correlation };

struct EventQuery {
    KindSet kinds = KindSet().set();
    /// Part of the name, in any case.
    std::string text;
    /// Exactly this name.
    std::optional<NameId> name;
    /// Ties go in time order.
    EventOrder order = EventOrder::Start;
    bool isDescending = false;
    /// Events that lie in it, wholly or partly.
    std::optional<TimeSpan> range;

    bool operator==(const EventQuery&) const = default;
};

/// A filtered, sorted list of events with random access, in bounded memory and with no scratch file. It holds one
/// window of itself at a time. In time order a window is one run of the index. In any other order it is found by a pass
/// over the events that keeps those between two keys, which a sample puts around the wanted place.
class EventList {
public:
    /// Tests pass a small `windowEvents`.
    EventList(SessionReader& reader, const EventQuery& query, std::int64_t windowEvents = 2'000'000);

    [[nodiscard]] std::int64_t size() const { return m_size; }
    StoredEvent at(std::int64_t position);
    MaybeInt positionOf(const StoredEvent& event);
    /// In the list's order, until `visit` returns false.
    void forEach(const Progress& progress, const EventRowReader::Visitor& visit);

private:
    /// The value to sort by, then the position in time order.
    using Key = std::pair<std::int64_t, std::int64_t>;
    struct Item {
        std::int64_t value;
        std::uint32_t timePosition;
        EventId id;

        [[nodiscard]] Key key() const { return {value, timePosition}; }
    };
    /// A stretch of the time order that holds listed events.
    struct Run {
        std::pair<std::int64_t, std::int64_t> timePositions;
        std::int64_t listedBefore;
    };

    [[nodiscard]] Item itemOf(const IndexEntry& entry, std::int64_t timePosition) const;
    void forEachInTimeOrder(const Progress& progress, const EventRowReader::Visitor& visit);
    void countRuns();
    void loadRun(const Run& run);
    void takeSample();
    /// Loads the events whose keys lie within `reach` sampled keys of the one at `centre`.
    void loadAround(std::int64_t centre, std::int64_t reach);
    [[nodiscard]] std::int64_t usualReach() const;
    [[nodiscard]] std::int64_t directed(std::int64_t position) const {
        return m_isDescending ? m_size - 1 - position : position;
    }

    SessionReader& m_reader;
    EventFilter m_filter;
    EventOrder m_order;
    bool m_isDescending;
    std::int64_t m_windowEvents;
    /// By name or track id, for those orders.
    std::vector<std::uint32_t> m_ranks;
    std::int64_t m_size = 0;
    std::vector<Run> m_runs;
    std::vector<Key> m_sample;
    std::int64_t m_windowStart = 0;
    std::vector<Item> m_window;
};

} // namespace wg
