#pragma once

#include "core/base/progress.h"
#include "core/storage/index/event_sorter.h"
#include "core/storage/index/index_tuning.h"
#include "core/storage/index/launch_census.h"
#include "core/storage/index/projection_sorter.h"
#include "core/storage/index/stats_builder.h"

namespace wg {

class RecordChecker;
class RowBuilder;

/// Takes events in any order and writes the whole index.
class IndexBuilder {
public:
    IndexBuilder(const std::filesystem::path& scratchFolder, IndexTuning tuning);

    /// Times are as stored: `catalog.shiftNs` is added when the index is written.
    /// Ids follow the order of arrival.
    void add(std::span<const Event> events, std::span<const ProcessId> processes);
    /// Moves the events so far out of memory.
    void spill() { m_sorter.spill(); }
    /// Returns what `RecordChecker` found.
    std::vector<Diagnostic> write(const Database& database, const Catalog& catalog, const Progress& progress);

private:
    void writeInTimeOrder(const Database& database, const Catalog& catalog, RowBuilder& rows, RecordChecker& checker,
                          IndexTop& top, const Progress& progress);

    IndexTuning m_tuning;
    EventSorter m_sorter;
    ProjectionSorter m_projections;
    StatsBuilder m_stats;
    LaunchCensus m_census;
    std::vector<EventId> m_failedCalls;
    std::int64_t m_events = 0;
    bool m_hasRanges = false;
};

} // namespace wg
