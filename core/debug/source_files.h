#pragma once

#include "core/model/text.h"
#include "core/store/files.h"

namespace wg {

/// Empty if it cannot be read. The path may be anybody's, so only the start of a regular file is.
inline std::string sourceTextOf(const std::filesystem::path& path) try {
    constexpr std::uintmax_t kMostBytes = 8U << 20U;
    return validUtf8(readHead(path, std::min(std::filesystem::file_size(path), kMostBytes)));
} catch (const std::runtime_error&) {
    return {};
}

} // namespace wg
