#pragma once

#include "core/index/event_sorter.h"
#include "core/store/event_table.h"

#include <array>

namespace wg {

/// Stores the ids of all events in time order, in pages. Each page also notes the least and greatest correlation of its
/// calls and of its GPU work; correlations grow with time, so that finds an event's partners without an SQL index.
class TimeOrderWriter {
public:
    explicit TimeOrderWriter(const Database& database);

    void add(const IndexEntry& entry);
    void finish();

private:
    struct Bounds {
        MaybeInt least;
        MaybeInt greatest;
    };
    struct Page {
        ByteBuffer bytes;
        std::size_t events = 0;
        std::array<std::int64_t, kEventKindCount> lastIdOfKind{};
        Bounds calls;
        Bounds gpuWork;
    };

    Statement m_insertPage;
    Statement m_insertLinks;
    Page m_page;
    std::int64_t m_pages = 0;
};

class TimeOrderReader {
public:
    TimeOrderReader(const Database& database, EventTableReader& events, std::int64_t eventCount);

    EventId idAt(std::int64_t position);
    std::int64_t positionOf(const StoredEvent& event);
    /// For a call, the GPU work that it started; for GPU work or a synchronisation, its call. In time order.
    std::vector<StoredEvent> partnersOf(const StoredEvent& event, const Catalog& catalog);

private:
    struct Entry {
        EventId id;
        EventKind kind;
    };
    const std::vector<Entry>& page(std::int64_t number);

    const Database& m_database;
    EventTableReader& m_events;
    std::int64_t m_eventCount;
    Statement m_selectPage;
    MaybeInt m_loadedPage;
    std::vector<Entry> m_entries;
};

} // namespace wg
