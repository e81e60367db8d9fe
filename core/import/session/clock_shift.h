#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wg {

/// New clocks for the processes of a session.
struct ClockShift {
    /// By process: what `Process::clockOffsetNs` becomes. Empty for no change.
    std::vector<std::int64_t> offsetsNs;
    /// Says what was done.
    std::string note;
};

/// The code of that note.
inline constexpr std::string_view kClocksNote = "clocks";

} // namespace wg
