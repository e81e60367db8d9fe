#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Adds the processes in an SQLite export of Nsight Systems. Its tables of metadata hold the profiled program's
/// environment, and are never read.
void importNsys(const std::filesystem::path& path, const std::string& displayName, SessionWriter& writer,
                const Progress& progress);

} // namespace wg
