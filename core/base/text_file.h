#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>

namespace wg {

enum class Packing : std::uint8_t { ByName, Never };

/// Writes a file all or nothing, as gzip if its name ends in ".gz". A second thread does the packing and the writing.
void writeTextFile(const std::filesystem::path& output, bool force, const std::function<void(std::ostream&)>& write,
                   Packing packing = Packing::ByName);

} // namespace wg
