#pragma once

#include "core/storage/index/bar.h"

#include <array>

namespace wg {

inline constexpr int kTileShift = 8;
inline constexpr int kTileBuckets = 1 << kTileShift;
/// One tile of this level covers all of session time.
inline constexpr int kTopLevel = 62 - kTileShift;

/// A stretch of one lane, cut into 256 buckets of 2^level ns. The grid is fixed, so panning never changes a bucket.
struct TileKey {
    LaneId lane;
    int level = 0;
    std::int64_t index = 0;

    [[nodiscard]] std::int64_t bucketNs() const { return std::int64_t{1} << level; }
    [[nodiscard]] TimeSpan span() const { return {index << (level + kTileShift), (index + 1) << (level + kTileShift)}; }
    [[nodiscard]] TimeSpan bucketSpan(int slot) const {
        const std::int64_t startNs = span().startNs + slot * bucketNs();
        return {startNs, startNs + bucketNs()};
    }
    /// Wide bars are drawn one by one; the others are summed into buckets.
    [[nodiscard]] bool isWide(const Bar& bar) const { return bar.span.durationNs() >= 2 * bucketNs(); }
    [[nodiscard]] TileKey parent() const { return {lane, level + 1, index / 2}; }
    [[nodiscard]] TileKey child(int half) const { return {lane, level - 1, index * 2 + half}; }
    bool operator==(const TileKey&) const = default;
};

/// The exact sum of the narrow bars that touch one bucket.
struct Bucket {
    int slot = 0;
    /// Bars that start in it.
    std::uint32_t starts = 0;
    /// Clipped to the bucket.
    std::int64_t busyNs = 0;
    /// Of equals, the earliest. For a counter, the highest.
    Bar longest;

    bool operator==(const Bucket&) const = default;
};

/// All that is needed to draw and hit-test a tile. Its size is bounded however many events lie beneath it.
struct Tile {
    std::vector<Bar> wideBars;
    /// Only those that something touches.
    std::vector<Bucket> buckets;

    bool operator==(const Tile&) const = default;
};

ByteWriter encodeTile(const Tile& tile);
Tile decodeTile(Bytes bytes, std::size_t nameCount);

/// Makes a tile either from the bars that touch it, in time order, or from its two halves, left then right.
class TileAccumulator {
public:
    explicit TileAccumulator(const TileKey& key) : m_key(key), m_span(key.span()) {}

    void addBar(const Bar& bar);
    void addHalf(int half, const Tile& child);
    Tile finish();

private:
    void merge(const Bucket& part);

    TileKey m_key;
    TimeSpan m_span;
    std::vector<Bar> m_wideBars;
    std::array<std::optional<Bucket>, kTileBuckets> m_buckets;
};

} // namespace wg
