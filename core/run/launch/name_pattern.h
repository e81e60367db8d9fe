#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wg {

/// Fills in a file name as nvprof does: %p is the pid, %h the host, %q{VAR} a variable and %% a percent sign.
/// Throws `Error` for anything else after a %, and for a variable that is not set.
std::string expandNamePattern(std::string_view pattern, std::int64_t pid);

/// Whether it holds %p, %h or %q{VAR}.
bool isNamePattern(std::string_view name);

/// If it is made from a variable that is a rank, that one labels the processes started from now on, whatever other
/// ranks they inherit.
void preferRankOfNamePattern(std::string_view pattern);

} // namespace wg
