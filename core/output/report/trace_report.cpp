#include "core/output/report/trace_report.h"

#include "core/analysis/summary/event_details.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/model/fields.h"
#include "core/output/report/csv_writer.h"

namespace wg {
namespace {

/// An event with everything that it refers to.
struct Line {
    const Event& event;
    const Name& name;
    const Track& track;
    std::int64_t process;
    Launch launch;
    Transfer transfer;
};

/// The one list of columns that CSV and JSON share. Empty text is unknown.
template <typename Visitor>
void visitColumns(const Line& line, Visitor visit) {
    const Event& event = line.event;
    const auto word = [](MaybeInt number, auto nameOf) { return number > 0 ? nameOf(number) : std::string_view(); };
    visit("kind", keyOf(event.kind));
    visit("name", std::string_view(line.name.full));
    visit("start_ns", MaybeInt(event.span.startNs));
    visit("end_ns", MaybeInt(event.span.endNs));
    visit("duration_ns", MaybeInt(event.span.durationNs()));
    visit("process", MaybeInt(line.process));
    visit("thread", line.track.thread);
    visit("domain", std::string_view(line.track.domain));
    visit("device", line.track.device);
    visit("stream", line.track.stream);
    visit("correlation", unlessZero(event.correlation));
    visit("return_code", isApiCall(event.kind) ? event.value : std::nullopt);
    visit("bytes", bytesOf(event));
    visit("direction", word(line.transfer.direction, copyDirectionName));
    visit("source_kind", word(line.transfer.sourceKind, memoryKindName));
    visit("destination_kind", word(line.transfer.destinationKind, memoryKindName));
    for (const Field<Launch>& field : Fields<Launch>::kAll) {
        visit(field.key, line.launch.*field.member);
    }
    visit("faults", event.kind == EventKind::PageFault ? event.value : std::nullopt);
    visit("value", readingOf(event));
}

template <typename... Calls>
struct Overloaded : Calls... {
    using Calls::operator()...;
};
template <typename... Calls>
Overloaded(Calls...) -> Overloaded<Calls...>;

void writeCsvHeader(CsvWriter& csv) {
    visitColumns({{}, {}, {}, 0, {}, {}}, [&](std::string_view key, const auto& /*value*/) { csv.text(key); });
    csv.endRow();
}

void writeCsvLine(CsvWriter& csv, const Line& line) {
    visitColumns(line, Overloaded{[&](std::string_view, std::string_view text) { csv.text(text); },
                                  [&](std::string_view, MaybeInt number) { csv.number(number); },
                                  [&](std::string_view, std::optional<double> reading) {
                                      csv.digits(reading ? fmt::format("{}", *reading) : "");
                                  }});
    csv.endRow();
}

Json jsonOf(const Line& line) {
    Json json;
    visitColumns(line,
                 Overloaded{[&](std::string_view key, std::string_view text) {
                                json[std::string(key)] = text.empty() && key != "name" ? Json() : Json(text);
                            },
                            [&](std::string_view key, MaybeInt number) { json[std::string(key)] = wg::jsonOf(number); },
                            [&](std::string_view key, std::optional<double> reading) {
                                json[std::string(key)] = reading ? Json(*reading) : Json();
                            }});
    return json;
}

std::string placeOf(const Track& track) {
    if (track.device) {
        return fmt::format("GPU {}{}", *track.device, track.stream ? fmt::format(" stream {}", *track.stream) : "");
    }
    return track.thread ? fmt::format("thread {}", *track.thread) : "";
}

std::string detailsOf(const Line& line) {
    const Launch& launch = line.launch;
    if (product(launch.gridX, launch.gridY, launch.gridZ) && product(launch.blockX, launch.blockY, launch.blockZ)) {
        return fmt::format("({},{},{}) x ({},{},{})", *launch.gridX, *launch.gridY, *launch.gridZ, *launch.blockX,
                           *launch.blockY, *launch.blockZ);
    }
    if (const MaybeInt bytes = bytesOf(line.event)) {
        const std::optional<double> rate = bytesPerSecond(line.event);
        return formatBytes(*bytes) + (rate ? fmt::format(", {:.2f} GB/s", *rate / 1e9) : "");
    }
    if (const std::optional<double> reading = readingOf(line.event)) {
        return fmt::format("{}", *reading);
    }
    return isApiCall(line.event.kind) && line.event.value > 0 ? fmt::format("returned {}", *line.event.value) : "";
}

} // namespace

void writeTrace(std::ostream& out, SessionReader& reader, const EventQuery& query, ReportFormat format,
                const Progress& progress) {
    constexpr std::string_view kTableLine = "{:>16} {:>10}  {:<10} {:>8}  {:<18} {:<28} {:.120}\n";
    const Catalog& catalog = reader.session().catalog;
    CsvWriter csv(out);
    switch (format) {
    case ReportFormat::Table:
        out << fmt::format(kTableLine, "Start (s)", "Duration", "Kind", "Process", "Where", "Details", "Name");
        break;
    case ReportFormat::Csv: writeCsvHeader(csv); break;
    case ReportFormat::Json: out << fmt::format("{{\"simulated\": {}, \"events\": [", catalog.info.simulated); break;
    }
    const char* separator = "\n";
    EventList(reader, query).forEach(progress, [&](const StoredEvent& event) {
        const Track& track = catalog.track(event.track);
        const Line line{event,
                        catalog.name(event.name),
                        track,
                        catalog.process(track.process).key,
                        reader.events().launch(event),
                        reader.events().transfer(event)};
        switch (format) {
        case ReportFormat::Table:
            out << fmt::format(kTableLine, formatSeconds(event.span.startNs), formatDuration(event.span.durationNs()),
                               keyOf(event.kind), line.process, placeOf(track), detailsOf(line),
                               printable(line.name.brief));
            break;
        case ReportFormat::Csv: writeCsvLine(csv, line); break;
        case ReportFormat::Json: out << std::exchange(separator, ",\n") << dump(jsonOf(line), -1); break;
        }
        return out.good();
    });
    if (format == ReportFormat::Json) {
        out << "\n]}\n";
    }
}

} // namespace wg
