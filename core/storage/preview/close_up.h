#pragma once

#include "core/storage/preview/event_log.h"
#include "core/storage/preview/preview_rows.h"

namespace wg {

/// A stretch that is too short for a sketch of the whole run to show it well.
struct CloseUp {
    TimeSpan view;
    /// Of the finest cells that are of use.
    int level = 0;
    /// Those that touch the view.
    std::vector<EventLog::Chunk> chunks;
    PreviewRows rows;
    /// Bounds the memory, as for a `BusySketch`.
    std::size_t mostBuckets = 0;

    /// Reads the stretch back from the log. Where it has few events, they are the cells.
    [[nodiscard]] std::vector<PreviewRow> draw(const EventLog& log) const;
};

} // namespace wg
