#pragma once

#include <cstddef>
#include <cstdint>

namespace wg {

/// Tests shrink these, to reach the paths of large sessions with a few hundred events.
struct IndexTuning {
    /// How many events are sorted in memory at a time.
    std::size_t sortRunEntries = std::size_t{1} << 20U;
    /// A tile is stored if more bars than this touch it. Any other is made from its bars when it is asked for, so no
    /// tile costs more than reading this many.
    std::size_t maxBarsOfUnstoredTile = 4096;
    std::int64_t pageEvents = 2048;
    /// A node keeps totals by name only if it has this many events a name; otherwise its events are as quick to read.
    std::int64_t leastEventsPerTotal = 4;
};

} // namespace wg
