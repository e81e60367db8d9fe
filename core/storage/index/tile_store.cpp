#include "core/storage/index/tile_store.h"

#include "core/base/error.h"
#include "core/base/progress.h"

#include <atomic>
#include <deque>
#include <future>

namespace wg {
namespace {

class PyramidBuilder {
public:
    PyramidBuilder(const Database& database, std::mutex& connectionMutex, std::size_t nameCount, std::size_t maxBars,
                   std::function<void(std::int64_t)> onBars)
        : m_connectionMutex(connectionMutex), m_insert(database, "INSERT INTO wg_index_tiles VALUES (?, ?, ?, ?)"),
          m_cursor(database, nameCount, &connectionMutex), m_maxBars(maxBars), m_onBars(std::move(onBars)) {}

    void build(LaneId lane) {
        m_ahead.clear();
        {
            const std::lock_guard lock(m_connectionMutex);
            m_cursor.seek(lane, 0);
        }
        tileOf({lane, kTopLevel, 0});
    }

private:
    /// Tiles are visited from left to right, so `m_ahead` always begins with the first bar that can touch `key`.
    Tile tileOf(const TileKey& key) {
        const bool isCrowded = hasBar(m_maxBars) && m_ahead[m_maxBars].span.startNs < key.span().endNs;
        Tile tile = isCrowded && key.level > 0 ? fromHalves(key) : fromBars(key);
        if (isCrowded) {
            const auto encoded = encodeTile(tile);
            const std::lock_guard lock(m_connectionMutex);
            m_insert.run(key.lane.key(), key.level, key.index, encoded.bytes());
        }
        return tile;
    }

    Tile fromHalves(const TileKey& key) {
        const Tile left = tileOf(key.child(0));
        const Tile right = tileOf(key.child(1));
        TileAccumulator sum(key);
        sum.addHalf(0, left);
        sum.addHalf(1, right);
        return sum.finish();
    }

    Tile fromBars(const TileKey& key) {
        TileAccumulator sum(key);
        const std::int64_t endNs = key.span().endNs;
        std::int64_t finished = 0;
        for (; hasBar(0) && m_ahead.front().span.startNs < endNs; m_ahead.pop_front(), ++finished) {
            sum.addBar(m_ahead.front());
            if (m_ahead.front().span.endNs > endNs) {
                break;
            }
        }
        m_onBars(finished);
        return sum.finish();
    }

    bool hasBar(std::size_t position) {
        while (m_ahead.size() <= position) {
            const Bar* bar = m_cursor.next();
            if (bar == nullptr) {
                return false;
            }
            m_ahead.push_back(*bar);
        }
        return true;
    }

    std::mutex& m_connectionMutex;
    Statement m_insert;
    LaneCursor m_cursor;
    std::size_t m_maxBars;
    std::function<void(std::int64_t)> m_onBars;
    std::deque<Bar> m_ahead;
};

} // namespace

void storeCrowdedTiles(const Database& database, std::vector<std::pair<LaneId, std::int64_t>> lanes,
                       std::size_t nameCount, std::size_t maxBars, const std::function<void(double)>& onShare) {
    // The largest first, so that both threads end together.
    std::ranges::sort(lanes, std::greater(), [](const auto& lane) { return lane.second; });
    std::int64_t allBars = 0;
    for (const auto& lane : lanes) {
        allBars += lane.second;
    }
    std::mutex connectionMutex;
    std::atomic<std::size_t> nextLane = 0;
    std::atomic<std::int64_t> doneBars = 0;
    std::atomic<bool> isAbandoned = false;
    PyramidBuilder own(database, connectionMutex, nameCount, maxBars,
                       [&](std::int64_t bars) { onShare(shareOf(doneBars += bars, allBars)); });
    PyramidBuilder helper(database, connectionMutex, nameCount, maxBars, [&](std::int64_t bars) {
        doneBars += bars;
        if (isAbandoned) {
            throw Cancelled();
        }
    });
    const auto work = [&](PyramidBuilder* builder) {
        for (std::size_t lane = nextLane++; lane < lanes.size(); lane = nextLane++) {
            builder->build(lanes[lane].first);
        }
    };
    std::future<void> helping = std::async(std::launch::async, work, &helper);
    try {
        work(&own);
    } catch (...) {
        isAbandoned = true;
        throw;
    }
    helping.get();
}

TileReader::TileReader(const Database& database, std::size_t nameCount)
    : m_selectTile(database, "SELECT content FROM wg_index_tiles WHERE lane = ? AND level = ? AND tile = ?"),
      m_cursor(database, nameCount), m_nameCount(nameCount) {}

Tile TileReader::tile(const TileKey& key) {
    if (m_selectTile.with(key.lane.key(), key.level, key.index).step()) {
        Tile tile = decodeTile(m_selectTile.blob(0), m_nameCount);
        m_selectTile.reset();
        return tile;
    }
    TileAccumulator sum(key);
    const TimeSpan span = key.span();
    m_cursor.seek(key.lane, span.startNs);
    for (const Bar* bar = m_cursor.next(); bar != nullptr && bar->span.startNs < span.endNs; bar = m_cursor.next()) {
        if (bar->span.touches(span)) {
            sum.addBar(*bar);
        }
    }
    m_cursor.close();
    return sum.finish();
}

} // namespace wg
