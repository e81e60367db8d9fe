#pragma once

#include "core/storage/index/lane_cursor.h"
#include "core/storage/index/tile.h"

#include <functional>

namespace wg {

/// Stores the tiles of these lanes that more than `maxBars` touch, at every level, in one pass over their bars and on
/// two threads. Each lane comes with its number of bars. `onShare` is called on the caller's thread.
void storeCrowdedTiles(const Database& database, std::vector<std::pair<LaneId, std::int64_t>> lanes,
                       std::size_t nameCount, std::size_t maxBars, const std::function<void(double)>& onShare);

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
