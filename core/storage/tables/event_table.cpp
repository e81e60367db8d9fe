#include "core/storage/tables/event_table.h"

#include "core/storage/tables/schema.h"

#include <fmt/format.h>

namespace wg {
namespace {

constexpr int kBoundColumns = 8;
/// One row a statement is half as fast.
constexpr std::size_t kRowsPerInsert = 64;
constexpr std::size_t kAnyId = std::numeric_limits<std::uint32_t>::max();
enum EventColumn : std::uint8_t { kId, kKind, kTrack, kStart, kDuration, kName, kCorrelation, kDetail, kValue };
const std::string kSelectEvents =
    "SELECT id, kind, track, start, duration, name, correlation, detail, value FROM wg_events";

/// An id that is given is first looked up, to see if it is taken. Left to SQLite, it is simply the next.
std::string insertEventsSql(std::size_t rows, std::string_view id = "NULL") {
    std::string sql = "INSERT OR FAIL INTO wg_events VALUES ";
    for (std::size_t row = 0; row < rows; ++row) {
        sql += fmt::format("{}({}, {})", row == 0 ? "" : ", ", id, placeholders(kBoundColumns));
    }
    return sql;
}

template <typename Detail>
std::string insertDetailSql(std::string_view table) {
    return fmt::format("INSERT INTO {} VALUES ({})", table, placeholders(1 + Fields<Detail>::kAll.size()));
}

template <typename Detail>
void insertDetails(Statement& insert, const std::vector<Detail>& details, std::int64_t& nextId) {
    for (const Detail& detail : details) {
        bindFields(insert.with(nextId++), 2, detail);
        insert.step();
    }
}

void insertEvents(Statement& insert, std::span<const Event> events) {
    insert.reset();
    int position = 0;
    for (const Event& event : events) {
        insert.bind(++position, event.kind);
        insert.bind(++position, event.track);
        insert.bind(++position, event.span.startNs);
        insert.bind(++position, event.span.durationNs());
        insert.bind(++position, event.name);
        insert.bind(++position, event.correlation == 0 ? MaybeInt() : event.correlation);
        if (traitsOf(event.kind).detail == DetailKind::Stack) {
            insert.bind(++position, event.stack);
        } else {
            insert.bind(++position, event.detail);
        }
        if (event.kind == EventKind::Counter) {
            insert.bind(++position, readingOf(event));
        } else {
            insert.bind(++position, event.value);
        }
    }
    insert.step();
}

template <typename Detail>
Detail readDetail(Statement& select, std::optional<DetailId> id) {
    const Detail detail = id && select.with(*id).step() ? readFields<Detail>(select, 0) : Detail();
    select.reset();
    return detail;
}

} // namespace

EventTableWriter::EventTableWriter(const Database& database)
    : m_insertMany(database, insertEventsSql(kRowsPerInsert)), m_insertOne(database, insertEventsSql(1)),
      m_insertFirst(database, insertEventsSql(1, "0")),
      m_insertLaunch(database, insertDetailSql<Launch>("wg_launches")),
      m_insertTransfer(database, insertDetailSql<Transfer>("wg_transfers")) {}

void EventTableWriter::append(const EventBatch& batch) {
    insertDetails(m_insertLaunch, batch.launches, m_launches);
    insertDetails(m_insertTransfer, batch.transfers, m_transfers);
    std::span<const Event> rest = batch.events;
    if (m_isEmpty && !rest.empty()) {
        insertEvents(m_insertFirst, rest.first(1));
        rest = rest.subspan(1);
        m_isEmpty = false;
    }
    for (; rest.size() >= kRowsPerInsert; rest = rest.subspan(kRowsPerInsert)) {
        insertEvents(m_insertMany, rest.first(kRowsPerInsert));
    }
    for (; !rest.empty(); rest = rest.subspan(1)) {
        insertEvents(m_insertOne, rest.first(1));
    }
}

EventTableReader::EventTableReader(const Database& database, const Catalog& catalog)
    : m_database(database), m_catalog(catalog), m_selectEvent(database, kSelectEvents + " WHERE id = ?"),
      m_selectLaunch(database, "SELECT " + columnList<Launch>() + " FROM wg_launches WHERE id = ?"),
      m_selectTransfer(database, "SELECT " + columnList<Transfer>() + " FROM wg_transfers WHERE id = ?") {}

std::int64_t EventTableReader::count() const {
    return m_database.scalar("SELECT max(id) + 1 FROM wg_events").value_or(0);
}

StoredEvent EventTableReader::event(EventId id) {
    if (!m_selectEvent.with(id).step()) {
        m_database.throwDamaged("its index lists an event that it does not hold");
    }
    const StoredEvent event = read(m_selectEvent);
    m_selectEvent.reset();
    return event;
}

Launch EventTableReader::launch(const Event& event) {
    return readDetail<Launch>(m_selectLaunch,
                              traitsOf(event.kind).detail == DetailKind::Launch ? event.detail : std::nullopt);
}

Transfer EventTableReader::transfer(const Event& event) {
    return readDetail<Transfer>(m_selectTransfer,
                                traitsOf(event.kind).detail == DetailKind::Transfer ? event.detail : std::nullopt);
}

void EventTableReader::forEachRow(const std::string& clauses, const Visitor& visit) const {
    for (Statement row = m_database.prepare(fmt::format("{} {}", kSelectEvents, clauses)); row.step();) {
        visit(read(row));
    }
}

void EventTableReader::forEach(const Visitor& visit) const {
    forEachRow("", visit);
}

void EventTableReader::forEachFailedCall(const Visitor& visit) const {
    forEachRow(fmt::format("WHERE {} ORDER BY start", failedCallCondition()), visit);
}

void EventTableReader::forEachByTrack(std::span<const TrackId> tracks, const Visitor& visit) const {
    std::vector<std::size_t> numbers;
    std::ranges::transform(tracks, std::back_inserter(numbers), indexOf<TrackId>);
    forEachRow(fmt::format("WHERE track IN ({}) ORDER BY track, start, duration DESC, id", fmt::join(numbers, ",")),
               visit);
}

StoredEvent EventTableReader::read(const Statement& row) const {
    const std::int64_t start = row.integer(kStart);
    const std::int64_t durationNs = row.integer(kDuration);
    if (start <= -kMaxSessionNs || start >= kMaxSessionNs || start + m_catalog.shiftNs < 0 || durationNs < 0 ||
        durationNs >= kMaxSessionNs - (start + m_catalog.shiftNs)) {
        m_database.throwDamaged("an event's time is out of range");
    }
    StoredEvent event;
    event.id = row.id<EventId>(kId, kAnyId);
    event.kind = row.id<EventKind>(kKind, kEventKindCount);
    event.track = row.id<TrackId>(kTrack, m_catalog.tracks.size());
    event.span = {start + m_catalog.shiftNs, start + m_catalog.shiftNs + durationNs};
    event.name = row.id<NameId>(kName, m_catalog.names.size());
    event.correlation = static_cast<std::uint32_t>(row.integer(kCorrelation));
    if (row.isNull(kDetail)) {
        // It has neither.
    } else if (traitsOf(event.kind).detail == DetailKind::Stack) {
        event.stack = row.id<StackId>(kDetail, kAnyId);
    } else {
        event.detail = row.id<DetailId>(kDetail, kAnyId);
    }
    event.value =
        event.kind == EventKind::Counter ? std::bit_cast<std::int64_t>(row.real(kValue)) : row.maybeInteger(kValue);
    return event;
}

} // namespace wg
