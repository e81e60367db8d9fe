#pragma once

#include "core/base/files.h"
#include "core/base/installation.h"
#include "core/base/text.h"

namespace wg {

/// Empty if it cannot be read. The path may be anybody's, so only the start of a regular file is.
inline std::string sourceTextOf(const std::filesystem::path& builtFrom) try {
    constexpr std::uintmax_t kMostBytes = 8U << 20U;
    const std::filesystem::path path = installation::sourceFile(builtFrom);
    return validUtf8(readHead(path, std::min(std::filesystem::file_size(path), kMostBytes)));
} catch (const std::runtime_error&) {
    return {};
}

} // namespace wg
