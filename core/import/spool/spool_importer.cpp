#include "core/import/spool/spool_importer.h"

#include "core/base/text.h"
#include "core/import/spool/spool_control.h"
#include "core/import/spool/spooled_process.h"
#include "core/import/spool/spooled_samples.h"
#include "core/model/untraced.h"

#include <fmt/format.h>

namespace fs = std::filesystem;

namespace wg {

bool isSpool(const fs::path& file) {
    return file.extension() == spool::kExtension;
}

std::vector<fs::path> listSpools(const fs::path& folder) {
    std::vector<fs::path> spools;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (isSpool(entry.path()) && entry.is_regular_file(ignored)) {
            spools.push_back(entry.path());
        }
    }
    std::ranges::sort(spools);
    return spools;
}

SpoolImporter::SpoolImporter(fs::path folder, SessionWriter& writer) : m_folder(std::move(folder)), m_writer(writer) {}

SpoolImporter::~SpoolImporter() = default;

void SpoolImporter::findNewSpools() {
    for (const fs::path& path : listSpools(m_folder)) {
        const std::optional<spool::FileHeader> header =
            m_found.contains(path) ? std::nullopt : spool::Reader(path).readHeader();
        if (!header) {
            continue;
        }
        m_found.insert(path);
        if (!m_writer.info().clockToEpochNs && header->clockToEpochNs > -kMaxSessionNs &&
            header->clockToEpochNs < kMaxSessionNs) {
            m_writer.info().clockToEpochNs = header->clockToEpochNs;
        }
        if (header->isOfSampler != 0) {
            m_samples = std::make_unique<SpooledSamples>(path, *header, m_writer, m_matcher);
        } else {
            m_processes[path] = std::make_unique<SpooledProcess>(path, *header, m_writer, m_matcher, m_state);
        }
    }
}

void SpoolImporter::poll(const Progress& progress) {
    findNewSpools();
    double done = 0;
    const auto onProgress = [&](double share) {
        progress(Stage::Reading, (done + share) / static_cast<double>(m_found.size()));
    };
    for (const auto& entry : m_processes) {
        entry.second->poll(onProgress);
        ++done;
    }
    if (m_samples) {
        m_samples->poll(onProgress);
    }
}

std::int64_t SpoolImporter::sampleCount() const {
    return m_samples ? m_samples->count() : 0;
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
    std::set<ProcessId> paused;
    for (const auto& entry : m_processes) {
        if (entry.second->isTracingCuda() || entry.second->id() == ProcessId{}) {
            paused.insert(entry.second->id());
        }
    }
    std::int64_t pausedNs = 0;
    for (const TimeSpan pause : pauses) {
        for (const ProcessId process : paused) {
            m_writer.add({.kind = EventKind::Overhead,
                          .span = {pause.startNs - *clockToEpochNs, pause.endNs - *clockToEpochNs},
                          .track = m_writer.track({.process = process}),
                          .name = m_writer.name(EventKind::Overhead, kPausedName)});
        }
        pausedNs = saturatingAdd(pausedNs, pause.durationNs());
    }
    if (!pauses.empty()) {
        m_writer.report(
            {Severity::Note, "paused", fmt::format("Recording was paused for {}.", formatDuration(pausedNs))});
    }
}

void SpoolImporter::reportLoss(std::string code, const std::string& message, std::vector<std::string> pids) {
    constexpr std::size_t kMostNamed = 8;
    const std::string others = pids.size() > kMostNamed ? fmt::format(" and {} more", pids.size() - kMostNamed) : "";
    pids.resize(std::min(pids.size(), kMostNamed));
    m_writer.info().complete = false;
    m_writer.report({Severity::Warning, std::move(code),
                     fmt::format("{} {}{}: {}", pids.size() == 1 ? "Process" : "Processes", fmt::join(pids, ", "),
                                 others, message)});
}

void SpoolImporter::reportUnreadSpools() {
    std::vector<std::string> pids;
    for (const fs::path& path : listSpools(m_folder)) {
        if (!m_found.contains(path) && path.filename() != spool::kSamplesFileName) {
            pids.push_back(split(path.stem().string(), '-').back());
        }
    }
    if (!pids.empty()) {
        reportLoss(
            "spool_unreadable",
            "Nothing could be read from the spool. The disk may have been full, or the limit on a file's size too low.",
            std::move(pids));
    }
}

CollectorState SpoolImporter::finish() {
    SymbolFinder symbols;
    for (const auto& entry : m_processes) {
        entry.second->finish(symbols);
    }
    if (m_samples) {
        m_samples->finish();
    }
    markPauses();
    for (const auto& entry : m_processes) {
        entry.second->markUntracedRest();
    }
    for (const auto& [failure, pids] : m_state.failures) {
        reportLoss(failure.first, failure.second, pids);
    }
    reportUnreadSpools();
    return m_state;
}

} // namespace wg
