#include "ui/timeline/tile_cache.h"
#include "core/base/error.h"

#include <chrono>

namespace wg::ui {
namespace {

/// Several screens of the thinnest lanes at 4K.
constexpr qsizetype kCacheBytes = qsizetype{160} << 20U;
constexpr int kFinerLevelsTried = 2;
constexpr int kCoarserLevelsTried = 12;
/// A longer fetch would go on with tiles that the user has already left behind.
constexpr std::chrono::milliseconds kLongestFetch{25};

qsizetype bytesOf(const Tile& tile) {
    constexpr std::size_t kEntryBytes = 160;
    const std::size_t bytes =
        kEntryBytes + tile.wideBars.capacity() * sizeof(Bar) + tile.buckets.capacity() * sizeof(Bucket);
    return static_cast<qsizetype>(bytes);
}

struct Fetched {
    std::vector<std::pair<TileKey, Tile>> tiles;
    QString failure;
};

} // namespace

TileCache::TileCache(Document& document)
    : m_document(document), m_index(document.session().index), m_tiles(kCacheBytes), m_reader(document.makeReader()) {}

bool TileCache::addFiner(const TileKey& key, int levels, LaneRaster& raster) const {
    bool isFound = false;
    for (int half = 0; half < 2 && levels > 0 && key.level > 0; ++half) {
        const TileKey child = key.child(half);
        if (const Tile* tile = m_tiles.object(child)) {
            raster.add(child, *tile, child.span());
            isFound = true;
        } else if (addFiner(child, levels - 1, raster)) {
            isFound = true;
        }
    }
    return isFound;
}

bool TileCache::addCoarser(const TileKey& key, LaneRaster& raster) const {
    for (TileKey above = key; above.level < std::min(key.level + kCoarserLevelsTried, kTopLevel);) {
        above = above.parent();
        if (const Tile* tile = m_tiles.object(above)) {
            raster.add(above, *tile, key.span());
            return true;
        }
    }
    return false;
}

void TileCache::rasterise(LaneId lane, const Viewport& viewport, LaneRaster& raster) {
    raster.reset(viewport);
    const TimeSpan view = viewport.span();
    const TimeSpan row = m_index.row(lane.row).span;
    const auto tiles =
        tilesOf({std::max(view.startNs, row.startNs), std::min(view.endNs, row.endNs)}, viewport.level());
    for (TileKey key{lane, viewport.level(), tiles.first}; key.index <= tiles.second; ++key.index) {
        if (const Tile* tile = m_tiles.object(key)) {
            raster.add(key, *tile, key.span());
            continue;
        }
        m_missing.push_back(key);
        if (!addCoarser(key, raster)) {
            addFiner(key, kFinerLevelsTried, raster);
        }
    }
}

void TileCache::fetchMissing() {
    std::vector<TileKey> keys = std::exchange(m_missing, {});
    if (keys.empty() || std::exchange(m_isFetching, true)) {
        return;
    }
    m_reader.post(
        [keys = std::move(keys)](SessionReader& reader) {
            const auto deadline = std::chrono::steady_clock::now() + kLongestFetch;
            Fetched fetched;
            for (auto key = keys.begin(); key != keys.end() && std::chrono::steady_clock::now() < deadline; ++key) {
                // A damaged tile stays blank, and must not keep the others away.
                Tile& tile = fetched.tiles.emplace_back(*key, Tile()).second;
                try {
                    tile = reader.tile(*key);
                } catch (const Error& error) {
                    fetched.failure = QString::fromUtf8(error.what());
                }
            }
            return fetched;
        },
        [this](Fetched&& fetched) {
            if (!fetched.failure.isEmpty() && !std::exchange(m_hasFailed, true)) {
                Q_EMIT m_document.failed(fetched.failure);
            }
            for (auto& [key, tile] : fetched.tiles) {
                const qsizetype cost = bytesOf(tile);
                m_tiles.insert(key, new Tile(std::move(tile)), cost);
            }
            m_isFetching = false;
            Q_EMIT arrived();
        });
}

} // namespace wg::ui
