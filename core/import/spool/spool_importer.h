#pragma once

#include "core/import/spool/process_matcher.h"

#include <memory>

namespace wg {

/// What the collectors said about their own start-up, over all processes.
struct CollectorState {
    bool wasCudaStarted = false;
    bool wasCaptureOpened = false;
    bool wasTorchImported = false;
    /// Whether any process called an MPI that can be recorded, or one that cannot, and whether any call was kept.
    bool wasMpiCalled = false;
    bool wasMpiUnknown = false;
    bool wasMpiKept = false;
    /// Why GPU work is missing, as a code and a message, and the pids of the processes in which that was so.
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> failures;
};

bool isSpool(const std::filesystem::path& file);
std::vector<std::filesystem::path> listSpools(const std::filesystem::path& folder);

class SpooledProcess;
class SpooledSamples;

/// Follows a folder of spools, one for each process and one of samples, into a session.
class SpoolImporter {
public:
    SpoolImporter(std::filesystem::path folder, SessionWriter& writer);
    ~SpoolImporter();

    /// Adds whatever is new.
    void poll(const Progress& progress);
    /// The ranges that are open by now.
    [[nodiscard]] std::vector<Event> openRanges() const;
    [[nodiscard]] std::int64_t sampleCount() const;
    /// After the last poll: closes open ranges and reports what was lost. It may mark the session incomplete.
    CollectorState finish();

private:
    void findNewSpools();
    void markPauses();
    void reportUnreadSpools();
    void reportLoss(std::string code, const std::string& message, std::vector<std::string> pids);

    std::filesystem::path m_folder;
    SessionWriter& m_writer;
    CollectorState m_state;
    ProcessMatcher m_matcher{m_writer};
    std::set<std::filesystem::path> m_found;
    std::map<std::filesystem::path, std::unique_ptr<SpooledProcess>> m_processes;
    std::unique_ptr<SpooledSamples> m_samples;
};

} // namespace wg
