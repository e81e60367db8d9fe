#pragma once

#include "core/storage/sql/constraints.h"

#include <sqlite3.h>

#include <optional>
#include <vector>

namespace wg::sql {

/// How one loop of a statement finds its events.
enum class Access : std::uint8_t {
    /// By time, name or several correlations, or in order: what the plain views cannot do.
    Narrowed,
    /// Of one value, as in a join.
    Correlation,
    Id,
    /// A range of ids, which the events' own table serves best.
    IdRange,
    All,
};

struct ScanPlan {
    const EventView* view = nullptr;
    Access access = Access::All;
    /// In the order of their operands.
    std::vector<Constraint> constraints;
    /// The start, or a name. Otherwise the order is that of the ids.
    std::optional<Source> orderedBy;
    bool isDescending = false;
    /// It is also joined on a column that the index does not know, and by which SQLite could index a plain view.
    bool hasOtherJoinKey = false;
    /// The numbers of the view's columns that are read from the event's row.
    std::vector<std::size_t> rowColumns;
};

/// Answers SQLite's question of what a scan would take and cost, and fills in `request`.
ScanPlan planScan(const EventView& view, std::int64_t sessionEvents, bool mayReorder, sqlite3_index_info& request);

} // namespace wg::sql
