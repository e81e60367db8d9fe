#include "core/storage/tables/link_table.h"

#include "core/base/text.h"

namespace wg {

void insertLinks(const Database& database, std::span<const EventLink> links) {
    if (links.empty()) {
        return;
    }
    Statement insert = database.prepare("INSERT INTO wg_links VALUES (NULL, ?, ?, ?)");
    for (const EventLink& link : links) {
        insert.run(link.from, link.to, validUtf8(link.kind));
    }
}

LinkTableReader::LinkTableReader(const Database& database, std::int64_t events)
    : m_database(database), m_events(static_cast<std::size_t>(events)),
      m_selectOfEvent(database, "SELECT id, from_event, to_event, kind FROM wg_links "
                                "WHERE from_event = ?1 OR to_event = ?1 ORDER BY +id LIMIT ?2") {}

StoredLink LinkTableReader::read(const Statement& row) const {
    enum : std::uint8_t { Id, From, To, Kind };
    return {{.from = row.id<EventId>(From, m_events),
             .to = row.id<EventId>(To, m_events),
             .kind = std::string(row.text(Kind))},
            row.integer(Id)};
}

std::vector<StoredLink> LinkTableReader::of(EventId event, std::size_t most) {
    std::vector<StoredLink> links;
    const Statement::Use use(m_selectOfEvent);
    for (m_selectOfEvent.with(event, most); m_selectOfEvent.step();) {
        links.push_back(read(m_selectOfEvent));
    }
    return links;
}

void LinkTableReader::forEach(const std::function<void(const StoredLink&)>& visit) const {
    for (Statement row = m_database.prepare("SELECT id, from_event, to_event, kind FROM wg_links"); row.step();) {
        visit(read(row));
    }
}

} // namespace wg
