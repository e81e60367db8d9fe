#include "core/analysis/summary/event_details.h"

#include "core/storage/index/projection_store.h"

namespace wg {
namespace {

bool shows(const Row& row, const Event& event, const Catalog& catalog) {
    const Track& own = catalog.track(event.track);
    const Track& rowTrack = catalog.track(row.track);
    const bool isSameDevice = own.process == rowTrack.process && own.device == rowTrack.device;
    const bool isItsKindOfRow =
        row.kind == traitsOf(event.kind).row || (row.kind == RowKind::Compute && event.kind == EventKind::Kernel);
    switch (traitsOf(row.kind).scope) {
    case RowScope::Track: return isItsKindOfRow && row.track == event.track;
    case RowScope::Device: return isItsKindOfRow && isSameDevice;
    case RowScope::Name: return isSameDevice && row.name == event.name;
    }
    return false;
}

template <typename Shows>
void addPlaces(SessionReader& reader, PlacedEvent& placed, TimeSpan span, Shows isOn) {
    for (std::uint32_t id = 0; const Row& row : reader.session().index.rows) {
        const auto rowId = static_cast<RowId>(id);
        if (row.kind == RowKind::Counter && isOn(row)) {
            placed.places.push_back({{rowId, 0}, span});
        } else if (const auto lane = isOn(row) ? reader.findLane(rowId, placed.event.id, span.endNs) : std::nullopt) {
            placed.places.push_back({*lane, span});
        }
        ++id;
    }
}

PlacedEvent place(SessionReader& reader, const StoredEvent& event) {
    PlacedEvent placed{event, {}};
    addPlaces(reader, placed, event.span, [&](const Row& row) { return shows(row, event, reader.session().catalog); });
    return placed;
}

void addProjections(SessionReader& reader, EventDetails& details) {
    const Catalog& catalog = reader.session().catalog;
    details.projections = readProjections(reader.database(), catalog, details.event);
    for (const Projection& work : details.projections) {
        const Track& stream = catalog.track(work.track);
        addPlaces(reader, details, work.span, [&](const Row& row) {
            return row.kind == RowKind::GpuRanges && catalog.track(row.track).process == stream.process &&
                   catalog.track(row.track).device == stream.device;
        });
    }
}

} // namespace

EventDetails describeEvent(SessionReader& reader, EventId id) {
    const StoredEvent event = reader.events().event(id);
    EventDetails details{place(reader, event), reader.events().launch(event), reader.events().transfer(event), {}, {}};
    addProjections(reader, details);
    if (const std::optional<StackId> stack = reader.stacks().stackOf(event)) {
        details.callStack = reader.stacks().frames(*stack);
    }
    details.arguments = reader.arguments().of(id);
    for (const StoredLink& link : reader.links().of(id, kMaxPlacedPartners)) {
        const bool isIncoming = link.to == id;
        details.links.push_back(
            {place(reader, reader.events().event(isIncoming ? link.from : link.to)), link.kind, isIncoming});
    }
    for (const EventId partnerId : reader.order().partnersOf(event)) {
        const StoredEvent partner = reader.events().event(partnerId);
        details.partners.push_back(details.partners.size() < kMaxPlacedPartners ? place(reader, partner)
                                                                                : PlacedEvent{partner, {}});
    }
    if (isGpuWork(event.kind) && !details.partners.empty()) {
        details.launchLatencyNs = event.span.startNs - details.partners.front().event.span.startNs;
    }
    return details;
}

MaybeInt bytesOf(const Event& event) {
    return hasBytes(event.kind) ? event.value : std::nullopt;
}

std::optional<double> bytesPerSecond(const Event& event) {
    const MaybeInt bytes = bytesOf(event);
    return bytes && event.span.durationNs() > 0 ? std::optional(shareOf(*bytes, event.span.durationNs()) * 1e9)
                                                : std::nullopt;
}

MaybeInt product(MaybeInt x, MaybeInt y, MaybeInt z) {
    std::int64_t result = 0;
    const bool isKnown =
        x && y && z && !__builtin_mul_overflow(*x, *y, &result) && !__builtin_mul_overflow(result, *z, &result);
    return isKnown ? MaybeInt(result) : std::nullopt;
}

} // namespace wg
