#pragma once

#include "core/import/common/file_format.h"

namespace wg {

/// Goes by content, never by name. For anything else it throws an `Error` that says what the file is and what to do.
const FileFormat& detectFormat(const std::filesystem::path& path);

} // namespace wg
