#pragma once

#include "core/analysis/collectives/job.h"
#include "core/base/progress.h"

#include <filesystem>

namespace wg::collectives {

/// More recordings than this are not merged to see who waits for whom.
inline constexpr std::size_t kMostMergedRecordings = 16;

/// The job of many recordings, from a digest of each. Those are made in parallel, and cached. Empty if there are few,
/// or none of them communicates.
std::optional<Job> openLargeJob(const std::vector<std::filesystem::path>& paths, Clocks clocks,
                                const Progress& progress);

} // namespace wg::collectives
