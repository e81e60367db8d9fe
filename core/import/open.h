#pragma once

#include "core/storage/session.h"

namespace wg {

/// Opens a session, or any file that can be imported. Such a file is only read, and its import is cached.
SessionPtr openSession(const std::filesystem::path& path, const Progress& progress);

/// Merges several files into a session that lasts only while it is open.
SessionPtr openTogether(const std::vector<std::filesystem::path>& paths, const Progress& progress);

} // namespace wg
