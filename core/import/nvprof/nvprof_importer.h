#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Adds the process in an nvprof SQLite file. `fallbackCommand` names it if the file does not.
void importNvprof(const std::filesystem::path& path, const std::string& displayName, SessionWriter& writer,
                  const Progress& progress, const std::string& fallbackCommand = {});

} // namespace wg
