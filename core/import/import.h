#pragma once

#include "core/import/input_list.h"
#include "core/import/session/clock_shift.h"
#include "core/storage/session.h"

#include <filesystem>
#include <vector>

namespace wg {

class ImportPreview;

/// Looks at a finished import, and says what its clocks should be.
using ClockFinder = std::function<ClockShift(const SessionPtr&)>;

/// Makes one session of any files, folders and archives that can be opened, all or nothing. The inputs are only read.
void importFiles(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output, bool force,
                 const Progress& progress, const ClockFinder& findClocks = {}, ImportPreview* preview = nullptr);

/// These two write `output` as they go, so it must be a file that no one else sees yet.
void importInput(const ImportInput& input, const std::filesystem::path& output,
                 const std::filesystem::path& scratchFolder, const Progress& progress);
void importShifted(const std::filesystem::path& session, const ClockShift& clocks, const std::filesystem::path& output,
                   const std::filesystem::path& scratchFolder, const Progress& progress);

} // namespace wg
