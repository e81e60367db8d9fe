#pragma once

#include "core/model/entities.h"

#include <filesystem>

// The launcher's side of collector/spool/control.h.
namespace wg {

/// Call it just before the program starts: its delay counts from now.
void writeSpoolControl(const std::filesystem::path& spoolFolder, const RunSettings& run);
/// False if that is one pause too many, and recording goes on.
bool setSpoolsPaused(const std::filesystem::path& spoolFolder, bool isPaused);
/// Those that ended, counted from the Unix epoch.
std::vector<TimeSpan> readPauses(const std::filesystem::path& spoolFolder);

/// Says whether the present is kept, by the schedule, the pauses, and the windows that any process has opened.
class CaptureGate {
public:
    CaptureGate(std::filesystem::path spoolFolder, const RunSettings& run)
        : m_folder(std::move(spoolFolder)), m_hasWindows(!run.captureRange.empty() || !run.profileFromStart) {}

    [[nodiscard]] bool isOpen() const;

private:
    std::filesystem::path m_folder;
    bool m_hasWindows;
};

/// Asks every collector to take what CUPTI still holds. True once all have.
bool requestFlush(const std::filesystem::path& spoolFolder);

} // namespace wg
