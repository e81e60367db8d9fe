#pragma once

#include <string>
#include <vector>

namespace wg::cli {

inline constexpr int kExitCheckFailed = 1;
inline constexpr int kExitBadInput = 2;

/// Runs the command that `words` begin with, and gives the exit status.
int runCommandLine(std::vector<std::string> words);

} // namespace wg::cli
