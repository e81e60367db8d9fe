#pragma once

#include "core/model/source_frame.h"
#include "core/storage/index/range_projector.h"
#include "core/storage/session.h"

namespace wg {

struct Placement {
    LaneId lane;
    /// The event's own, except where a range is drawn over its GPU work.
    TimeSpan span;
};

struct PlacedEvent {
    StoredEvent event;
    /// Where the timeline draws it: a GPU event is on several rows.
    std::vector<Placement> places;
};

/// The other end of a link.
struct LinkedEvent : PlacedEvent {
    std::string linkKind;
    /// Whether the link starts there.
    bool isSource = false;
};

/// All that the window shows about one selected event.
struct EventDetails : PlacedEvent {
    Launch launch;
    Transfer transfer;
    /// For a call, its GPU work; otherwise its call. Only the first `kMaxPlacedPartners` have their places.
    std::vector<PlacedEvent> partners;
    /// For GPU work: from the start of its call to its own start.
    MaybeInt launchLatencyNs;
    /// For a range or an operator: what it launched on each device.
    std::vector<Projection> projections;
    /// Its own, or for GPU work that of its call.
    std::vector<SourceFrame> callStack;
    Arguments arguments;
    /// At most `kMaxPlacedPartners`.
    std::vector<LinkedEvent> links;
};

inline constexpr std::size_t kMaxPlacedPartners = 64;

EventDetails describeEvent(SessionReader& reader, EventId id);

/// Of a copy or memset.
std::optional<double> bytesPerSecond(const Event& event);
/// Of a copy, memset or migration; other kinds keep something else in `value`.
MaybeInt bytesOf(const Event& event);
/// Empty if any factor is unknown.
MaybeInt product(MaybeInt x, MaybeInt y, MaybeInt z);

} // namespace wg
