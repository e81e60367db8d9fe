#pragma once

#include "core/session/session_writer.h"

namespace wg {

/// Adds everything recorded in another session, finished or not. Its index is not read, so this also repairs one.
void importSession(const std::filesystem::path& path, SessionWriter& writer, const Progress& progress);

} // namespace wg
