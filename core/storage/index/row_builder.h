#pragma once

#include "core/storage/index/index_entry.h"
#include "core/storage/index/index_top.h"
#include "core/storage/index/lane_packer.h"

#include <array>
#include <unordered_map>

namespace wg {

/// Sends events, in time order, to the rows that show them, and stores each lane as blocks of encoded bars.
class RowBuilder {
public:
    RowBuilder(const Database& database, const Catalog& catalog);

    void add(const IndexEntry& entry);
    /// A range with the span and a track of its GPU work. These come in a time order of their own.
    void addProjection(const IndexEntry& entry);
    std::vector<Row> finish(std::int64_t wallNs);
    /// After `finish`: the lanes that hold more than `bars`, with their sizes.
    [[nodiscard]] std::vector<std::pair<LaneId, std::int64_t>> lanesLargerThan(std::int64_t bars) const;

private:
    struct Lane {
        ByteWriter block;
        BarCodec codec;
        std::int64_t bars = 0;
        std::int64_t endNs = 0;
    };
    struct RowState {
        Row row;
        LanePacker packer;
        std::vector<Lane> lanes;
    };
    using RowSlots = std::array<std::optional<RowId>, kRowKindCount>;
    /// The rows that the tracks of one device share; or, with no device, those of one process.
    struct Group {
        RowSlots rows;
        std::unordered_map<NameId, std::optional<RowId>> rowsByName;
        std::optional<IndexEntry> busyStretch;
        std::map<NameId, IndexEntry> lastSamples;
    };

    void addGpuWork(Group& group, const IndexEntry& entry);
    void addSample(Group& group, const IndexEntry& entry);
    void appendSample(Group& group, IndexEntry sample, std::int64_t untilNs);
    void append(RowSlots& slots, RowKind kind, const IndexEntry& entry);
    void append(std::optional<RowId>& slot, RowKind kind, const IndexEntry& entry);
    void flush(LaneId id, Lane& lane);
    void flushAll();

    Statement m_insertBlock;
    std::vector<RowState> m_rows;
    std::vector<RowSlots> m_rowsOfTrack;
    std::vector<std::size_t> m_groupOfTrack;
    std::vector<Group> m_groups;
    std::size_t m_bufferedBytes = 0;
};

} // namespace wg
