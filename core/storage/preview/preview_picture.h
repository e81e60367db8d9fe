#pragma once

#include "core/storage/tables/catalog.h"

#include <memory>
#include <vector>

namespace wg {

/// One event, or the sum of a row over a stretch of time.
struct PreviewCell {
    TimeSpan span;
    /// How many events are under way on average. Where they do not overlap, that is the busy share.
    float depth = 0;
    /// How many start here.
    std::uint32_t starts = 0;
    /// Of the longest event.
    NameId name{};
    /// Of a single event. A sum fills the lanes from the first on.
    std::uint32_t lane = 0;
};

struct PreviewRow {
    /// Describes the track's process, thread, device and stream, and nothing else. Each file of a merge has its own.
    std::shared_ptr<const Catalog> catalog;
    /// With no thread or stream, if the row is of a whole process or device.
    Track track;
    /// Of its first event.
    EventKind kind = EventKind::Kernel;
    bool areCellsEvents = false;
    /// By start.
    std::vector<PreviewCell> cells;
};

/// How far an import has come.
struct PreviewStatus {
    std::int64_t events = 0;
    /// Those in rows beyond the most that a preview has.
    std::int64_t eventsLeftOut = 0;
    bool hasWarnings = false;
    /// Until then any stretch of any row may lack events, and rows may be missing.
    bool isWhole = false;
    /// Times count from the earliest start so far, as a session's do.
    std::int64_t wallNs = 0;
    /// The time of the first event that was read. It grows when an earlier one turns up, so a view that is to stay on
    /// the same events counts from here.
    std::int64_t anchorNs = 0;

    bool operator==(const PreviewStatus&) const = default;
};

/// What has been read of a stretch of time.
struct PreviewPicture {
    PreviewStatus status;
    /// The stretch.
    TimeSpan span;
    /// In the timeline's order.
    std::vector<PreviewRow> rows;
    /// Those of the cells. Each has only its kind, meaning and full text; past the preview's memory, only its kind.
    std::vector<Name> names;
};

} // namespace wg
