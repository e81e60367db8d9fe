#include "core/storage/preview/preview_rows.h"

#include <tuple>

namespace wg {
namespace {

/// Bounds the table of row numbers.
constexpr std::size_t kMostPreviewedTracks = 32'768;

template <typename Value>
void copyEntry(const std::map<ScopedId, Value>& from, std::map<ScopedId, Value>& to, ProcessId process, MaybeInt id) {
    if (const auto found = id ? from.find({process, *id}) : from.end(); found != from.end()) {
        to.insert(*found);
    }
}

} // namespace

void PreviewRows::addRow(const Event& event, const Catalog& catalog) {
    const std::size_t track = indexOf(event.track);
    if (track >= kMostPreviewedTracks) {
        return;
    }
    const RowKind kind = traitsOf(event.kind).row;
    const Track& own = catalog.track(event.track);
    const Track place =
        traitsOf(kind).scope == RowScope::Track ? own : Track{.process = own.process, .device = own.device};
    auto found = m_numbersByPlace.find({place, kind});
    if (found == m_numbersByPlace.end()) {
        if (m_rows.size() == m_mostRows) {
            return;
        }
        m_rows.push_back({.track = place, .kind = event.kind});
        found = m_numbersByPlace.emplace(std::pair(place, kind), m_rows.size()).first;
    }
    m_numbers.resize(std::max(m_numbers.size(), track + 1));
    m_numbers[track][indexOf(event.kind)] = found->second;
}

void PreviewRows::describe(const Catalog& catalog) {
    const auto excerpt = std::make_shared<Catalog>();
    excerpt->processes = catalog.processes;
    for (PreviewRow& row : m_rows) {
        const Track& track = row.track;
        copyEntry(catalog.threadNames, excerpt->threadNames, track.process, track.thread);
        copyEntry(catalog.streams, excerpt->streams, track.process, track.stream);
        copyEntry(catalog.devices, excerpt->devices, track.process, track.device);
        row.catalog = excerpt;
    }
}

bool comesAbove(const PreviewRow& a, const PreviewRow& b) {
    const auto placeOf = [](const PreviewRow& row) {
        const Track& track = row.track;
        const RowKind kind = traitsOf(row.kind).row;
        // A thread's rows go from the outermost to the innermost.
        return std::tuple(track.device.has_value(), track.process, track.device, !track.thread, track.thread,
                          kind != RowKind::Ranges, kind != RowKind::Python, kind != RowKind::Operators,
                          kind == RowKind::Stream, kind, std::string_view(track.domain), track.context, track.stream);
    };
    return placeOf(a) < placeOf(b);
}

} // namespace wg
