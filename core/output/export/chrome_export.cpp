#include "core/output/export/chrome_export.h"

#include "core/import/chrome/kineto_terms.h"
#include "core/model/cuda_terms.h"
#include "core/output/export/chrome_places.h"
#include "core/storage/event_list.h"
#include "core/storage/index/launch_census.h"

#include <fmt/format.h>

#include <unordered_map>

namespace wg {
namespace {

std::string microseconds(std::int64_t ns) {
    return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
}

/// Where the latest calls are. Work starts soon after its call, so older ones are forgotten.
class RecentCalls {
public:
    struct Call {
        ChromePlaces::Place place;
        std::int64_t startNs;
    };

    void add(std::uint64_t key, Call call) {
        if (m_newer.size() == kGenerationCalls) {
            m_older = std::exchange(m_newer, {});
        }
        m_newer.try_emplace(key, call);
    }
    [[nodiscard]] const Call* find(std::uint64_t key) const {
        for (const auto* calls : {&m_newer, &m_older}) {
            if (const auto found = calls->find(key); found != calls->end()) {
                return &found->second;
            }
        }
        return nullptr;
    }

private:
    static constexpr std::size_t kGenerationCalls = 1'000'000;

    std::unordered_map<std::uint64_t, Call> m_newer;
    std::unordered_map<std::uint64_t, Call> m_older;
};

class EventWriter {
public:
    /// Comes after the first event of the array, so each that it writes starts with a comma.
    EventWriter(std::ostream& out, SessionReader& reader)
        : m_out(out), m_events(reader.events()), m_catalog(reader.session().catalog),
          m_places(m_catalog, [&out](const Json& event) { out << ",\n"
                                                              << dump(event, -1); }),
          m_quotedNames(m_catalog.names.size()) {}

    void write(const StoredEvent& event) {
        const ChromePlaces::Place place = m_places.placeOf(event);
        const bool isTransfer = hasBytes(event.kind);
        const Transfer transfer = isTransfer || event.kind == EventKind::Graph ? m_events.transfer(event) : Transfer();
        const std::string phase = event.kind == EventKind::Counter ? R"("C")"
                                  : event.kind == EventKind::Mark
                                      ? R"("i","s":"t")"
                                      : R"("X","dur":)" + microseconds(event.span.durationNs());
        m_args.clear();
        addArguments(event, transfer);
        m_out << fmt::format(
            ",\n{{\"ph\":{},\"cat\":\"{}\",\"name\":{},{},\"args\":{{{}}}}}", phase, categoryOfKind(event.kind),
            isTransfer ? dump(kinetoName(m_catalog.name(event.name).full, transfer), -1) : quotedName(event.name),
            whereAndWhen(place, event.span.startNs), m_args);
        if (event.correlation != 0) {
            link(event, place);
        }
    }

private:
    static std::string whereAndWhen(ChromePlaces::Place place, std::int64_t ns) {
        return fmt::format(R"("pid":{},"tid":{},"ts":{})", place.pid, place.tid, microseconds(ns));
    }

    const std::string& quotedName(NameId name) {
        std::string& quoted = m_quotedNames[indexOf(name)];
        return quoted.empty() ? quoted = dump(m_catalog.name(name).full, -1) : quoted;
    }

    template <typename Value>
    void add(std::string_view key, const std::optional<Value>& value) {
        if (value) {
            m_args += fmt::format("{}\"{}\":{}", m_args.empty() ? "" : ",", key, *value);
        }
    }
    void addTriple(std::string_view key, MaybeInt x, MaybeInt y, MaybeInt z) {
        add(key, x && y && z ? std::optional(fmt::format("[{},{},{}]", *x, *y, *z)) : std::nullopt);
    }

    void addArguments(const Event& event, const Transfer& transfer) {
        // Every argument of a counter is a series.
        if (event.kind == EventKind::Counter) {
            add("value", readingOf(event));
            return;
        }
        const Track& track = m_catalog.track(event.track);
        add("device", track.device);
        add("context", track.context);
        add("stream", event.kind == EventKind::Sync ? track.stream.value_or(-1) : track.stream);
        add("correlation", unlessZero(event.correlation));
        if (event.kind == EventKind::Kernel) {
            const Launch launch = m_events.launch(event);
            addTriple("grid", launch.gridX, launch.gridY, launch.gridZ);
            addTriple("block", launch.blockX, launch.blockY, launch.blockZ);
            add("registers per thread", launch.registers);
            if (launch.staticSharedBytes >= 0 && launch.dynamicSharedBytes.value_or(0) >= 0) {
                add("shared memory",
                    MaybeInt(saturatingAdd(*launch.staticSharedBytes, launch.dynamicSharedBytes.value_or(0))));
            }
            add("graph id", launch.graph);
            add("graph node id", launch.graphNode);
        } else if (event.kind == EventKind::Graph) {
            add("graph id", transfer.graph);
        } else if (hasAmount(event.kind)) {
            add(hasBytes(event.kind) ? "bytes" : "faults", event.value);
        } else if (isApiCall(event.kind)) {
            add("return code", unlessZero(event.value));
        }
    }

    /// Each piece of work gets an arrow of its own, since one call can start a whole graph.
    void link(const StoredEvent& event, ChromePlaces::Place place) {
        const std::uint64_t key = LaunchCensus::keyOf(m_catalog.track(event.track).process, event.correlation);
        if (isApiCall(event.kind)) {
            m_calls.add(key, {place, event.span.startNs});
        } else if (const RecentCalls::Call* call = isGpuWork(event.kind) ? m_calls.find(key) : nullptr) {
            constexpr std::string_view kFlow = ",\n{{\"ph\":{},\"cat\":\"ac2g\",\"name\":\"launch\",\"id\":{},{}}}";
            const std::size_t id = indexOf(event.id) + 1;
            m_out << fmt::format(kFlow, R"("s")", id, whereAndWhen(call->place, call->startNs))
                  << fmt::format(kFlow, R"("f","bp":"e")", id, whereAndWhen(place, event.span.startNs));
        }
    }

    std::ostream& m_out;
    EventTableReader& m_events;
    const Catalog& m_catalog;
    ChromePlaces m_places;
    RecentCalls m_calls;
    std::vector<std::string> m_quotedNames;
    std::string m_args;
};

/// Opens the array of events with what a Chrome trace has no words for. Other viewers skip these.
void writeHead(std::ostream& out, const Catalog& catalog) {
    Json devices = Json::array();
    for (const auto& [id, device] : catalog.devices) {
        Json& properties = devices.emplace_back(
            Json{{"id", id.second}, {"of_process", catalog.process(id.first).key}, {"name", device.name}});
        for (const auto& [key, value] : kinetoProperties(device)) {
            properties[std::string(key)] = value;
        }
    }
    const SessionInfo& info = catalog.info;
    out << "{\"deviceProperties\":" << dump(devices, -1);
    if (const MaybeInt startNs = info.epochStartNs()) {
        out << ",\n\"baseTimeNanoseconds\":" << std::to_string(*startNs);
    }
    const auto note = [](std::string_view name, const Json& args) {
        return dump({{"ph", "M"}, {"name", name}, {"pid", 0}, {"tid", 0}, {"args", args}}, -1);
    };
    out << ",\n\"traceEvents\":[\n"
        << note(kSessionMetadata, {{"source", info.source},
                                   {"merged_from", fmt::to_string(fmt::join(info.mergedFrom, ","))},
                                   {"simulated", info.simulated},
                                   {"complete", info.complete},
                                   {"untimed", info.untimed}});
    for (const Diagnostic& diagnostic : catalog.diagnostics) {
        out << ",\n"
            << note(kDiagnosticMetadata, {{"warning", diagnostic.severity == Severity::Warning},
                                          {"code", diagnostic.code},
                                          {"message", diagnostic.message},
                                          {"count", diagnostic.count}});
    }
    for (const Process& process : info.simulated ? catalog.processes : std::vector<Process>()) {
        out << ",\n"
            << dump(
                   {{"ph", "M"}, {"name", "process_labels"}, {"pid", process.key}, {"args", {{"labels", "simulated"}}}},
                   -1);
    }
}

} // namespace

void writeChromeTrace(std::ostream& out, SessionReader& reader, std::optional<TimeSpan> range,
                      const Progress& progress) {
    writeHead(out, reader.session().catalog);
    EventWriter writer(out, reader);
    EventList(reader, {.range = range}).forEach(progress, [&](const StoredEvent& event) {
        writer.write(event);
        return out.good();
    });
    out << "\n]}\n";
}

} // namespace wg
