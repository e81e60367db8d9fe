#include "core/formats/spool_importer.h"

#include "core/formats/spool_control.h"
#include "core/formats/spooled_process.h"
#include "core/model/text.h"

namespace fs = std::filesystem;

namespace wg {

std::vector<fs::path> listSpools(const fs::path& folder) {
    std::vector<fs::path> spools;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == spool::kExtension && entry.is_regular_file(ignored)) {
            spools.push_back(entry.path());
        }
    }
    std::ranges::sort(spools);
    return spools;
}

std::optional<fs::path> leftoverSpoolsOf(const fs::path& session) {
    const std::string prefix = session.filename().string() + kSpoolFolderMark;
    std::error_code ignored;
    std::optional<fs::directory_entry> newest;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(fs::absolute(session, ignored).parent_path(), ignored)) {
        if (entry.path().filename().string().starts_with(prefix) &&
            (!newest || entry.last_write_time(ignored) > newest->last_write_time(ignored))) {
            newest = entry;
        }
    }
    try {
        if (!newest || listSpools(*newest).empty() || hasCurrentIndex(Database(session, Database::Mode::Read))) {
            return std::nullopt;
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // Its writer was ended before it had made the file, or in the middle of a write.
    }
    return newest->path();
}

SpoolImporter::SpoolImporter(fs::path folder, SessionWriter& writer) : m_folder(std::move(folder)), m_writer(writer) {}

SpoolImporter::~SpoolImporter() = default;

void SpoolImporter::poll(const Progress& progress) {
    for (const fs::path& path : listSpools(m_folder)) {
        if (!m_processes.contains(path)) {
            if (const auto header = spool::Reader(path).readHeader()) {
                m_processes[path] = std::make_unique<SpooledProcess>(path, *header, m_writer, m_state);
            }
        }
    }
    for (double done = 0; const auto& entry : m_processes) {
        entry.second->poll(
            [&](double share) { progress(Stage::Reading, (done + share) / static_cast<double>(m_processes.size())); });
        ++done;
    }
}

std::vector<Event> SpoolImporter::openRanges() const {
    std::vector<Event> ranges;
    for (const auto& entry : m_processes) {
        entry.second->listOpenRanges(ranges);
    }
    return ranges;
}

void SpoolImporter::markPauses() {
    const MaybeInt clockToEpochNs = m_writer.info().clockToEpochNs;
    const std::vector<TimeSpan> pauses = clockToEpochNs ? readPauses(m_folder) : std::vector<TimeSpan>();
    std::int64_t pausedNs = 0;
    for (const TimeSpan pause : pauses) {
        // As overhead, so that the analysis does not blame the program for the gap.
        m_writer.add({EventKind::Overhead,
                      {pause.startNs - *clockToEpochNs, pause.endNs - *clockToEpochNs},
                      m_writer.track({}),
                      m_writer.name(EventKind::Overhead, "Recording paused")});
        pausedNs = saturatingAdd(pausedNs, pause.durationNs());
    }
    if (!pauses.empty()) {
        m_writer.report(
            {Severity::Note, "paused", fmt::format("Recording was paused for {}.", formatDuration(pausedNs))});
    }
}

CollectorState SpoolImporter::finish() {
    SymbolFinder symbols;
    for (const auto& entry : m_processes) {
        entry.second->finish(symbols);
    }
    markPauses();
    if (const std::int64_t unread = std::ssize(listSpools(m_folder)) - std::ssize(m_processes); unread > 0) {
        m_writer.info().complete = false;
        m_writer.report(
            {Severity::Warning, "spool_unreadable",
             fmt::format("Nothing could be read from {}. The disk may have been full.", counted(unread, "spool file")),
             unread});
    }
    return m_state;
}

} // namespace wg
