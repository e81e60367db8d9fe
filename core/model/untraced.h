#pragma once

#include "core/model/event.h"

#include <string_view>

namespace wg {

// The names of the overhead events that mark a stretch in which a process's GPU work was not recorded. As events they
// survive a merge, a cut and an export.
inline constexpr std::string_view kPausedName = "Recording paused";
inline constexpr std::string_view kUntracedName = "GPU work not recorded";

/// Nothing is known of what the process's GPUs did in it, so they do not count as idle.
struct UntracedSpan {
    ProcessId process{};
    TimeSpan span;
    NameId name{};
};

} // namespace wg
