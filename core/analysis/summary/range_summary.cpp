#include "core/analysis/summary/range_summary.h"

#include "core/storage/event_filter.h"
#include "core/storage/index/stats_builder.h"

#include <unordered_map>

namespace wg {
namespace {

/// How long a lane is busy before `ns`. Each tile on the way down covers one bucket of the tile above.
std::int64_t busyBefore(SessionReader& reader, LaneId lane, std::int64_t ns) {
    std::int64_t busyNs = 0;
    std::int64_t countedToNs = 0;
    for (int level = kTopLevel; countedToNs < ns; level = std::max(level - kTileShift, 0)) {
        const TileKey key{lane, level, ns >> (level + kTileShift)};
        const TimeSpan part{std::exchange(countedToNs, ns >> level << level), countedToNs};
        const Tile tile = part.durationNs() > 0 ? reader.tile(key) : Tile();
        for (const Bar& bar : tile.wideBars) {
            busyNs += bar.span.overlapNs(part);
        }
        for (const Bucket& bucket : tile.buckets) {
            busyNs += key.bucketSpan(bucket.slot).overlapNs(part) > 0 ? bucket.busyNs : 0;
        }
    }
    return busyNs;
}

} // namespace

RangeSummary summariseRange(SessionReader& reader, TimeSpan range) {
    const Session& session = reader.session();
    const EventFilter filter{.range = range};
    NameTally tally(session.catalog.names.size());
    std::unordered_map<NameId, std::int64_t> outsideNs;
    scan(
        reader, filter, {0, kMaxSessionNs}, Direction::Later,
        [&](const OrderNode&, std::span<const NameTotal> totals) {
            std::ranges::for_each(totals, [&](const NameTotal& total) { tally.add(total); });
            return true;
        },
        [&](const OrderNode&, std::span<const IndexEntry> entries) {
            for (const IndexEntry& entry : entries) {
                if (filter.allows(entry) && hasDuration(entry.kind)) {
                    const std::int64_t insideNs = entry.span.overlapNs(range);
                    tally.add({entry.name, entry.kind, 1, insideNs, entry.amount()});
                    if (insideNs < entry.span.durationNs()) {
                        outsideNs[entry.name] =
                            saturatingAdd(outsideNs[entry.name], entry.span.durationNs() - insideNs);
                    }
                }
            }
            return true;
        });

    std::vector<NameStats> stats;
    for (const NameTotal& total : tally.take()) {
        if (hasDuration(total.kind) && total.events > 0) {
            stats.push_back({.name = total.name,
                             .calls = total.events,
                             .totalNs = total.totalNs,
                             .outsideNs = outsideNs[total.name],
                             .bytes = total.bytes});
        }
    }
    std::ranges::sort(stats, {}, [](const NameStats& row) { return std::pair(-row.totalNs, row.name); });
    RangeSummary result{range, summarise(session.catalog, stats), {}};
    result.summary.totals.wallNs = range.durationNs();
    result.summary.hasSpread = false;
    for (std::uint32_t id = 0; const Row& row : session.index.rows) {
        if (const LaneId lane{static_cast<RowId>(id++), 0}; row.kind == RowKind::DeviceBusy) {
            result.deviceBusyNs.emplace_back(lane.row, busyBefore(reader, lane, range.endNs) -
                                                           busyBefore(reader, lane, range.startNs));
        }
    }
    return result;
}

RangeSummary withSpread(SessionReader& reader, RangeSummary totals) {
    const EventFilter filter{.range = totals.range};
    StatsBuilder builder;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t) { builder.firstPass(entry); });
    builder.beginSecondPass();
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t) { builder.secondPass(entry); });
    const std::vector<NameStats> wholes = builder.finish();
    for (std::vector<SummaryRow>& group : totals.summary.groups) {
        for (SummaryRow& row : group) {
            const auto whole = std::ranges::lower_bound(wholes, row.name, {}, &NameStats::name);
            if (whole == wholes.end()) {
                throwDamagedIndex();
            }
            const SummaryRow inside = std::exchange(row, {*whole, row.share});
            row.totalNs = inside.totalNs;
            row.outsideNs = inside.outsideNs;
        }
    }
    totals.summary.hasSpread = true;
    return totals;
}

} // namespace wg
