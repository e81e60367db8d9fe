#pragma once

#include "core/timeline/lane_raster.h"
#include "ui/document/document.h"

#include <QCache>

namespace wg {

inline std::size_t qHash(const TileKey& key, std::size_t seed) {
    return qHashMulti(seed, key.lane.key(), key.level, key.index);
}

} // namespace wg

namespace wg::ui {

/// The tiles at hand, bounded in size. What is missing is fetched off the GUI thread, so painting never waits.
class TileCache : public QObject {
    Q_OBJECT

public:
    explicit TileCache(Document& document);

    /// Fills `raster` with one lane. Until a tile arrives, a coarser or finer one stands in for it. The raster is
    /// valid until control returns to the event loop.
    void rasterise(LaneId lane, const Viewport& viewport, LaneRaster& raster);
    /// Asks for what was missed since the last call.
    void fetchMissing();

Q_SIGNALS:
    void arrived();

private:
    /// Returns whether anything was found.
    bool addFiner(const TileKey& key, int levels, LaneRaster& raster) const;
    bool addCoarser(const TileKey& key, LaneRaster& raster) const;

    Document& m_document;
    const IndexTop& m_index;
    QCache<TileKey, Tile> m_tiles;
    std::vector<TileKey> m_missing;
    bool m_isFetching = false;
    bool m_hasFailed = false;
    ReaderQueue m_reader;
};

} // namespace wg::ui
