#include "core/storage/tables/catalog.h"

#include "core/base/text.h"
#include "core/model/secrets.h"
#include "core/storage/tables/run_settings_json.h"
#include "core/storage/tables/schema.h"

#include <fmt/format.h>

#include <algorithm>

namespace wg {
namespace {

template <typename Value>
Value lookUp(const std::map<ScopedId, Value>& map, ProcessId process, MaybeInt id) {
    const auto found = id ? map.find({process, *id}) : map.end();
    return found == map.end() ? Value() : found->second;
}

/// Most names are spelt one way only, and are stored once.
std::optional<std::string_view> unlessSame(const std::string& text, const std::string& full) {
    return text == full ? std::nullopt : std::optional<std::string_view>(text);
}

/// Runs a query whose first column is a dense id.
template <typename ReadRow>
void readInOrder(const Database& database, std::string_view sql, ReadRow readRow) {
    Statement rows = database.prepare(sql);
    for (std::int64_t expected = 0; rows.step(); ++expected) {
        if (rows.integer(0) != expected) {
            database.throwDamaged("rows are missing from its catalog");
        }
        readRow(rows);
    }
}

void readMeta(const Database& database, Catalog& catalog) {
    Statement row = database.prepare("SELECT value FROM wg_meta WHERE key = ?");
    const auto number = [&](std::string_view key) { return row.with(key).step() ? row.maybeInteger(0) : std::nullopt; };
    const auto text = [&](std::string_view key) { return std::string(row.with(key).step() ? row.text(0) : ""); };
    SessionInfo& info = catalog.info;
    info.source = text("source");
    info.mergedFrom = split(text("merged_from"), ',');
    info.simulated = number("simulated") == 1;
    info.complete = number("complete") == 1;
    info.untimed = number("untimed").value_or(0);
    info.exitStatus = number("exit_status");
    info.run = runSettingsFromJson(text("run"));
    info.spoolId = text("spool_id");
    info.driverVersion = text("driver_version");
    info.driverCudaVersion = number("driver_cuda_version");
    info.originNs = number("origin_ns").value_or(0);
    info.clockToEpochNs = number("clock_to_epoch_ns");
    catalog.shiftNs = number("shift_ns").value_or(0);
    const auto isClockValue = [](std::int64_t ns) { return ns > -kMaxSessionNs && ns < kMaxSessionNs; };
    if (!isClockValue(catalog.shiftNs) || !isClockValue(info.originNs) ||
        !isClockValue(info.clockToEpochNs.value_or(0))) {
        database.throwDamaged("its clock is out of range");
    }
}

void readNames(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Kind = 1, Recorded, Full, Brief, Unit, IsOperator };
    readInOrder(database,
                "SELECT id, kind, coalesce(recorded, full), full, coalesce(brief, full), unit, is_operator "
                "FROM wg_names ORDER BY id",
                [&](const Statement& row) {
                    Name name{.kind = row.id<EventKind>(Kind, kEventKindCount),
                              .recorded = std::string(row.text(Recorded)),
                              .full = std::string(row.text(Full)),
                              .brief = std::string(row.text(Brief)),
                              .unit = std::string(row.text(Unit))};
                    name.meaning = classify(name.kind, name.full);
                    name.meaning.isOperatorRange = name.meaning.isOperatorRange || row.integer(IsOperator) != 0;
                    catalog.names.push_back(std::move(name));
                });
}

void readDiagnostics(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Level, Code, Message, Count };
    constexpr std::size_t kSeverities = 2;
    for (auto row = database.prepare("SELECT severity, code, message, count FROM wg_diagnostics ORDER BY id");
         row.step();) {
        catalog.diagnostics.push_back({.severity = row.id<Severity>(Level, kSeverities),
                                       .code = std::string(row.text(Code)),
                                       .message = std::string(row.text(Message)),
                                       .count = row.integer(Count)});
    }
}

void readProcesses(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Host = 1, Pid, CommandLine, Rank, Key };
    readInOrder(database, "SELECT id, host, pid, command, rank, key FROM wg_processes ORDER BY id",
                [&](const Statement& row) {
                    catalog.processes.push_back({.host = std::string(row.text(Host)),
                                                 .pid = row.maybeInteger(Pid),
                                                 .command = std::string(row.text(CommandLine)),
                                                 .rank = row.maybeInteger(Rank),
                                                 .key = row.integer(Key)});
                });
}

void readClockOffsets(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Owner, OffsetNs };
    for (auto row = database.prepare("SELECT item.key, item.value FROM wg_meta, json_each(wg_meta.value) AS item "
                                     "WHERE wg_meta.key = 'clock_offsets_ns'");
         row.step();) {
        catalog.processes[indexOf(row.id<ProcessId>(Owner, catalog.processes.size()))].clockOffsetNs =
            std::clamp(row.integer(OffsetNs), -kMaxSessionNs / 2, kMaxSessionNs / 2);
    }
}

void readTracks(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Owner = 1, Thread, Domain, Gpu, Context, GpuStream };
    readInOrder(database, "SELECT id, process, thread, domain, device, context, stream FROM wg_tracks ORDER BY id",
                [&](const Statement& row) {
                    catalog.tracks.push_back({.process = row.id<ProcessId>(Owner, catalog.processes.size()),
                                              .thread = row.maybeInteger(Thread),
                                              .domain = std::string(row.text(Domain)),
                                              .device = row.maybeInteger(Gpu),
                                              .context = row.maybeInteger(Context),
                                              .stream = row.maybeInteger(GpuStream)});
                });
}

void readDescriptions(const Database& database, Catalog& catalog) {
    enum : std::uint8_t { Owner, Number, Title, Rest };
    const auto scopedId = [&](const Statement& row) {
        return ScopedId(row.id<ProcessId>(Owner, catalog.processes.size()), row.integer(Number));
    };
    for (auto row = database.prepare("SELECT process, thread, name FROM wg_threads"); row.step();) {
        catalog.threadNames[scopedId(row)] = row.text(Title);
    }
    for (auto row = database.prepare("SELECT process, stream, name, is_default FROM wg_streams"); row.step();) {
        catalog.streams[scopedId(row)] = {.name = std::string(row.text(Title)), .isDefault = row.integer(Rest) != 0};
    }
    for (auto row = database.prepare("SELECT process, device, name, " + columnList<Device>() + " FROM wg_devices");
         row.step();) {
        (catalog.devices[scopedId(row)] = readFields<Device>(row, Rest)).name = row.text(Title);
    }
}

void saveMeta(const Database& database, const Catalog& catalog) {
    const SessionInfo& info = catalog.info;
    Statement set = database.prepare("INSERT OR REPLACE INTO wg_meta VALUES (?, ?)");
    set.run("written_by", WARPGLASS_VERSION);
    set.run("source", info.source);
    set.run("merged_from", fmt::to_string(fmt::join(info.mergedFrom, ",")));
    set.run("simulated", info.simulated);
    set.run("complete", info.complete);
    set.run("untimed", info.untimed);
    set.run("exit_status", info.exitStatus);
    set.run("run", info.run ? toJson(withoutSecrets(*info.run, maskFor(*info.run))) : "");
    set.run("spool_id", info.spoolId);
    set.run("driver_version", info.driverVersion);
    set.run("driver_cuda_version", info.driverCudaVersion);
    set.run("origin_ns", info.originNs);
    set.run("clock_to_epoch_ns", info.clockToEpochNs);
    set.run("shift_ns", catalog.shiftNs);
    if (std::ranges::any_of(catalog.processes, &Process::clockOffsetNs)) {
        std::vector<std::int64_t> offsetsNs;
        std::ranges::transform(catalog.processes, std::back_inserter(offsetsNs), &Process::clockOffsetNs);
        set.run("clock_offsets_ns", fmt::format("[{}]", fmt::join(offsetsNs, ",")));
    }

    database.execute("DELETE FROM wg_diagnostics");
    Statement diagnostic = database.prepare("INSERT INTO wg_diagnostics VALUES (NULL, ?, ?, ?, ?)");
    for (const Diagnostic& entry : catalog.diagnostics) {
        diagnostic.run(entry.severity, entry.code, entry.message, entry.count);
    }
}

void saveDescriptions(const Database& database, const Catalog& catalog) {
    Statement process = database.prepare("INSERT OR REPLACE INTO wg_processes VALUES (?, ?, ?, ?, ?, ?)");
    for (std::size_t id = 0; const Process& entry : catalog.processes) {
        process.run(id++, entry.key, entry.host, entry.pid, entry.command, entry.rank);
    }
    Statement thread = database.prepare("INSERT OR REPLACE INTO wg_threads VALUES (?, ?, ?)");
    for (const auto& [id, name] : catalog.threadNames) {
        thread.run(id.first, id.second, name);
    }
    Statement stream = database.prepare("INSERT OR REPLACE INTO wg_streams VALUES (?, ?, ?, ?)");
    for (const auto& [id, entry] : catalog.streams) {
        stream.run(id.first, id.second, entry.name, entry.isDefault);
    }
    Statement device = database.prepare(
        fmt::format("INSERT OR REPLACE INTO wg_devices VALUES ({})", placeholders(3 + Fields<Device>::kAll.size())));
    for (const auto& [id, entry] : catalog.devices) {
        bindFields(device.with(id.first, id.second, entry.name), 4, entry);
        device.step();
    }
}

} // namespace

std::vector<ProcessId> Catalog::processesByRank() const {
    std::vector<ProcessId> ids(processes.size());
    std::ranges::generate(ids, [next = 0U]() mutable { return static_cast<ProcessId>(next++); });
    std::ranges::stable_sort(ids, {}, [this](ProcessId id) { return process(id).rank; });
    return ids;
}

std::string Catalog::threadName(ProcessId process, MaybeInt thread) const {
    return lookUp(threadNames, process, thread);
}

Stream Catalog::stream(ProcessId process, MaybeInt stream) const {
    return lookUp(streams, process, stream);
}

Device Catalog::device(ProcessId process, MaybeInt device) const {
    return lookUp(devices, process, device);
}

Catalog readCatalog(const Database& database) {
    Catalog catalog;
    readMeta(database, catalog);
    readDiagnostics(database, catalog);
    readNames(database, catalog);
    readProcesses(database, catalog);
    readClockOffsets(database, catalog);
    readTracks(database, catalog);
    readDescriptions(database, catalog);
    return catalog;
}

void CatalogWriter::save(const Database& database, const Catalog& catalog) {
    saveMeta(database, catalog);
    saveDescriptions(database, catalog);
    Statement name = database.prepare("INSERT INTO wg_names VALUES (?, ?, ?, ?, NULL, ?, NULL)");
    for (; m_savedNames < catalog.names.size(); ++m_savedNames) {
        const Name& entry = catalog.names[m_savedNames];
        name.run(m_savedNames, entry.kind, entry.full, unlessSame(entry.recorded, entry.full),
                 unlessSame(entry.unit, {}));
    }
    Statement track = database.prepare("INSERT INTO wg_tracks VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (; m_savedTracks < catalog.tracks.size(); ++m_savedTracks) {
        const Track& entry = catalog.tracks[m_savedTracks];
        track.run(m_savedTracks, entry.process, entry.thread, entry.domain, entry.device, entry.context, entry.stream);
    }
}

void CatalogWriter::finishNames(const Database& database, const Catalog& catalog) {
    Statement update = database.prepare("UPDATE wg_names SET brief = ?, is_operator = ? WHERE id = ?");
    for (std::size_t id = 0; const Name& name : catalog.names) {
        if (const auto brief = unlessSame(name.brief, name.full); brief || name.meaning.isOperatorRange) {
            update.run(brief, name.meaning.isOperatorRange, id);
        }
        ++id;
    }
}

void replaceDiagnostics(const Database& database, std::span<const std::string_view> outdatedCodes,
                        std::span<const Diagnostic> added) {
    for (const std::string_view code : outdatedCodes) {
        database.prepare("DELETE FROM wg_diagnostics WHERE code = ?").run(code);
    }
    for (const Diagnostic& entry : added) {
        database.prepare("DELETE FROM wg_diagnostics WHERE message = ?").run(entry.message);
        database.prepare("INSERT INTO wg_diagnostics VALUES (NULL, ?, ?, ?, ?)")
            .run(entry.severity, entry.code, entry.message, entry.count);
    }
}

} // namespace wg
