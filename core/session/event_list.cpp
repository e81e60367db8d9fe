#include "core/session/event_list.h"

#include "core/model/text.h"

#include <numeric>

namespace wg {
namespace {

/// Fills a table with each item's place in the order of `isLess`, for the items that `isWanted`.
template <typename IsWanted, typename IsLess>
void storeRanks(const Database& database, std::string_view table, std::size_t count, IsWanted isWanted, IsLess isLess) {
    database.execute(
        fmt::format("CREATE TEMP TABLE IF NOT EXISTS {0}(id INTEGER PRIMARY KEY, rank INT); DELETE FROM {0}", table));
    std::vector<std::size_t> ids(count);
    std::iota(ids.begin(), ids.end(), 0);
    std::erase_if(ids, [&](std::size_t id) { return !isWanted(id); });
    std::ranges::stable_sort(ids, isLess);
    Statement insert = database.prepare(fmt::format("INSERT INTO {} VALUES (?, ?)", table));
    for (std::size_t rank = 0; const std::size_t id : ids) {
        insert.run(id, rank++);
    }
}

std::string sortKeyOf(EventOrder order) {
    switch (order) {
    case EventOrder::Start: return "";
    case EventOrder::Duration: return "e.duration,";
    case EventOrder::Name: return "n.rank,";
    case EventOrder::Kind: return "e.kind,";
    case EventOrder::Place: return "(SELECT rank FROM listed_tracks WHERE id = e.track),";
    case EventOrder::Size:
        return fmt::format("iif(e.kind IN ({}, {}), e.value, NULL),", indexOf(EventKind::Memcpy),
                           indexOf(EventKind::Memset));
    case EventOrder::Correlation: return "e.correlation,";
    }
    return "";
}

} // namespace

EventList::EventList(SessionReader& reader, const EventQuery& query)
    : m_reader(reader), m_isDescending(query.isDescending), m_size(reader.session().index.events) {
    if (!query.kinds.all() || !query.text.empty() || query.name || query.order != EventOrder::Start) {
        materialise(query);
    }
}

void EventList::materialise(const EventQuery& query) {
    const Database& database = m_reader.database();
    const Catalog& catalog = m_reader.session().catalog;
    storeRanks(
        database, "listed_names", catalog.names.size(),
        [&](std::size_t id) {
            const Name& name = catalog.names[id];
            return (!query.name || indexOf(*query.name) == id) &&
                   (containsIgnoringCase(name.brief, query.text) || containsIgnoringCase(name.full, query.text));
        },
        [&](std::size_t a, std::size_t b) { return catalog.names[a].brief < catalog.names[b].brief; });
    storeRanks(
        database, "listed_tracks", catalog.tracks.size(), [&](std::size_t) { return query.order == EventOrder::Place; },
        [&](std::size_t a, std::size_t b) { return catalog.tracks[a] < catalog.tracks[b]; });
    database.execute(fmt::format(R"(
        CREATE TEMP TABLE IF NOT EXISTS listed_events(position INTEGER PRIMARY KEY, id INT);
        DELETE FROM listed_events;
        INSERT INTO listed_events(id) SELECT e.id FROM wg_events e CROSS JOIN listed_names n ON n.id = e.name
        WHERE {} >> e.kind & 1 ORDER BY {} e.start, e.duration DESC, e.id)",
                                 query.kinds.to_ulong(), sortKeyOf(query.order)));
    m_size = database.scalar("SELECT max(position) FROM listed_events").value_or(0);
    m_selectId.emplace(database, "SELECT id FROM listed_events WHERE position = ? + 1");
}

StoredEvent EventList::at(std::int64_t position) {
    if (!m_selectId) {
        return m_reader.events().event(m_reader.order().idAt(directed(position)));
    }
    m_selectId->with(directed(position)).step();
    const auto id = static_cast<EventId>(m_selectId->integer(0));
    m_selectId->reset();
    return m_reader.events().event(id);
}

MaybeInt EventList::positionOf(const StoredEvent& event) {
    const MaybeInt position =
        m_selectId ? m_reader.database().scalar(
                         fmt::format("SELECT position - 1 FROM listed_events WHERE id = {}", indexOf(event.id)))
                   : m_reader.order().positionOf(event);
    return position ? MaybeInt(directed(*position)) : std::nullopt;
}

} // namespace wg
