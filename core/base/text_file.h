#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace wg {

/// Writes a file all or nothing, as gzip if its name ends in ".gz".
void writeTextFile(const std::filesystem::path& output, bool force, const std::function<void(std::ostream&)>& write);

} // namespace wg
