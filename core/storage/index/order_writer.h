#pragma once

#include "core/storage/index/index_tuning.h"
#include "core/storage/index/order_format.h"

namespace wg {

/// Stores events, given in time order, as pages, and the tree above them.
class OrderWriter {
public:
    OrderWriter(const Database& database, std::size_t nameCount, const IndexTuning& tuning);

    void add(const IndexEntry& entry);
    void finish();

private:
    struct Level {
        /// Has no events between one node and the next.
        OrderNode node;
        NameTally tally;
    };

    void close(std::size_t level);

    Statement m_insertPage;
    Statement m_insertNode;
    std::size_t m_nameCount;
    IndexTuning m_tuning;
    ByteWriter m_page;
    EntryCodec m_codec;
    std::vector<Level> m_levels;
};

} // namespace wg
