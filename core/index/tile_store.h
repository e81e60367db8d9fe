#pragma once

#include "core/index/lane_cursor.h"
#include "core/index/tile.h"

#include <functional>

namespace wg {

/// Stores the tiles of a lane that more than `maxBars` touch, at every level, in one pass over its bars. `onBars`
/// reports how many were read.
void storeCrowdedTiles(const Database& database, LaneId lane, std::size_t nameCount, std::size_t maxBars,
                       const std::function<void(std::int64_t)>& onBars);

class TileReader {
public:
    TileReader(const Database& database, std::size_t nameCount);
    Tile tile(const TileKey& key);

private:
    Statement m_selectTile;
    LaneCursor m_cursor;
    std::size_t m_nameCount;
};

} // namespace wg
