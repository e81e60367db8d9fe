#include "core/storage/index/projection_store.h"

namespace wg {

ProjectionWriter::ProjectionWriter(const Database& database, std::int64_t blockProjections)
    : m_insert(database, "INSERT INTO wg_index_projections VALUES (?, ?, ?)"), m_blockProjections(blockProjections) {}

void ProjectionWriter::add(const IndexEntry& range, const Projection& work) {
    m_codec.write(m_block, {work.span, range.id, {}, static_cast<std::uint32_t>(work.track)});
    m_block.put(zigzag(work.gpuNs - work.span.durationNs()));
    m_block.put(static_cast<std::uint64_t>(work.kernels));
    extend(m_starts, {range.span.startNs, range.span.startNs});
    if (++m_count % m_blockProjections == 0) {
        flush();
    }
}

void ProjectionWriter::flush() {
    if (const std::optional<TimeSpan> starts = std::exchange(m_starts, {})) {
        m_insert.run(starts->startNs, starts->endNs, m_block.bytes());
        m_block.clear();
        m_codec = {};
    }
}

std::vector<Projection> readProjections(const Database& database, const Catalog& catalog, const StoredEvent& range) {
    std::vector<Projection> found;
    if (!ownsWork(range.kind)) {
        return found;
    }
    Statement blocks =
        database.prepare("SELECT content FROM wg_index_projections WHERE last_ns >= ?1 AND first_ns <= ?1");
    for (blocks.with(range.span.startNs); blocks.step();) {
        BarCodec codec;
        for (VarintReader in(blocks.blob(0)); !in.atEnd();) {
            const Bar bar = codec.read(in, 1);
            const auto gpuNs = static_cast<std::int64_t>(static_cast<std::uint64_t>(unzigzag(in.next())) +
                                                         static_cast<std::uint64_t>(bar.span.durationNs()));
            const auto kernels = static_cast<std::int64_t>(in.nextBelow(kMaxSessionNs));
            if (bar.tag >= catalog.tracks.size() || gpuNs < 0) {
                throwDamagedIndex();
            }
            if (bar.event == range.id) {
                found.push_back({static_cast<TrackId>(bar.tag), bar.span, gpuNs, kernels});
            }
        }
    }
    std::ranges::sort(found, {}, &Projection::track);
    return found;
}

} // namespace wg
