#include "core/output/export/chrome_export.h"

#include "core/import/chrome/kineto_terms.h"
#include "core/model/cpu_sample.h"
#include "core/model/cuda_terms.h"
#include "core/output/export/chrome_arguments.h"
#include "core/output/export/chrome_places.h"
#include "core/output/table/escaped_texts.h"
#include "core/output/table/escaping.h"
#include "core/storage/event_list.h"
#include "core/storage/index/launch_census.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

namespace wg {
namespace {

std::string ownMetadata(std::string_view name, const Json& args) {
    return dump({{"ph", "M"}, {"name", name}, {"pid", 0}, {"tid", 0}, {"args", args}}, -1);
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
    EventWriter(std::ostream& out, SessionReader& reader, std::optional<TimeSpan> range)
        : m_out(out), m_reader(reader), m_lock(reader.database()), m_range(range), m_catalog(reader.session().catalog),
          m_places(m_catalog, [this](const Json& event) { m_text.add(",\n", dump(event, -1)); }),
          m_quotedNames(m_catalog.names.size()) {
        reader.links().forEach([&](const StoredLink& link) {
            m_isLinked.resize(static_cast<std::size_t>(reader.session().index.events));
            m_isLinked[indexOf(link.from)] = true;
            m_isLinked[indexOf(link.to)] = true;
        });
    }

    void write(const EventRow& event) {
        const ChromePlaces::Place place = m_places.placeOf(event);
        const auto stack = event.stack || isApiCall(event.kind) ? m_reader.stacks().stackOf(event) : std::nullopt;
        if (stack && m_writtenStacks.insert(*stack).second) {
            writeStack(*stack);
        }
        addPhase(event);
        m_text.add(R"(,"cat":")", traitsOf(event.kind).chromeCategory, R"(","name":)", quotedNameOf(event));
        addWhereAndWhen(place, event.span.startNs);
        add(kStackMember, stack ? std::optional(indexOf(*stack)) : std::nullopt);
        addMembersBeyondChrome(event);
        openObject("args");
        addFields(event);
        if (event.kind != EventKind::Counter) {
            addArguments(m_reader.arguments().of(event.id));
        }
        m_text.add("}}");
        if (indexOf(event.id) < m_isLinked.size() && m_isLinked[indexOf(event.id)]) {
            writeLinks(event, place);
        }
        if (event.correlation != 0) {
            writeLaunchFlow(event, place);
        }
        if (m_text.text().size() >= kBlockBytes) {
            flush();
        }
    }

    void flush() {
        m_text.moveTo(m_out);
        m_lock.renew();
    }

private:
    enum class FlowEnd : std::uint8_t { Start, Finish };

    static constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;

    void addMicroseconds(std::int64_t ns) {
        const auto digit = [ns](std::int64_t unitNs) { return static_cast<char>('0' + ns / unitNs % 10); };
        m_text.add(ns / 1000, '.', digit(100), digit(10), digit(1));
    }

    void addPhase(const Event& event) {
        if (event.kind == EventKind::Counter) {
            m_text.add(",\n", R"({"ph":"C")");
        } else if (isInstant(event.kind)) {
            m_text.add(",\n", R"({"ph":"i","s":"t")");
        } else {
            m_text.add(",\n", R"({"ph":"X","dur":)");
            addMicroseconds(event.span.durationNs());
        }
    }

    void addWhereAndWhen(ChromePlaces::Place place, std::int64_t ns) {
        m_text.add(R"(,"pid":)", place.pid, R"(,"tid":)", place.tid, R"(,"ts":)");
        addMicroseconds(ns);
    }

    const std::string& quotedNameOf(const EventRow& event) {
        const std::string& name = m_catalog.name(event.name).full;
        if (hasBytes(event.kind)) {
            return m_quoted(kinetoName(name, event.transfer));
        }
        std::string& quoted = m_quotedNames[indexOf(event.name)];
        return quoted.empty() ? quoted = jsonString(name) : quoted;
    }

    void startMember() {
        if (m_text.text().back() != '{') {
            m_text.add(',');
        }
    }
    /// The value is in pieces of JSON.
    template <typename... Pieces>
    void addMember(std::string_view key, const Pieces&... value) {
        startMember();
        m_text.add('"', key, R"(":)", value...);
    }
    void openObject(std::string_view key) { addMember(key, '{'); }
    template <typename Value>
    void add(std::string_view key, const std::optional<Value>& value) {
        if (value) {
            addMember(key, *value);
        }
    }
    void addTriple(std::string_view key, MaybeInt x, MaybeInt y, MaybeInt z) {
        if (x && y && z) {
            addMember(key, '[', *x, ',', *y, ',', *z, ']');
        }
    }

    void addArguments(const Arguments& arguments) {
        if (!arguments.empty()) {
            startMember();
            m_arguments.write(arguments, m_text);
        }
    }

    void addMembersBeyondChrome(const StoredEvent& event) {
        if (const std::string_view state = kThreadStates.at(indexOf(threadStateOf(event))); !state.empty()) {
            addMember(kStateMember, m_quoted(state));
        }
        if (const std::uint32_t periodNs = samplePeriodNsOf(event); periodNs > 0) {
            addMember(kPeriodMember, periodNs);
            addMember(kLengthMember, event.span.durationNs());
        }
        if (const std::string& unit = m_catalog.name(event.name).unit; !unit.empty()) {
            addMember(kUnitMember, m_quoted(unit));
        }
        if (event.kind == EventKind::Overhead) {
            add(kThreadMember, m_catalog.track(event.track).thread);
        }
        if (event.kind == EventKind::Counter) {
            add(kCorrelationMember, unlessZero(event.correlation));
            if (const Arguments& arguments = m_reader.arguments().of(event.id); !arguments.empty()) {
                openObject(kCounterArgumentsMember);
                addArguments(arguments);
                m_text.add('}');
            }
        }
    }

    void writeStack(StackId stack) {
        Json frames = Json::array();
        for (const SourceFrame& frame : m_reader.stacks().frames(stack)) {
            frames.push_back({{"function", frame.function},
                              {"file", frame.file},
                              {"line", frame.line},
                              {"module", frame.module},
                              {"language", kLanguages[indexOf(frame.language)]}});
        }
        m_text.add(",\n", ownMetadata(kStackMetadata, {{"id", indexOf(stack)}, {"frames", frames}}));
    }

    /// `category` and `name` are JSON.
    void writeFlowPoint(FlowEnd end, std::string_view category, std::string_view name, std::size_t id,
                        ChromePlaces::Place place, std::int64_t ns) {
        const std::string_view phase = end == FlowEnd::Start ? R"({"ph":"s")" : R"({"ph":"f","bp":"e")";
        m_text.add(",\n", phase, R"(,"cat":)", category, R"(,"name":)", name, R"(,"id":)", id);
        addWhereAndWhen(place, ns);
        m_text.add('}');
    }

    /// Straight after the event, which tells the importer that they are its own.
    void writeLinks(const StoredEvent& event, ChromePlaces::Place place) {
        for (const StoredLink& link : m_reader.links().of(event.id, kMaxSessionNs)) {
            if (m_range &&
                !m_reader.events().event(link.from == event.id ? link.to : link.from).span.touches(*m_range)) {
                continue;
            }
            // Past the ids of the launches' flows, for viewers that go by the id alone.
            const std::size_t id = m_isLinked.size() + 1 + static_cast<std::size_t>(link.id);
            const std::string& kind = m_quoted(link.kind);
            if (link.from == event.id) {
                writeFlowPoint(FlowEnd::Start, kind, kind, id, place, event.span.startNs);
            }
            if (link.to == event.id) {
                writeFlowPoint(FlowEnd::Finish, kind, kind, id, place, event.span.startNs);
            }
        }
    }

    void addFields(const EventRow& event) {
        const Transfer& transfer = event.transfer;
        // Every argument of a counter is a series.
        if (event.kind == EventKind::Counter) {
            if (const std::optional<double> reading = readingOf(event)) {
                addMember("value", fmt::to_string(*reading));
            }
            return;
        }
        const Track& track = m_catalog.track(event.track);
        add("device", track.device);
        add("context", track.context);
        add("stream", event.kind == EventKind::Sync ? track.stream.value_or(-1) : track.stream);
        add("correlation", unlessZero(event.correlation));
        if (event.kind == EventKind::Kernel) {
            const Launch& launch = event.launch;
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
            add("fromDevice", transfer.sourceDevice);
            add("toDevice", transfer.destinationDevice);
            add("graph id", transfer.graph);
            add("graph node id", transfer.graphNode);
        } else if (isApiCall(event.kind)) {
            add("return code", event.value);
        } else if (event.kind == EventKind::Sync) {
            add("wait_on_cuda_event_id", event.value);
        }
    }

    /// Each piece of work gets an arrow of its own, since one call can start a whole graph.
    void writeLaunchFlow(const StoredEvent& event, ChromePlaces::Place place) {
        const std::uint64_t key = LaunchCensus::keyOf(m_catalog.track(event.track).process, event.correlation);
        if (isApiCall(event.kind)) {
            m_calls.add(key, {place, event.span.startNs});
        } else if (const RecentCalls::Call* call = isGpuWork(event.kind) ? m_calls.find(key) : nullptr) {
            constexpr std::string_view kCategory = R"("ac2g")";
            constexpr std::string_view kName = R"("launch")";
            const std::size_t id = indexOf(event.id) + 1;
            writeFlowPoint(FlowEnd::Start, kCategory, kName, id, call->place, call->startNs);
            writeFlowPoint(FlowEnd::Finish, kCategory, kName, id, place, event.span.startNs);
        }
    }

    std::ostream& m_out;
    SessionReader& m_reader;
    ReadLock m_lock;
    std::optional<TimeSpan> m_range;
    const Catalog& m_catalog;
    /// What has not gone to `m_out` yet.
    TextBuffer m_text;
    ChromePlaces m_places;
    ChromeArguments m_arguments;
    RecentCalls m_calls;
    /// By name id.
    std::vector<std::string> m_quotedNames;
    EscapedTexts m_quoted{jsonString};
    /// By event id; empty if there are no links.
    std::vector<bool> m_isLinked;
    std::unordered_set<StackId> m_writtenStacks;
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
    out << ",\n\"traceEvents\":[\n"
        << ownMetadata(kSessionMetadata, {{"source", info.source},
                                          {"merged_from", fmt::to_string(fmt::join(info.mergedFrom, ","))},
                                          {"simulated", info.simulated},
                                          {"complete", info.complete},
                                          {"untimed", info.untimed}});
    for (const Diagnostic& diagnostic : catalog.diagnostics) {
        out << ",\n"
            << ownMetadata(kDiagnosticMetadata, {{"warning", diagnostic.severity == Severity::Warning},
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
    EventWriter writer(out, reader, range);
    EventList(reader, {.range = range}).forEach(progress, [&](const EventRow& event) {
        writer.write(event);
        return out.good();
    });
    writer.flush();
    out << "\n]}\n";
}

} // namespace wg
