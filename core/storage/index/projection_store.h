#pragma once

#include "core/storage/index/range_projector.h"

namespace wg {

/// Stores projections in blocks, each with the times between which its ranges start. A PyTorch trace has one for every
/// third event, and a row each would cost more than the rest of the index.
class ProjectionWriter {
public:
    ProjectionWriter(const Database& database, std::int64_t blockProjections);

    void add(const IndexEntry& range, const Projection& work);
    /// Call it at the end too.
    void flush();

private:
    Statement m_insert;
    std::int64_t m_blockProjections;
    ByteWriter m_block;
    BarCodec m_codec;
    std::int64_t m_count = 0;
    std::optional<TimeSpan> m_starts;
};

/// What a range or an operator launched, on each device.
std::vector<Projection> readProjections(const Database& database, const Catalog& catalog, const StoredEvent& range);

} // namespace wg
