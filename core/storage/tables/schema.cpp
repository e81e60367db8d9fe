#include "core/storage/tables/schema.h"

#include "core/model/cuda_terms.h"

#include <fmt/format.h>

namespace wg {
namespace {

// An event's `start` counts from the first event that the writer saw, which need not be the earliest. Adding the
// `shift_ns` of wg_meta gives session time.
constexpr std::string_view kTables = R"(
CREATE TABLE wg_meta(key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE wg_diagnostics(id INTEGER PRIMARY KEY, severity INT, code TEXT, message TEXT, count INT);
CREATE TABLE wg_names(id INTEGER PRIMARY KEY, kind INT, full TEXT, recorded TEXT, brief TEXT);
CREATE TABLE wg_processes(id INTEGER PRIMARY KEY, key INT, host TEXT, pid INT, command TEXT, rank INT);
CREATE TABLE wg_threads(process INT, thread INT, name TEXT, PRIMARY KEY(process, thread)) WITHOUT ROWID;
CREATE TABLE wg_streams(process INT, stream INT, name TEXT, is_default INT, PRIMARY KEY(process, stream)) WITHOUT ROWID;
CREATE TABLE wg_devices(process INT, device INT, name TEXT, {device}, PRIMARY KEY(process, device)) WITHOUT ROWID;
CREATE TABLE wg_tracks(id INTEGER PRIMARY KEY, process INT, thread INT, domain TEXT, device INT, context INT, stream INT);
CREATE TABLE wg_launches(id INTEGER PRIMARY KEY, {launch});
CREATE TABLE wg_transfers(id INTEGER PRIMARY KEY, {transfer});
CREATE TABLE wg_events(id INTEGER PRIMARY KEY, kind INT, track INT, start INT, duration INT, name INT, correlation INT,
                       detail INT, value INT);
CREATE TABLE wg_bookmarks(name TEXT, start_ns INT, end_ns INT, PRIMARY KEY(start_ns, end_ns, name)) WITHOUT ROWID;
CREATE VIEW bookmarks AS SELECT name, start_ns, end_ns, end_ns - start_ns AS duration_ns FROM wg_bookmarks;
CREATE VIEW processes AS SELECT key AS process, host, pid, command, rank FROM wg_processes;
CREATE VIEW threads AS
    SELECT p.key AS process, t.thread, t.name FROM wg_threads t JOIN wg_processes p ON p.id = t.process;
CREATE VIEW streams AS
    SELECT p.key AS process, s.stream, nullif(s.name, '') AS name, s.is_default
    FROM wg_streams s JOIN wg_processes p ON p.id = s.process;
CREATE VIEW devices AS
    SELECT p.key AS process, d.device, d.name, {device} FROM wg_devices d JOIN wg_processes p ON p.id = d.process;
CREATE VIEW diagnostics AS
    SELECT CASE severity WHEN 0 THEN 'note' ELSE 'warning' END AS severity, code, message, count FROM wg_diagnostics;
)";

// Format 1 had a wg_metrics and a metrics view that were always empty.
constexpr std::string_view kAddedInFormat2 = R"(
DROP VIEW IF EXISTS metrics;
DROP TABLE IF EXISTS wg_metrics;
CREATE TABLE wg_measured(id INTEGER PRIMARY KEY, kernel INT, event INT, occurrence INT, run_launches INT, launches INT,
                         duration_ns INT, gpu TEXT, compute_major INT, compute_minor INT, multiprocessors INT, {launch});
CREATE INDEX wg_measured_by_kernel ON wg_measured(kernel);
CREATE TABLE wg_metric_names(id INTEGER PRIMARY KEY, name TEXT, unit TEXT);
CREATE TABLE wg_readings(measured INT, metric INT, value REAL, PRIMARY KEY(measured, metric)) WITHOUT ROWID;
CREATE TABLE wg_remarks(measured INT, text TEXT, PRIMARY KEY(measured, text)) WITHOUT ROWID;
CREATE TABLE wg_code(id INTEGER PRIMARY KEY, kernel INT, function TEXT, offset INT, file TEXT, line INT, sass TEXT);
CREATE INDEX wg_code_by_kernel ON wg_code(kernel);
CREATE TABLE wg_samples(code INT, reason TEXT, samples INT, PRIMARY KEY(code, reason)) WITHOUT ROWID;
CREATE TABLE wg_sources(path TEXT PRIMARY KEY, text TEXT);
CREATE VIEW metrics AS
    SELECT n.full AS name, m.name AS metric, r.value, m.unit, l.event, l.id AS measurement, l.launches
    FROM wg_measured l JOIN wg_names n ON n.id = l.kernel JOIN wg_readings r ON r.measured = l.id
         JOIN wg_metric_names m ON m.id = r.metric;
CREATE VIEW pc_samples AS
    SELECT n.full AS name, c.function, c.offset, nullif(c.file, '') AS file, nullif(c.line, 0) AS line,
           nullif(c.sass, '') AS sass, s.reason, s.samples
    FROM wg_code c JOIN wg_names n ON n.id = c.kernel JOIN wg_samples s ON s.code = c.id;
CREATE TABLE wg_launch_stacks(process INT, correlation INT, stack INT, PRIMARY KEY(process, correlation)) WITHOUT ROWID;
CREATE TABLE wg_frames(process INT, stack INT, depth INT, function TEXT, file TEXT, line INT, module TEXT,
                       PRIMARY KEY(process, stack, depth)) WITHOUT ROWID;
CREATE VIEW call_stacks AS
    SELECT p.key AS process, l.correlation, f.depth, nullif(f.function, '') AS function, nullif(f.file, '') AS file,
           nullif(f.line, 0) AS line, f.module
    FROM wg_launch_stacks l JOIN wg_frames f USING (process, stack) JOIN wg_processes p ON p.id = l.process;
CREATE TABLE wg_console(id INTEGER PRIMARY KEY, clock_ns INT, text TEXT);
CREATE VIEW console AS
    SELECT id, clock_ns - (SELECT value FROM wg_meta WHERE key = 'origin_ns') AS time_ns, text FROM wg_console;
CREATE INDEX wg_failed_calls ON wg_events(start) WHERE {failed};
)";

// CROSS JOIN keeps the events as the outer loop: one scan, with lookups by primary key.
constexpr std::string_view kEventView = R"(
CREATE VIEW {view} AS
    SELECT e.id, n.full AS name,
           e.start + (SELECT value FROM wg_meta WHERE key = 'shift_ns') AS start_ns,
           e.start + e.duration + (SELECT value FROM wg_meta WHERE key = 'shift_ns') AS end_ns,
           e.duration AS duration_ns, p.key AS process, {columns}
    FROM wg_events e CROSS JOIN wg_names n ON n.id = e.name CROSS JOIN wg_tracks t ON t.id = e.track
         CROSS JOIN wg_processes p ON p.id = t.process {join}
    WHERE e.kind IN ({kinds});
)";

std::string wordOf(std::string_view column, std::span<const std::string_view> words) {
    std::string sql = fmt::format("CASE {}", column);
    for (std::size_t number = 1; number < words.size(); ++number) {
        sql += fmt::format(" WHEN {} THEN '{}'", number, words[number]);
    }
    return sql + " END";
}

std::string eventView(std::string_view view, std::initializer_list<EventKind> kinds, std::string_view columns,
                      std::string_view detailTable = {}) {
    std::vector<std::size_t> numbers;
    std::ranges::transform(kinds, std::back_inserter(numbers), indexOf<EventKind>);
    const std::string join = detailTable.empty() ? "" : fmt::format("LEFT JOIN {} d ON d.id = e.detail", detailTable);
    return fmt::format(fmt::runtime(kEventView), fmt::arg("view", view), fmt::arg("columns", columns),
                       fmt::arg("join", join), fmt::arg("kinds", fmt::join(numbers, ", ")));
}

std::string eventViews() {
    const std::string gpu = "t.device, t.context, t.stream, e.correlation";
    const std::string annotation = "t.thread, nullif(t.domain, '') AS domain, e.value AS argb";
    const std::string kernel =
        fmt::format("{}, coalesce(n.brief, n.full) AS short_name, coalesce(n.recorded, n.full) AS mangled_name, {}",
                    gpu, columnList<Launch>());
    const std::string copy = fmt::format(
        "{}, e.value AS bytes, {} AS direction, {} AS source_kind, {} AS destination_kind, d.source_device, "
        "d.destination_device, d.graph, d.graph_node",
        gpu, wordOf("d.direction", kCopyDirections), wordOf("d.source_kind", kMemoryKinds),
        wordOf("d.destination_kind", kMemoryKinds));
    const std::string fill = fmt::format("{}, e.value AS bytes, {} AS destination_kind, d.graph, d.graph_node", gpu,
                                         wordOf("d.destination_kind", kMemoryKinds));
    const std::string call = fmt::format(
        "t.thread, e.correlation, CASE e.kind WHEN {} THEN 'runtime' ELSE 'driver' END AS api, e.value AS return_code",
        indexOf(EventKind::RuntimeCall));
    return eventView("kernels", {EventKind::Kernel}, kernel, "wg_launches") +
           eventView("memcpys", {EventKind::Memcpy}, copy, "wg_transfers") +
           eventView("memsets", {EventKind::Memset}, fill, "wg_transfers") +
           eventView("api_calls", {EventKind::RuntimeCall, EventKind::DriverCall}, call) +
           eventView("ranges", {EventKind::Range}, annotation) +
           eventView("open_ranges", {EventKind::OpenRange}, annotation) +
           eventView("marks", {EventKind::Mark}, annotation) +
           eventView("syncs", {EventKind::Sync}, gpu + ", e.value AS cuda_event") +
           eventView("overheads", {EventKind::Overhead}, "t.thread") +
           eventView("operators", {EventKind::Operator}, "t.thread") +
           eventView("python_frames", {EventKind::PythonFrame}, "t.thread") +
           eventView("migrations", {EventKind::Migration},
                     fmt::format("t.device, e.value AS bytes, {} AS direction", wordOf("d.direction", kCopyDirections)),
                     "wg_transfers") +
           eventView("page_faults", {EventKind::PageFault}, "t.device, e.value AS faults") +
           eventView("graphs", {EventKind::Graph}, gpu + ", d.graph", "wg_transfers") +
           eventView("counters", {EventKind::Counter}, "e.value, t.device, e.correlation");
}

} // namespace

void createSchema(const Database& database) {
    database.execute(fmt::format("PRAGMA application_id = {}", kApplicationId));
    database.execute(fmt::format(fmt::runtime(kTables), fmt::arg("device", columnList<Device>()),
                                 fmt::arg("launch", columnList<Launch>()),
                                 fmt::arg("transfer", columnList<Transfer>())));
    database.execute(eventViews());
    upgradeSchema(database);
}

void upgradeSchema(const Database& database) {
    if (!hasMeasurementTables(database)) {
        database.execute(fmt::format(fmt::runtime(kAddedInFormat2), fmt::arg("launch", columnList<Launch>()),
                                     fmt::arg("failed", kIsFailedCall)));
        database.execute(fmt::format("PRAGMA user_version = {}", kFormatVersion));
    }
}

bool hasMeasurementTables(const Database& database) {
    return database.scalar("PRAGMA user_version") >= 2;
}

std::string placeholders(std::size_t count) {
    return fmt::format("{}", fmt::join(std::vector<char>(count, '?'), ", "));
}

} // namespace wg
