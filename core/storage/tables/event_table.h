#pragma once

#include "core/storage/tables/catalog.h"

#include <functional>

namespace wg {

/// Events and the details that they are the first to use, in the order of their ids.
struct EventBatch {
    std::vector<Event> events;
    std::vector<Launch> launches;
    std::vector<Transfer> transfers;

    void clear() {
        events.clear();
        launches.clear();
        transfers.clear();
    }
};

class EventTableWriter {
public:
    explicit EventTableWriter(const Database& database);
    void append(const EventBatch& batch);

private:
    Statement m_insertMany;
    Statement m_insertOne;
    Statement m_insertFirst;
    Statement m_insertLaunch;
    Statement m_insertTransfer;
    bool m_isEmpty = true;
    std::int64_t m_launches = 0;
    std::int64_t m_transfers = 0;
};

/// Gives events in session time, with their ids checked against the catalog.
class EventTableReader {
public:
    using Visitor = std::function<void(const StoredEvent&)>;

    EventTableReader(const Database& database, const Catalog& catalog);

    [[nodiscard]] std::int64_t count() const;
    StoredEvent event(EventId id);
    /// Empty, with every field unknown, if the event has none.
    Launch launch(const Event& event);
    Transfer transfer(const Event& event);
    /// In the order of arrival.
    void forEach(const Visitor& visit) const;
    /// The API calls that returned neither success nor "not ready", by start.
    void forEachFailedCall(const Visitor& visit) const;
    /// The events of one track after another, each in time order. It needs no index.
    void forEachByTrack(std::span<const TrackId> tracks, const Visitor& visit) const;

private:
    void forEachRow(const std::string& clauses, const Visitor& visit) const;
    [[nodiscard]] StoredEvent read(const Statement& row) const;

    const Database& m_database;
    const Catalog& m_catalog;
    Statement m_selectEvent;
    Statement m_selectLaunch;
    Statement m_selectTransfer;
};

} // namespace wg
