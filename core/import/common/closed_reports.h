#pragma once

#include "core/base/progress.h"

#include <filesystem>

// NVIDIA's report formats are closed, so the user's own tools turn them into files that can be read.
namespace wg {

/// A .nsys-rep or .qdrep, as SQLite.
std::filesystem::path exportNsysReport(const std::filesystem::path& report, const std::filesystem::path& scratchFolder,
                                       const Progress& progress);

/// A .ncu-rep, as CSV.
std::filesystem::path exportNcuReport(const std::filesystem::path& report, const std::filesystem::path& scratchFolder,
                                      const Progress& progress);

} // namespace wg
