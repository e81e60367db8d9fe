#pragma once

#include "core/session/session_writer.h"

#include <memory>

namespace wg {

/// While a session is recorded, its spools lie beside it, in a folder of its name, this mark and a random ending.
inline constexpr const char* kSpoolFolderMark = ".spool-";

/// The newest such folder of a session that was never finished. It holds all that the session does, and what followed.
std::optional<std::filesystem::path> leftoverSpoolsOf(const std::filesystem::path& session);

/// What the collectors said about their own start-up, over all processes.
struct CollectorState {
    bool wasCudaStarted = false;
    bool wasCaptureOpened = false;
    /// A diagnostic already says why CUDA was not traced.
    bool hasFailed = false;
};

std::vector<std::filesystem::path> listSpools(const std::filesystem::path& folder);

class SpooledProcess;

/// Follows a folder of spools, one for each process, into a session.
class SpoolImporter {
public:
    SpoolImporter(std::filesystem::path folder, SessionWriter& writer);
    ~SpoolImporter();

    /// Adds whatever is new.
    void poll(const Progress& progress);
    /// The ranges that are open by now.
    [[nodiscard]] std::vector<Event> openRanges() const;
    /// After the last poll: closes open ranges and reports what was lost. It may mark the session incomplete.
    CollectorState finish();

private:
    void markPauses();

    std::filesystem::path m_folder;
    SessionWriter& m_writer;
    CollectorState m_state;
    std::map<std::filesystem::path, std::unique_ptr<SpooledProcess>> m_processes;
};

} // namespace wg
