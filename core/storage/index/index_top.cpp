#include "core/storage/index/index_top.h"

namespace wg {
namespace {

constexpr std::size_t kAnyId = std::numeric_limits<std::uint32_t>::max();

constexpr std::size_t kMaxPageEvents = 65536;

TimeSpan readSpan(const Statement& row, int startColumn, int endColumn) {
    return {row.id<std::int64_t>(startColumn, kMaxSessionNs), row.id<std::int64_t>(endColumn, kMaxSessionNs)};
}

std::int64_t atLeastZero(std::int64_t value) {
    return std::max<std::int64_t>(value, 0);
}

std::vector<Row> readRows(const Database& database, const Catalog& catalog, std::size_t moreThanEvents) {
    enum : std::uint8_t { Kind, RowTrack, RowName, Lanes, Bars, TotalNs, StartNs, EndNs, Lowest, Highest };
    std::vector<Row> rows;
    Statement row =
        database.prepare("SELECT kind, track, name, lanes, bars, total_ns, start_ns, end_ns, lowest, highest "
                         "FROM wg_index_rows ORDER BY id");
    while (row.step()) {
        rows.push_back({.kind = row.id<RowKind>(Kind, kRowKindCount),
                        .track = row.id<TrackId>(RowTrack, catalog.tracks.size()),
                        .name = row.id<NameId>(RowName, catalog.names.size()),
                        .lanes = row.id<std::uint32_t>(Lanes, moreThanEvents),
                        .bars = row.id<std::int64_t>(Bars, moreThanEvents),
                        .totalNs = atLeastZero(row.integer(TotalNs)),
                        .span = readSpan(row, StartNs, EndNs),
                        .lowest = row.real(Lowest),
                        .highest = row.real(Highest)});
    }
    return rows;
}

std::vector<NameStats> readStats(const Database& database, const Catalog& catalog, std::size_t moreThanEvents) {
    enum : std::uint8_t {
        OfName,
        Calls,
        TotalNs,
        MinNs,
        MaxNs,
        MedianNs,
        Amount,
        First,
        Shortest,
        Longest,
        LaunchedNs,
        LaunchedKernels,
        NestedNs
    };
    std::vector<NameStats> stats;
    Statement row = database.prepare(
        "SELECT name, calls, total_ns, min_ns, max_ns, median_ns, bytes, first, shortest, "
        "longest, launched_ns, launched_kernels, nested_ns FROM wg_index_stats ORDER BY total_ns DESC, name");
    while (row.step()) {
        stats.push_back({.name = row.id<NameId>(OfName, catalog.names.size()),
                         .calls = row.id<std::int64_t>(Calls, moreThanEvents),
                         .totalNs = atLeastZero(row.integer(TotalNs)),
                         .minNs = row.integer(MinNs),
                         .maxNs = row.integer(MaxNs),
                         .medianNs = row.real(MedianNs),
                         .bytes = atLeastZero(row.integer(Amount)),
                         .first = row.id<EventId>(First, kAnyId),
                         .shortest = row.id<EventId>(Shortest, kAnyId),
                         .longest = row.id<EventId>(Longest, kAnyId),
                         .launchedNs = row.integer(LaunchedNs),
                         .launchedKernels = row.integer(LaunchedKernels),
                         .nestedNs = atLeastZero(row.integer(NestedNs))});
    }
    return stats;
}

} // namespace

TimeSpan mainGpuSpan(const IndexTop& index) {
    std::optional<TimeSpan> span;
    for (const Row& row : index.rows) {
        if (row.kind == RowKind::Compute || (row.kind == RowKind::Transfers && row.totalNs >= index.gpuBusyNs / 50)) {
            extend(span, row.span);
        }
    }
    return span.value_or(index.gpuSpan.value_or(TimeSpan{0, index.wallNs}));
}

void createIndexTables(const Database& database) {
    database.execute(R"(
CREATE TABLE wg_index(version INT, events INT, wall_ns INT, gpu_busy_ns INT, gpu_start_ns INT, gpu_end_ns INT,
                      page_events INT);
CREATE TABLE wg_index_rows(id INTEGER PRIMARY KEY, kind INT, track INT, name INT, lanes INT, bars INT, total_ns INT,
                           start_ns INT, end_ns INT, lowest REAL, highest REAL);
CREATE TABLE wg_index_stats(name INTEGER PRIMARY KEY, calls INT, total_ns INT, min_ns INT, max_ns INT, median_ns REAL,
                            bytes INT, first INT, shortest INT, longest INT, launched_ns INT, launched_kernels INT,
                            nested_ns INT);
CREATE TABLE wg_index_blocks(id INTEGER PRIMARY KEY, lane INT, end_ns INT, bars BLOB);
CREATE INDEX wg_index_blocks_by_time ON wg_index_blocks(lane, end_ns);
CREATE TABLE wg_index_tiles(lane INT, level INT, tile INT, content BLOB, UNIQUE(lane, level, tile));
CREATE TABLE wg_index_pages(page INTEGER PRIMARY KEY, events BLOB);
CREATE TABLE wg_index_nodes(key INTEGER PRIMARY KEY, start_ns INT, end_ns INT, call_min INT, call_max INT, gpu_min INT,
                            gpu_max INT, totals BLOB);
CREATE TABLE wg_index_projections(first_ns INT, last_ns INT, content BLOB);
CREATE INDEX wg_index_projections_by_time ON wg_index_projections(last_ns, first_ns);
)");
}

void saveIndexTop(const Database& database, const IndexTop& top) {
    Statement insertRow = database.prepare("INSERT INTO wg_index_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (std::size_t id = 0; const Row& row : top.rows) {
        insertRow.run(id++, row.kind, row.track, row.name, row.lanes, row.bars, row.totalNs, row.span.startNs,
                      row.span.endNs, row.lowest, row.highest);
    }
    Statement insertStats =
        database.prepare("INSERT INTO wg_index_stats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const NameStats& stats : top.stats) {
        insertStats.run(stats.name, stats.calls, stats.totalNs, stats.minNs, stats.maxNs, stats.medianNs, stats.bytes,
                        stats.first, stats.shortest, stats.longest, stats.launchedNs, stats.launchedKernels,
                        stats.nestedNs);
    }
    database.prepare("INSERT INTO wg_index VALUES (?, ?, ?, ?, ?, ?, ?)")
        .run(kIndexVersion, top.events, top.wallNs, top.gpuBusyNs, top.gpuSpan ? top.gpuSpan->startNs : MaybeInt(),
             top.gpuSpan ? top.gpuSpan->endNs : MaybeInt(), top.pageEvents);
}

bool hasIndex(const Database& database) {
    return database.scalar("SELECT count(*) FROM sqlite_master WHERE name = 'wg_index'") == 1 &&
           database.scalar("SELECT count(*) FROM wg_index") > 0;
}

bool hasCurrentIndex(const Database& database) {
    return hasIndex(database) && database.scalar("SELECT version FROM wg_index") == kIndexVersion;
}

IndexTop readIndexTop(const Database& database, const Catalog& catalog) {
    enum : std::uint8_t { Events, WallNs, GpuBusyNs, GpuStartNs, GpuEndNs, PageEvents };
    IndexTop top;
    Statement head =
        database.prepare("SELECT events, wall_ns, gpu_busy_ns, gpu_start_ns, gpu_end_ns, page_events FROM wg_index");
    head.step();
    top.events = head.id<std::int64_t>(Events, kAnyId);
    top.wallNs = head.id<std::int64_t>(WallNs, kMaxSessionNs);
    top.gpuBusyNs = head.id<std::int64_t>(GpuBusyNs, kMaxSessionNs);
    top.pageEvents = std::max<std::int64_t>(head.id<std::int64_t>(PageEvents, kMaxPageEvents), 1);
    if (!head.isNull(GpuStartNs)) {
        top.gpuSpan = readSpan(head, GpuStartNs, GpuEndNs);
    }
    const auto moreThanEvents = static_cast<std::size_t>(top.events) + 1;
    top.rows = readRows(database, catalog, moreThanEvents);
    top.stats = readStats(database, catalog, moreThanEvents);
    return top;
}

} // namespace wg
