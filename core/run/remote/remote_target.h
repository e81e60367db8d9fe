#pragma once

#include "core/run/doctor/checks.h"
#include "core/run/launch/target.h"

namespace wg::remote {

/// Starts `run` on its host, or with a `fetchedRun`, takes over that. Throws `Error`. Without a `consoleFile`, the
/// program's output becomes ours.
std::unique_ptr<Target> startTarget(const RunSettings& run, const std::string& fetchedRun,
                                    const std::filesystem::path& spoolFolder, const std::filesystem::path& consoleFile,
                                    const Progress& progress);

/// The doctor's checks of `run.host`, or of this machine if that is empty.
std::vector<Check> checkTarget(const RunSettings& run, bool usesTerminal, const Progress& progress);

} // namespace wg::remote
