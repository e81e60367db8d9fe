#pragma once

#include "core/analysis/collectives/job.h"
#include "core/import/open.h"

// A session of several ranks is opened with their clocks aligned, so that every view of it has the same times.
namespace wg::collectives {

/// `openTogether`, with the clocks as asked for.
SessionPtr openWithClocks(const std::vector<std::filesystem::path>& paths, Clocks clocks, const Progress& progress,
                          ImportPreview* preview = nullptr);
/// `importFiles`, likewise. The session keeps those clocks when it is opened again.
void importWithClocks(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output, bool force,
                      Clocks clocks, const Progress& progress);

/// The job of a session, in that session's time.
Job jobOf(SessionReader& reader, const Progress& progress);

} // namespace wg::collectives
