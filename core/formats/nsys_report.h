#pragma once

#include "core/model/progress.h"

#include <filesystem>

namespace wg {

/// Has the user's `nsys` export a closed `.nsys-rep` into `scratchFolder`, and returns the SQLite file. Throws `Error`
/// with the command to run elsewhere if there is no `nsys`, or if it fails.
std::filesystem::path exportNsysReport(const std::filesystem::path& report, const std::filesystem::path& scratchFolder,
                                       const Progress& progress);

} // namespace wg
