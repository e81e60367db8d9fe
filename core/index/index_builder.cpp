#include "core/index/index_builder.h"

#include "core/index/row_builder.h"
#include "core/index/time_order.h"

namespace wg {
namespace {

/// How much of the indexing time goes into rows; the rest goes into tiles.
constexpr double kShareOfRows = 0.8;

void addToTotals(IndexTop& top, const Bar& bar) {
    ++top.events;
    top.wallNs = std::max(top.wallNs, bar.span.endNs);
    if (isGpuWork(bar.kind)) {
        const std::int64_t uncountedFromNs = std::max(top.gpuSpan ? top.gpuSpan->endNs : 0, bar.span.startNs);
        top.gpuBusyNs += std::max<std::int64_t>(bar.span.endNs - uncountedFromNs, 0);
        extend(top.gpuSpan, bar.span);
    }
}

} // namespace

IndexBuilder::IndexBuilder(const std::filesystem::path& scratchFolder, IndexTuning tuning)
    : m_tuning(tuning), m_sorter(scratchFolder / "sort", tuning.sortRunEntries) {}

void IndexBuilder::add(const Event& event, EventId id) {
    m_sorter.add({barOf(event, id), event.track, event.correlation});
    m_stats.firstPass(event, id);
    ++m_events;
}

void IndexBuilder::write(const Database& database, const Catalog& catalog, const Progress& progress) {
    createIndexTables(database);
    IndexTop top;
    RowBuilder rows(database, catalog);
    TimeOrderWriter order(database);
    m_stats.beginSecondPass();
    m_sorter.drain([&](std::span<const IndexEntry> batch) {
        for (IndexEntry entry : batch) {
            entry.bar.span.startNs += catalog.shiftNs;
            entry.bar.span.endNs += catalog.shiftNs;
            rows.add(entry);
            order.add(entry);
            m_stats.secondPass(entry.bar);
            addToTotals(top, entry.bar);
        }
        progress(Stage::Indexing, kShareOfRows * shareOf(top.events, m_events));
    });
    order.finish();
    top.rows = rows.finish();
    top.stats = m_stats.finish();

    const auto crowdedLanes = rows.lanesLargerThan(static_cast<std::int64_t>(m_tuning.maxBarsOfUnstoredTile));
    std::int64_t allBars = 0;
    for (const auto& lane : crowdedLanes) {
        allBars += lane.second;
    }
    std::int64_t doneBars = 0;
    for (const auto& lane : crowdedLanes) {
        storeCrowdedTiles(
            database, lane.first, catalog.names.size(), m_tuning.maxBarsOfUnstoredTile, [&](std::int64_t bars) {
                progress(Stage::Indexing, kShareOfRows + (1 - kShareOfRows) * shareOf(doneBars += bars, allBars));
            });
    }
    saveIndexTop(database, top);
}

} // namespace wg
