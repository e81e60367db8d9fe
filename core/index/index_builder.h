#pragma once

#include "core/index/event_sorter.h"
#include "core/index/stats_builder.h"
#include "core/index/tile_store.h"
#include "core/model/progress.h"

namespace wg {

/// Tests shrink these, to reach the paths of large sessions with a few hundred events.
struct IndexTuning {
    std::size_t sortRunEntries = EventSorter::kDefaultRunEntries;
    std::size_t maxBarsOfUnstoredTile = kMaxBarsOfUnstoredTile;
};

/// Takes events in any order and writes the whole index.
class IndexBuilder {
public:
    IndexBuilder(const std::filesystem::path& scratchFolder, IndexTuning tuning);

    /// Times are as stored: `catalog.shiftNs` is added when the index is written.
    void add(const Event& event, EventId id);
    void write(const Database& database, const Catalog& catalog, const Progress& progress);

private:
    IndexTuning m_tuning;
    EventSorter m_sorter;
    StatsBuilder m_stats;
    std::int64_t m_events = 0;
};

} // namespace wg
