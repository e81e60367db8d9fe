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

/// Asks every collector to take what CUPTI still holds. True once all have.
bool requestFlush(const std::filesystem::path& spoolFolder);

} // namespace wg
