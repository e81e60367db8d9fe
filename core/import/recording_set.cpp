#include "core/import/recording_set.h"

#include "core/import/import.h"
#include "core/import/import_cache.h"
#include "core/import/inputs/archive.h"
#include "core/import/inputs/folder.h"
#include "core/import/open.h"
#include "core/import/session/session_format.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace fs = std::filesystem;

namespace wg {
namespace {

SessionPtr openForNow(const ImportInput& input, TempFolder home, const Progress& progress) {
    if (input.path == input.name && input.format == &kSessionFormat && opensAsItIs(input.path)) {
        return loadSession(input.path, input.name);
    }
    const fs::path store = home.path() / "import.wgdb";
    importInput(input, store, home.path(), progress);
    return loadSession(store, input.name, std::move(home));
}

} // namespace

bool RecordingSet::mayHoldMoreThan(std::size_t recordings, const std::vector<fs::path>& paths) {
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
        std::ranges::move(filesOf(path), std::back_inserter(files));
    }
    return files.size() > recordings || std::ranges::any_of(files, isArchive);
}

RecordingSet::RecordingSet(const std::vector<fs::path>& paths, const Progress& progress)
    : m_scratch(ImportCache::ofUser().newScratchFolder()), m_list(listInputs(paths, m_scratch.path(), progress)) {}

void RecordingSet::forEach(const Progress& progress, const Visitor& visit) {
    // Each import has buffers of its own, and a second thread.
    constexpr unsigned kMostThreads = 8;
    constexpr std::chrono::milliseconds kReportPeriod{50};
    std::atomic<std::size_t> next = 0;
    std::atomic<std::int64_t> done = 0;
    std::stop_source stop;
    const Progress cancellation = [&stop](Stage, double) {
        if (stop.stop_requested()) {
            throw Cancelled();
        }
    };
    std::vector<std::string> failures(size());
    const auto work = [&] {
        for (std::size_t number = next++; number < size() && !stop.stop_requested(); number = next++, ++done) {
            const ImportInput& input = m_list.inputs[number];
            try {
                visit(number, openForNow(input, {m_scratch.path() / "recording-", input.name}, cancellation),
                      cancellation);
            } catch (const Error& failure) {
                failures[number] = failure.what();
                if (!input.isFound) {
                    next = size();
                }
            }
        }
    };
    std::vector<std::future<void>> workers;
    try {
        for (unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads); count > 0; --count) {
            workers.push_back(std::async(std::launch::async, work));
        }
        for (std::future<void>& worker : workers) {
            while (worker.wait_for(kReportPeriod) != std::future_status::ready) {
                progress(Stage::Reading, shareOf(done, std::ssize(m_list.inputs)));
            }
            worker.get();
        }
    } catch (...) {
        stop.request_stop();
        throw;
    }
    for (std::size_t number = 0; number < size(); ++number) {
        if (!failures[number].empty() && !m_list.inputs[number].isFound) {
            throw Error("{}", failures[number]);
        }
        if (!failures[number].empty()) {
            m_list.diagnostics.push_back(warnOfUnreadFile(failures[number]));
        }
    }
}

SessionPtr RecordingSet::open(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress) {
    if (std::error_code ignored; fs::exists(name, ignored)) {
        return openSession(name, progress);
    }
    std::vector<fs::path> absolute;
    std::ranges::transform(paths, std::back_inserter(absolute),
                           [](const fs::path& path) { return fs::absolute(path); });
    const RecordingSet all(absolute, progress);
    const auto found = std::ranges::find(all.m_list.inputs, name, &ImportInput::name);
    if (found == all.m_list.inputs.end()) {
        throw Error("'{}' is no longer there.", name.string());
    }
    return openForNow(*found, ImportCache::ofUser().newScratchFolder(), progress);
}

} // namespace wg
