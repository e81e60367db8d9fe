#include "core/storage/preview/close_up.h"

#include "core/storage/index/lane_packer.h"
#include "core/storage/preview/busy_sketch.h"

#include <tuple>

namespace wg {
namespace {

/// In one row. More would be too narrow to tell apart.
constexpr std::size_t kMostSingleEvents = 1000;

void packLanes(std::vector<PreviewCell>& events) {
    std::ranges::stable_sort(events, {},
                             [](const PreviewCell& cell) { return std::tuple(cell.span.startNs, -cell.span.endNs); });
    LanePacker packer;
    for (PreviewCell& event : events) {
        event.lane = packer.place(event.span);
    }
}

} // namespace

std::vector<PreviewRow> CloseUp::draw(const EventLog& log) const {
    std::vector<PreviewRow> drawn = rows.rows();
    BusySketch sketch(mostBuckets, std::bit_ceil(static_cast<std::size_t>(view.durationNs() >> level) + 2));
    sketch.makeRoom(view, drawn.size());
    std::vector<Event> events;
    for (const EventLog::Chunk& chunk : chunks) {
        log.read(chunk, events);
        for (const Event& event : events) {
            if (const std::optional<std::size_t> row = event.span.touches(view) ? rows.rowOf(event) : std::nullopt) {
                sketch.add(*row, {std::max(event.span.startNs, view.startNs), std::min(event.span.endNs, view.endNs)},
                           event.name);
                if (std::vector<PreviewCell>& cells = drawn[*row].cells; cells.size() <= kMostSingleEvents) {
                    cells.push_back({.span = event.span, .depth = 1, .starts = 1, .name = event.name});
                }
            }
        }
    }
    for (std::size_t number = 0; number < drawn.size(); ++number) {
        PreviewRow& row = drawn[number];
        row.areCellsEvents = row.cells.size() <= kMostSingleEvents;
        if (row.areCellsEvents) {
            packLanes(row.cells);
        } else {
            row.cells = sketch.cells(number, view, level);
        }
    }
    return drawn;
}

} // namespace wg
