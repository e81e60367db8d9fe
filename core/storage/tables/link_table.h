#pragma once

#include "core/storage/tables/sqlite.h"

#include <functional>
#include <vector>

namespace wg {

struct StoredLink : EventLink {
    std::int64_t id = 0;
};

void insertLinks(const Database& database, std::span<const EventLink> links);

/// Gives links whose ends are checked to be among the first `events` ids.
class LinkTableReader {
public:
    LinkTableReader(const Database& database, std::int64_t events);

    /// Those that start or end at it, in the order stored.
    std::vector<StoredLink> of(EventId event, std::size_t most);
    void forEach(const std::function<void(const StoredLink&)>& visit) const;

private:
    [[nodiscard]] StoredLink read(const Statement& row) const;

    const Database& m_database;
    std::size_t m_events;
    Statement m_selectOfEvent;
};

} // namespace wg
