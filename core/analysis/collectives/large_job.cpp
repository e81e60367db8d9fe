#include "core/analysis/collectives/large_job.h"

#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/collectives/digest_store.h"
#include "core/base/text.h"
#include "core/import/import_cache.h"
#include "core/import/open.h"
#include "core/import/recording_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace wg::collectives {
namespace {

/// A thousand files often have the same fault, so each kind is given once.
std::vector<std::string> summariseWarnings(const std::vector<std::vector<Diagnostic>>& byFile) {
    std::map<std::string, std::pair<std::string, std::int64_t>> byCode;
    for (const std::vector<Diagnostic>& diagnostics : byFile) {
        for (const Diagnostic& each : diagnostics) {
            if (each.severity == Severity::Warning) {
                ++byCode.try_emplace(each.code, each.message, 0).first->second.second;
            }
        }
    }
    std::vector<std::string> warnings;
    for (const auto& [code, first] : byCode) {
        const auto& [message, count] = first;
        warnings.push_back(
            count == 1 ? message : fmt::format("{} There are {} more like this.", message, formatCount(count - 1)));
    }
    return warnings;
}

/// Also says whether every file could be read.
std::pair<JobDigests, bool> digestAll(const std::vector<std::filesystem::path>& paths, const Progress& progress) {
    RecordingSet recordings(paths, progress);
    if (recordings.size() <= kMostMergedRecordings) {
        return {{}, true};
    }
    JobDigests all{.digests = std::vector<Digest>(recordings.size())};
    std::vector<std::vector<Diagnostic>> diagnostics(recordings.size());
    recordings.forEach(progress, [&](std::size_t number, const SessionPtr& session, const Progress& cancellation) {
        SessionReader reader(session);
        all.digests[number] = digestOf(reader, cancellation);
        for (Rank& rank : all.digests[number].ranks) {
            rank.traces.front().file = session->sourcePath;
        }
        for (Diagnostic each : session->catalog.diagnostics) {
            each.message.insert(0, validUtf8(session->sourcePath.filename().string()) + ": ");
            diagnostics[number].push_back(std::move(each));
        }
    });
    diagnostics.push_back(recordings.diagnostics());
    all.warnings = summariseWarnings(diagnostics);
    return {std::move(all), std::ranges::count(recordings.diagnostics(), kFileNotRead, &Diagnostic::code) == 0};
}

JobDigests digestsOf(const std::vector<std::filesystem::path>& paths, const Progress& progress) {
    const ImportCache cache = ImportCache::ofUser();
    const std::string name = fmt::format("digests-{}", kDigestVersion);
    const bool mayKeep = canBeCached(paths);
    if (const auto kept = mayKeep ? cache.findDerived(paths, name) : std::nullopt) {
        return decodeDigests(*kept);
    }
    auto [all, isWhole] = digestAll(paths, progress);
    // What kept a file from being read, such as a missing tool, may be put right.
    if (mayKeep && isWhole) {
        cache.keepDerived(paths, name, encode(all).bytes());
    }
    return std::move(all);
}

} // namespace

std::optional<Job> openLargeJob(const std::vector<std::filesystem::path>& paths, Clocks clocks,
                                const Progress& progress) {
    if (!RecordingSet::mayHoldMoreThan(kMostMergedRecordings, paths)) {
        return std::nullopt;
    }
    // The digests name their files, and may be read from another directory.
    std::vector<std::filesystem::path> absolute;
    std::ranges::transform(paths, std::back_inserter(absolute),
                           [](const auto& path) { return std::filesystem::absolute(path); });
    JobDigests all = digestsOf(absolute, progress);
    Job job = jobOf(std::move(all.digests), clocks, progress);
    if (job.ranks.empty()) {
        return std::nullopt;
    }
    job.title = validUtf8(nameOfAll(paths).filename().string()) + (job.isSimulated ? " (simulated)" : "");
    job.warnings = std::move(all.warnings);
    return job;
}

} // namespace wg::collectives
