#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Adds a PyTorch trace, in any of its spellings, or any other Chrome trace; plain or gzip.
void importChromeTrace(const std::filesystem::path& path, const std::filesystem::path& scratchFolder,
                       SessionWriter& writer, const Progress& progress);

} // namespace wg
