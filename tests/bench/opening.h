#pragma once

#include <filesystem>

namespace wg::bench {

/// Opens a file in the real window, and prints when each step was first painted, counted from before Qt starts.
void timeOpening(const std::filesystem::path& file);

} // namespace wg::bench
