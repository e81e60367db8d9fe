#pragma once

#include "core/storage/index/tile.h"
#include "core/timeline/viewport.h"

namespace wg {

/// One pixel column of a lane.
struct PixelColumn {
    /// The bar that covers it, or the longest of the narrow ones; null if it is empty.
    const Bar* bar = nullptr;
    /// How many narrow bars start here; 0 inside a wide one.
    std::uint32_t starts = 0;
    /// The busy share, from 0 to 1.
    float fill = 0;
};

/// A bar that is wide enough to draw on its own, clipped to the view.
struct WideBar {
    const Bar* bar = nullptr;
    int leftPx = 0;
    int rightPx = 0;
};

/// Turns the tiles of one lane into pixel columns. Painting and hit testing both read it, so what is drawn is what is
/// clicked. It points into the tiles that it is given.
class LaneRaster {
public:
    void reset(const Viewport& viewport);
    /// Draws the part of a tile inside `clip`. Add tiles from left to right.
    void add(const TileKey& key, const Tile& tile, TimeSpan clip);

    [[nodiscard]] std::span<const PixelColumn> columns() const { return m_columns; }
    [[nodiscard]] std::span<const WideBar> wideBars() const { return m_wideBars; }
    /// The column at `px`, or the nearest within `slackPx` that is not empty.
    [[nodiscard]] std::optional<PixelColumn> hit(int px, int slackPx) const;

private:
    /// At least one column.
    [[nodiscard]] std::pair<int, int> columnsOf(TimeSpan span) const;
    void addWideBar(const Bar& bar, TimeSpan clip);
    void addBucket(const Bucket& bucket, TimeSpan span, float fill);

    Viewport m_viewport{0, 1};
    std::vector<PixelColumn> m_columns;
    std::vector<WideBar> m_wideBars;
};

/// The indexes of the first and the last tile of a level that `span` touches.
constexpr std::pair<std::int64_t, std::int64_t> tilesOf(TimeSpan span, int level) {
    return {span.startNs >> (level + kTileShift), std::min(span.endNs, kMaxSessionNs - 1) >> (level + kTileShift)};
}

} // namespace wg
