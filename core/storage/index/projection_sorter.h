#pragma once

#include "core/storage/index/event_sorter.h"
#include "core/storage/index/range_projector.h"

namespace wg {

/// Puts ranges into the time order of the GPU work that they launched. Of two with the same work the outer comes first,
/// and so lies on top.
class ProjectionSorter {
public:
    ProjectionSorter(std::filesystem::path scratchFile, std::size_t runEntries)
        : m_sorter(std::move(scratchFile), runEntries) {}

    /// `position` is the range's own place in time order.
    void add(IndexEntry range, std::int64_t position, const Projection& work) {
        range.span = work.span;
        range.track = work.track;
        // The sorter breaks ties by id, so the position takes its place meanwhile. A range has no correlation.
        range.correlation = static_cast<std::uint32_t>(std::exchange(range.id, static_cast<EventId>(position)));
        m_sorter.add(range);
    }

    /// Gives each range with its own id, and with the span and a track of its work.
    void drain(const std::function<void(const IndexEntry&)>& visit) {
        m_sorter.drain([&](std::span<const IndexEntry> batch) {
            for (IndexEntry range : batch) {
                range.id = static_cast<EventId>(std::exchange(range.correlation, 0));
                visit(range);
            }
        });
    }

private:
    EventSorter m_sorter;
};

} // namespace wg
