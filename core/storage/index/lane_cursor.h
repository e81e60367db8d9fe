#pragma once

#include "core/storage/index/bar.h"

#include <mutex>

namespace wg {

/// Reads the bars of a lane in time order.
class LaneCursor {
public:
    /// `connectionMutex` is for a database that another thread uses too. Only `next` takes it.
    LaneCursor(const Database& database, std::size_t nameCount, std::mutex* connectionMutex = nullptr)
        : m_blocks(database, "SELECT bars FROM wg_index_blocks WHERE lane = ? AND end_ns >= ? ORDER BY end_ns, id"),
          m_previousEnd(database, "SELECT max(end_ns) FROM wg_index_blocks WHERE lane = ? AND end_ns < ?"),
          m_nameCount(nameCount), m_connectionMutex(connectionMutex) {}

    /// Moves to the first bar that ends at or after `ns`.
    void seek(LaneId lane, std::int64_t ns) {
        m_blocks.with(lane.key(), ns);
        m_reader = VarintReader({});
        m_fromNs = ns;
        m_hasBlocks = true;
    }

    /// Moves to some bar that ends before `ns`, at most a block away, or to the lane's first if there is none.
    void seekBefore(LaneId lane, std::int64_t ns) {
        m_previousEnd.with(lane.key(), ns).step();
        const std::int64_t fromNs = m_previousEnd.integer(0);
        m_previousEnd.reset();
        seek(lane, fromNs);
    }

    /// Null at the end of the lane. The bar lasts until the next call.
    const Bar* next() {
        while (m_hasBlocks) {
            if (m_reader.atEnd()) {
                const auto lock = m_connectionMutex != nullptr ? std::unique_lock(*m_connectionMutex)
                                                               : std::unique_lock<std::mutex>();
                m_hasBlocks = m_blocks.step();
                m_reader = VarintReader(m_hasBlocks ? m_blocks.blob(0) : Bytes());
                m_codec = {};
            } else if (const Bar& bar = m_codec.read(m_reader, m_nameCount); bar.span.endNs >= m_fromNs) {
                return &bar;
            }
        }
        return nullptr;
    }

    /// Lets go of the database's read lock.
    void close() {
        m_blocks.reset();
        m_hasBlocks = false;
    }

private:
    Statement m_blocks;
    Statement m_previousEnd;
    std::size_t m_nameCount;
    std::mutex* m_connectionMutex;
    VarintReader m_reader{{}};
    BarCodec m_codec;
    std::int64_t m_fromNs = 0;
    bool m_hasBlocks = false;
};

} // namespace wg
