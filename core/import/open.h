#pragma once

#include "core/import/session/clock_shift.h"
#include "core/storage/session.h"

namespace wg {

class ImportPreview;

/// Throws `Error` for a file that is plainly no recording. It is quick, so it does not look into folders or archives.
void checkCanBeOpened(const std::filesystem::path& path);

/// Opens a session, or any file, folder or archive that can be imported. That is only read, and its import is cached.
/// `preview` is filled only if there is an import.
SessionPtr openSession(const std::filesystem::path& path, const Progress& progress, ImportPreview* preview = nullptr);

/// Opens several as one session.
SessionPtr openTogether(const std::vector<std::filesystem::path>& paths, const Progress& progress,
                        ImportPreview* preview = nullptr);

/// A copy of a session with other clocks. That is cached too.
SessionPtr openShifted(const Session& session, const ClockShift& clocks, const Progress& progress);

/// Whether it is a session that needs no import.
bool opensAsItIs(const std::filesystem::path& path);
/// False for what may change with no sign of it.
bool canBeCached(const std::vector<std::filesystem::path>& paths);
/// What stands for them all as one session's `sourcePath`.
std::filesystem::path nameOfAll(const std::vector<std::filesystem::path>& paths);

} // namespace wg
