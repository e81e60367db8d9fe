#include "core/import/session/session_importer.h"

#include "core/import/session/measurement_copier.h"
#include "core/storage/index/record_checker.h"
#include "core/storage/tables/console.h"

namespace wg {
namespace {

void copyInfo(const SessionInfo& from, SessionInfo& to) {
    to.source = from.source;
    to.mergedFrom = from.mergedFrom;
    to.simulated = to.simulated || from.simulated;
    to.complete = to.complete && from.complete;
    to.untimed = saturatingAdd(to.untimed, std::max<std::int64_t>(from.untimed, 0));
    to.exitStatus = from.exitStatus;
    to.run = from.run;
    to.driverVersion = from.driverVersion;
    to.driverCudaVersion = from.driverCudaVersion;
    to.clockToEpochNs = from.clockToEpochNs;
}

/// Returns how far the events of each track move.
std::vector<std::int64_t> setClocks(Catalog& catalog, const ClockShift& clocks) {
    std::vector<std::int64_t> movesNs(catalog.tracks.size());
    if (clocks.offsetsNs.empty()) {
        return movesNs;
    }
    std::ranges::transform(catalog.tracks, movesNs.begin(), [&](const Track& track) {
        return catalog.process(track.process).clockOffsetNs - clocks.offsetsNs.at(indexOf(track.process));
    });
    for (std::size_t id = 0; Process & process : catalog.processes) {
        process.clockOffsetNs = clocks.offsetsNs.at(id++);
    }
    std::erase_if(catalog.diagnostics, [](const Diagnostic& each) { return each.code == kClocksNote; });
    catalog.diagnostics.insert(catalog.diagnostics.begin(), {Severity::Note, std::string(kClocksNote), clocks.note});
    return movesNs;
}

} // namespace

std::vector<TrackId> copyCatalog(const Catalog& catalog, SessionWriter& writer) {
    copyInfo(catalog.info, writer.info());

    std::vector<ProcessId> processes;
    processes.reserve(catalog.processes.size());
    for (const Process& process : catalog.processes) {
        processes.push_back(writer.addCopiedProcess(process));
    }
    const auto rescoped = [&](const ScopedId& id) { return ScopedId(processes[indexOf(id.first)], id.second); };
    for (const auto& [id, name] : catalog.threadNames) {
        writer.nameThread(rescoped(id), name);
    }
    for (const auto& [id, stream] : catalog.streams) {
        writer.nameStream(rescoped(id), stream.name);
        if (stream.isDefault) {
            writer.markDefaultStream(rescoped(id));
        }
    }
    for (const auto& [id, device] : catalog.devices) {
        writer.describeDevice(rescoped(id), device);
    }
    std::vector<TrackId> tracks;
    for (Track track : catalog.tracks) {
        track.process = processes[indexOf(track.process)];
        tracks.push_back(writer.track(track));
    }
    return tracks;
}

void importSession(const std::filesystem::path& path, SessionWriter& writer, const Progress& progress,
                   const SessionPart& part) {
    const MigratedDatabase database(path);
    Catalog catalog = readCatalog(database);
    std::vector<std::int64_t> originsNs = setClocks(catalog, part.clocks);
    const std::vector<TrackId> tracks = copyCatalog(catalog, writer);
    for (Diagnostic diagnostic : catalog.diagnostics) {
        if (!RecordChecker::reports(diagnostic.code)) {
            diagnostic.message.insert(0, part.messagePrefix);
            writer.report(std::move(diagnostic));
        }
    }
    if (catalog.info.run && !catalog.info.exitStatus && !catalog.info.complete && !hasIndex(database)) {
        writer.report({Severity::Warning, "unfinished",
                       "This recording was never finished: it is still running, or Warpglass was ended. Its "
                       "'.spool-' folder, which may hold more, is not beside it."});
    }
    const std::int64_t originNs =
        std::clamp(part.originNs.value_or(catalog.info.originNs), -kMaxSessionNs, kMaxSessionNs);

    for (const auto& [name, span] : readBookmarks(database)) {
        if (!part.range || span.touches(*part.range)) {
            writer.addBookmark({name, {span.startNs + originNs, span.endNs + originNs}});
        }
    }
    std::vector<ConsoleLine> lines;
    for (ConsoleLine& line : readConsoleLines(database, catalog)) {
        if (!part.range || TimeSpan{line.timeNs, line.timeNs}.touches(*part.range)) {
            lines.push_back({line.timeNs + originNs, std::move(line.text)});
        }
    }
    insertConsoleLines(writer.database(), lines);
    for (std::int64_t& ns : originsNs) {
        ns += originNs;
    }
    EventCopier events(database, catalog, writer, tracks, std::move(originsNs));
    events.copy(part.range, progress);
    MeasurementCopier(database, catalog, writer).copyWith(events, part.range.has_value());
}

void attachMeasurements(const std::filesystem::path& path, SessionWriter& writer, const std::string& messagePrefix) {
    const MigratedDatabase database(path);
    const Catalog catalog = readCatalog(database);
    writer.info().simulated = writer.info().simulated || catalog.info.simulated;
    for (Diagnostic diagnostic : catalog.diagnostics) {
        if (diagnostic.severity == Severity::Warning) {
            diagnostic.message.insert(0, messagePrefix);
            writer.report(std::move(diagnostic));
        }
    }
    MeasurementCopier(database, catalog, writer).attach();
}

} // namespace wg
