#include "core/storage/index/row_builder.h"

namespace wg {
namespace {

/// Two database pages, nearly full.
constexpr std::size_t kBlockBytes = 8000;
/// With very many lanes, blocks are cut short to keep memory bounded.
constexpr std::size_t kMaxBufferedBytes = std::size_t{48} << 20U;

} // namespace

RowBuilder::RowBuilder(const Database& database, const Catalog& catalog)
    : m_insertBlock(database, "INSERT INTO wg_index_blocks VALUES (NULL, ?, ?, ?)"),
      m_rowsOfTrack(catalog.tracks.size()) {
    std::map<std::pair<ProcessId, MaybeInt>, std::size_t> groups;
    for (const Track& track : catalog.tracks) {
        m_groupOfTrack.push_back(groups.try_emplace({track.process, track.device}, groups.size()).first->second);
    }
    m_groups.resize(groups.size());
}

void RowBuilder::add(const IndexEntry& entry) {
    Group& group = m_groups[m_groupOfTrack[indexOf(entry.track)]];
    const RowKind row = traitsOf(entry.kind).row;
    if (row == RowKind::Counter) {
        addSample(group, entry);
    } else if (traitsOf(row).scope == RowScope::Name) {
        append(group.rowsByName[entry.name], row, entry);
    } else {
        append(traitsOf(row).scope == RowScope::Track ? m_rowsOfTrack[indexOf(entry.track)] : group.rows, row, entry);
    }
    if (isGpuWork(entry.kind)) {
        addGpuWork(group, entry);
    }
    if (m_bufferedBytes > kMaxBufferedBytes) {
        flushAll();
    }
}

void RowBuilder::addProjection(const IndexEntry& entry) {
    append(m_groups[m_groupOfTrack[indexOf(entry.track)]].rows, RowKind::GpuRanges, entry);
}

void RowBuilder::addGpuWork(Group& group, const IndexEntry& entry) {
    const bool isKernel = entry.kind == EventKind::Kernel;
    if (isKernel) {
        append(group.rows, RowKind::Compute, entry);
    }
    append(group.rowsByName[entry.name], isKernel ? RowKind::Kernel : RowKind::Transfers, entry);

    if (group.busyStretch && entry.span.startNs <= group.busyStretch->span.endNs) {
        group.busyStretch->span = group.busyStretch->span.united(entry.span);
        return;
    }
    if (group.busyStretch) {
        append(group.rows, RowKind::DeviceBusy, *group.busyStretch);
    }
    // Only the span means anything, so the rest is what encodes shortest.
    group.busyStretch = IndexEntry{entry.span, {}, {}, group.busyStretch ? group.busyStretch->track : entry.track};
}

void RowBuilder::addSample(Group& group, const IndexEntry& entry) {
    if (const auto [last, isFirst] = group.lastSamples.try_emplace(entry.name, entry); !isFirst) {
        appendSample(group, std::exchange(last->second, entry), entry.span.startNs);
    }
}

void RowBuilder::appendSample(Group& group, IndexEntry sample, std::int64_t untilNs) {
    std::optional<RowId>& slot = group.rowsByName[sample.name];
    sample.span.endNs = untilNs;
    append(slot, RowKind::Counter, sample);
    Row& row = m_rows[indexOf(*slot)].row;
    row.lowest = std::min<double>(row.lowest, sample.bar().reading());
    row.highest = std::max<double>(row.highest, sample.bar().reading());
}

void RowBuilder::append(RowSlots& slots, RowKind kind, const IndexEntry& entry) {
    append(slots[indexOf(kind)], kind, entry);
}

void RowBuilder::append(std::optional<RowId>& slot, RowKind kind, const IndexEntry& entry) {
    const Bar bar = entry.bar();

    if (!slot) {
        slot = static_cast<RowId>(m_rows.size());
        m_rows.emplace_back().row = {.kind = kind, .track = entry.track, .name = bar.name, .span = bar.span};
    }
    RowState& state = m_rows[indexOf(*slot)];
    const std::uint32_t laneNumber = state.packer.place(bar.span);
    if (laneNumber == state.row.lanes) {
        state.lanes.resize(++state.row.lanes);
    }
    ++state.row.bars;
    state.row.totalNs = saturatingAdd(state.row.totalNs, bar.span.durationNs());
    state.row.span = state.row.span.united(bar.span);

    Lane& lane = state.lanes[laneNumber];
    const std::size_t bytesBefore = lane.block.size();
    lane.codec.write(lane.block, bar);
    m_bufferedBytes += lane.block.size() - bytesBefore;
    lane.endNs = bar.span.endNs;
    ++lane.bars;
    if (lane.block.size() >= kBlockBytes) {
        flush({*slot, laneNumber}, lane);
    }
}

void RowBuilder::flush(LaneId id, Lane& lane) {
    if (lane.block.size() > 0) {
        m_insertBlock.run(id.key(), lane.endNs, lane.block.bytes());
        m_bufferedBytes -= lane.block.size();
        lane.block = {};
        lane.codec = {};
    }
}

void RowBuilder::flushAll() {
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        for (std::uint32_t number = 0; Lane & lane : m_rows[row].lanes) {
            flush({static_cast<RowId>(row), number++}, lane);
        }
    }
}

std::vector<Row> RowBuilder::finish(std::int64_t wallNs) {
    for (Group& group : m_groups) {
        for (const auto& last : group.lastSamples) {
            appendSample(group, last.second, wallNs);
        }
        if (group.busyStretch) {
            append(group.rows, RowKind::DeviceBusy, *group.busyStretch);
        }
    }
    flushAll();
    std::vector<Row> rows;
    std::ranges::transform(m_rows, std::back_inserter(rows), &RowState::row);
    return rows;
}

std::vector<std::pair<LaneId, std::int64_t>> RowBuilder::lanesLargerThan(std::int64_t bars) const {
    std::vector<std::pair<LaneId, std::int64_t>> found;
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        for (std::uint32_t number = 0; number < m_rows[row].row.lanes; ++number) {
            if (const std::int64_t size = m_rows[row].lanes[number].bars; size > bars) {
                found.emplace_back(LaneId{static_cast<RowId>(row), number}, size);
            }
        }
    }
    return found;
}

} // namespace wg
