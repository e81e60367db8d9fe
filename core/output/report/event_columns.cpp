#include "core/output/report/event_columns.h"

#include "core/analysis/summary/event_details.h"
#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/model/fields.h"
#include "core/output/report/summary_columns.h"

#include <fmt/format.h>

namespace wg {
namespace {

std::string placeOf(const Track& track) {
    if (track.device) {
        return fmt::format("GPU {}{}", *track.device, track.stream ? fmt::format(" stream {}", *track.stream) : "");
    }
    return track.thread ? fmt::format("thread {}", *track.thread) : "";
}

std::string detailsOf(const EventRow& event) {
    const Launch& launch = event.launch;
    if (product(launch.gridX, launch.gridY, launch.gridZ) && product(launch.blockX, launch.blockY, launch.blockZ)) {
        return fmt::format("({},{},{}) x ({},{},{})", *launch.gridX, *launch.gridY, *launch.gridZ, *launch.blockX,
                           *launch.blockY, *launch.blockZ);
    }
    if (const MaybeInt bytes = bytesOf(event)) {
        const std::optional<double> rate = bytesPerSecond(event);
        return formatBytes(*bytes) + (rate ? fmt::format(", {:.2f} GB/s", *rate / 1e9) : "");
    }
    if (const std::optional<double> reading = readingOf(event)) {
        return fmt::format("{}", *reading);
    }
    return isApiCall(event.kind) && event.value > 0 ? fmt::format("returned {}", *event.value) : "";
}

} // namespace

table::Columns<EventRow> eventColumns(const Catalog& catalog) {
    using table::Quantity;
    const auto trackOf = [&catalog](const EventRow& event) -> const Track& { return catalog.track(event.track); };
    const auto number = [](std::string_view key, const table::CellFunction<EventRow>& value) {
        return table::Column<EventRow>{.key = std::string(key), .quantity = Quantity::Number, .value = value};
    };
    const auto wordFor = [](MaybeInt Transfer::*member, auto spell) {
        return [member, spell](const EventRow& event) {
            const MaybeInt code = event.transfer.*member;
            return code > 0 ? table::textOrNull(spell(code)) : Cell();
        };
    };
    table::Columns<EventRow> columns{
        {.key = "kind", .title = "Kind", .width = 10, .value = [](const EventRow& event) { return keyOf(event.kind); }},
        {.key = "name",
         .title = "Name",
         .quantity = Quantity::Name,
         .value = [&catalog](const EventRow& event) { return std::string_view(catalog.name(event.name).full); },
         .shown = [&catalog](const EventRow& event) { return std::string_view(catalog.name(event.name).brief); }},
        {.key = "start_ns",
         .title = "Start (s)",
         .quantity = Quantity::Time,
         .width = 16,
         .value = [](const EventRow& event) { return event.span.startNs; }},
        {.key = "end_ns", .quantity = Quantity::Time, .value = [](const EventRow& event) { return event.span.endNs; }},
        {.key = "duration_ns",
         .title = "Duration",
         .quantity = Quantity::Duration,
         .width = 10,
         .value = [](const EventRow& event) { return event.span.durationNs(); }},
        {.key = "process",
         .title = "Process",
         .quantity = Quantity::Number,
         .width = 8,
         .value = [&catalog, trackOf](const EventRow& event) { return catalog.process(trackOf(event).process).key; }},
        {.title = "Where", .width = 18, .shown = [trackOf](const EventRow& event) { return placeOf(trackOf(event)); }},
        {.title = "Details", .width = 28, .shown = detailsOf},
        {.title = "Size",
         .quantity = Quantity::Bytes,
         .value = &EventRow::value,
         .shown = [](const EventRow& event) { return formatAmount(event.kind, *event.value); },
         .appliesTo = [](const EventRow& event) { return hasAmount(event.kind) && event.value; }},
        number("thread", [trackOf](const EventRow& event) { return trackOf(event).thread; }),
        {.key = "domain",
         .value = [trackOf](const EventRow& event) { return table::textOrNull(trackOf(event).domain); }},
        number("device", [trackOf](const EventRow& event) { return trackOf(event).device; }),
        number("stream", [trackOf](const EventRow& event) { return trackOf(event).stream; }),
        {.key = "correlation",
         .title = "Correlation",
         .quantity = Quantity::Number,
         .value = [](const EventRow& event) { return unlessZero(event.correlation); }},
        number("return_code", [](const EventRow& event) { return isApiCall(event.kind) ? event.value : std::nullopt; }),
        {.key = "bytes", .quantity = Quantity::Bytes, .value = bytesOf},
        {.key = "direction", .value = wordFor(&Transfer::direction, copyDirectionName)},
        {.key = "source_kind", .value = wordFor(&Transfer::sourceKind, memoryKindName)},
        {.key = "destination_kind", .value = wordFor(&Transfer::destinationKind, memoryKindName)},
    };
    for (const Field<Launch>& field : Fields<Launch>::kAll) {
        columns.push_back(
            number(field.key, [member = field.member](const EventRow& event) { return event.launch.*member; }));
    }
    columns.push_back(number("faults", [](const EventRow& event) {
        return event.kind == EventKind::PageFault ? event.value : std::nullopt;
    }));
    columns.push_back(number("value", readingOf));
    return columns;
}

} // namespace wg
