#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Adds the launches in Nsight Compute's CSV, as measurements. It has no times of day, and so gives no timeline.
void importNcuCsv(const std::filesystem::path& path, const std::string& displayName, SessionWriter& writer,
                  const Progress& progress);

} // namespace wg
