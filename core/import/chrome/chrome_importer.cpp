#include "core/import/chrome/chrome_importer.h"

#include "core/base/text.h"
#include "core/import/chrome/chrome_flows.h"
#include "core/import/chrome/chrome_gpu_events.h"
#include "core/import/chrome/chrome_threads.h"
#include "core/import/chrome/edge_matcher.h"
#include "core/import/chrome/export_metadata.h"
#include "core/import/chrome/gpu_lookalikes.h"
#include "core/import/chrome/gpu_owners.h"
#include "core/import/chrome/kineto_counters.h"
#include "core/import/chrome/kineto_terms.h"
#include "core/import/chrome/trace_event_stream.h"
#include "core/import/chrome/waiting_events.h"
#include "core/import/chrome/xla_planes.h"
#include "core/import/common/pytorch_nvtx.h"
#include "core/import/common/range_matcher.h"
#include "core/model/cpu_sample.h"
#include "core/model/cuda_terms.h"
#include "core/model/memory_series.h"

#include <fmt/format.h>

#include <bit>

namespace wg {
namespace {

/// An hour. If every other event starts later than this, a start of 0 is one that could not be taken.
constexpr std::int64_t kFarFromZeroNs = 3'600'000'000'000;

constexpr bool liesOnGpu(EventKind kind) {
    return isGpuWork(kind) || kind == EventKind::Sync || kind == EventKind::Migration || kind == EventKind::PageFault;
}

class Importer {
public:
    Importer(SessionWriter& writer, const std::filesystem::path& scratchFolder)
        : m_writer(writer), m_threads(writer, m_values, writer.addProcess({})), m_ranges(writer),
          m_flows(scratchFolder, writer, m_threads, m_values), m_export(writer, m_values), m_gpus(writer, m_values),
          m_owners(writer, m_threads, m_values), m_xla(writer, m_threads), m_lookalikes(writer, m_values),
          m_counters(writer, m_values), m_edgeMatcher(writer.catalog(), m_ranges),
          m_waitingEvents(scratchFolder / "events", WaitingEvents::Order::AsAdded),
          m_waitingGpuEvents(scratchFolder / "gpu-events", WaitingEvents::Order::AsAdded),
          m_edges(scratchFolder / "edges", WaitingEvents::Order::ByKey) {}

    void takeEvent(const JsonObject& event) {
        const std::string_view phase = rawOf(event.members, "ph");
        switch (phase.size() == 3 ? phase[1] : '?') {
        case 'X': takeComplete(event); break;
        case 'B':
        case 'E': m_edges.add(event, startOf(event)); break;
        case 'b':
        case 'S': takeAsyncEdge(event, true); break;
        case 'e':
        case 'F': takeAsyncEdge(event, false); break;
        case 'i':
        case 'I':
        case 'n':
        case 'R': takeInstant(event); break;
        case 'C': takeCounters(event); break;
        case 'M': takeMetadata(event); break;
        case 's':
        case 't':
        case 'f': takeFlowPoint(event, phase[1]); break;
        default: m_unknownEvents += event.members.empty() ? 0 : 1;
        }
    }

    void takeDevice(const JsonObject& device) {
        const std::int64_t number = m_values.integer(rawOf(device.members, "id")).value_or(m_describedDevices++);
        if (const std::optional<ProcessId> owner = m_threads.declaredOwnerOfDevice(device)) {
            m_writer.describeDevice({*owner, number}, kinetoDevice(device, m_values));
        } else {
            m_devices[number] = kinetoDevice(device, m_values);
        }
    }
    void takeDistributedInfo(const JsonObject& info) {
        m_owners.noteRank(m_values.integer(rawOf(info.members, "rank")));
    }
    void takeHostName(std::string_view name) { m_threads.noteHost(name); }
    void takeBaseTime(std::string_view raw) { m_baseNs = m_values.integer(raw); }

    void finish(const Progress& progress) {
        m_isFinishing = true;
        m_waitingEvents.forEach(progress, [this](const JsonObject& event, MaybeInt) { takeComplete(event); });
        m_edges.forEach(progress, [this](const JsonObject& event, MaybeInt timeNs) { takeEdge(event, timeNs); });
        m_edgeMatcher.finish();
        takeWaitingGpuEvents(progress);
        m_owners.finish();
        m_gpus.finish();
        m_xla.finish();
        describeDevices();
        m_counters.finish(m_devices);
        m_threads.finish();
        m_ranges.finish(m_writer.lastEndNs().value_or(0));
        m_flows.finish();
        if (m_writer.info().source.empty()) {
            m_writer.info().source = m_xla.hasEvents() ? "xla" : m_source;
            m_lookalikes.finish();
        }
        if (m_writer.lastEndNs() > kEarliestEpochNs) {
            m_writer.info().clockToEpochNs = 0;
        } else if (m_baseNs) {
            m_writer.info().clockToEpochNs = *m_baseNs - m_export.shiftNs();
        }
        reportUnread(m_writer, m_unknownEvents, "event of another phase, such as a sample or a snapshot",
                     "events of other phases, such as samples or snapshots");
    }

private:
    void takeWaitingGpuEvents(const Progress& progress) {
        const auto processOf = [](MaybeInt key) {
            return key ? std::optional(static_cast<ProcessId>(*key)) : std::nullopt;
        };
        if (m_owners.beginWeighing()) {
            m_waitingGpuEvents.forEach(progress, [&](const JsonObject& event, MaybeInt) {
                m_owners.weigh(event, startOf(event).value_or(0));
            });
        }
        m_owners.decide();
        m_waitingGpuEvents.forEach(progress, [&](const JsonObject& event, MaybeInt neighbour) {
            const std::int64_t startNs = startOf(event).value_or(0);
            const std::int64_t durationNs = m_values.microsecondsAsNs(rawOf(event.members, "dur")).value_or(0);
            takeGpuEvent(event, kindOfCategory(rawOf(event.members, "cat")).value_or(EventKind::Kernel),
                         {startNs, startNs + durationNs}, m_owners.ownerOf(event, startNs, processOf(neighbour)));
        });
    }

    /// A joined trace keeps the list of one rank, which then stands for all.
    void describeDevices() {
        for (const auto& [number, device] : m_devices) {
            m_writer.describeDevice({m_owners.defaultOwner(), number}, device);
        }
        for (const Track& track : m_writer.catalog().tracks) {
            if (const auto device = track.device ? m_devices.find(*track.device) : m_devices.end();
                device != m_devices.end()) {
                m_writer.describeDevice({track.process, device->first}, device->second);
            }
        }
    }

    void readArguments(EventKind kind, const JsonObject& event) {
        readArguments(kind, event.args, event.mayHaveEscapes);
    }
    void readArguments(EventKind kind, const std::vector<JsonMember>& members, bool mayHaveEscapes) {
        m_arguments.clear();
        for (const JsonMember& member : members) {
            if (!isFieldArgument(kind, member.key)) {
                m_arguments.add(mayHaveEscapes ? m_keys.unescaped(member.key) : member.key, m_values.typed(member.raw));
            }
        }
    }
    /// A range's text may add to the arguments that were read.
    NameId nameOf(EventKind kind, const JsonObject& event) {
        std::string_view text = nameIn(event, m_values);
        if (isApiCall(kind)) {
            text = withoutApiSuffixes(text);
        } else if (kind == EventKind::Range) {
            text = splitPyTorchNvtx(text, m_arguments);
        }
        return m_writer.name(kind, text.empty() ? kUnnamed : text);
    }
    BegunRange begin(const JsonObject& event, std::int64_t startNs, TrackId track) {
        m_lookalikes.note(event, track);
        readArguments(EventKind::Range, event);
        const NameId name = nameOf(EventKind::Range, event);
        return {{.kind = EventKind::Range, .span = {startNs, startNs}, .track = track, .name = name}, m_arguments};
    }
    RangeEnd end(const JsonObject& event, std::int64_t endNs) {
        readArguments(EventKind::Range, event);
        return {.ns = endNs, .arguments = m_arguments};
    }
    MaybeInt argument(const JsonObject& event, std::string_view key) {
        return m_values.integer(rawOf(event.args, key));
    }
    MaybeInt startOf(const JsonObject& event) {
        const MaybeInt ns = m_values.microsecondsAsNs(rawOf(event.members, "ts"));
        if (ns > 0) {
            m_firstStartNs = std::min(m_firstStartNs.value_or(*ns), *ns);
        }
        return ns ? MaybeInt(*ns + m_export.shiftNs()) : std::nullopt;
    }

    void takeComplete(const JsonObject& event) {
        const std::optional<EventKind> kind = kindOfCategory(rawOf(event.members, "cat"));
        if (!kind) {
            return;
        }
        if (kind == EventKind::Range && KinetoCounters::holds(event)) {
            m_source = "pytorch";
            m_counters.add(event);
            return;
        }
        if (kind != EventKind::Range && m_source == "chrome") {
            m_source = isOfOnnxRuntime(event) ? "onnxruntime" : "pytorch";
        }
        const MaybeInt startNs = startOf(event);
        const std::string_view duration = rawOf(event.members, "dur");
        const MaybeInt durationNs = m_values.microsecondsAsNs(duration);
        if (kind == EventKind::Range && startNs && duration.empty()) {
            m_ranges.addNeverClosed(begin(event, *startNs, m_threads.threadOf(event).track));
        } else if (!m_isFinishing &&
                   ((startNs && startNs <= 0) || (kind == EventKind::Range && m_xla.mustWait(event)))) {
            m_waitingEvents.add(event);
        } else if (!startNs || !durationNs || (startNs <= 0 && m_firstStartNs > kFarFromZeroNs) ||
                   (isApiCall(*kind) && startNs == 0 && durationNs == 0)) {
            m_writer.addUntimed(*kind);
        } else if (liesOnGpu(*kind)) {
            placeGpuEvent(event, *kind, {*startNs, *startNs + *durationNs});
        } else {
            takeTimed(event, *kind, {*startNs, *startNs + *durationNs});
        }
    }

    void placeGpuEvent(const JsonObject& event, EventKind kind, TimeSpan span) {
        std::optional<ProcessId> owner = m_threads.declaredOwnerOf(event);
        if (owner || (owner = m_owners.plainOwnerOf(event, isGpuWork(kind)))) {
            takeGpuEvent(event, kind, span, *owner);
        } else {
            const std::optional<ProcessId> neighbour = m_owners.lastLauncher();
            m_waitingGpuEvents.add(event, neighbour ? MaybeInt(indexOf(*neighbour)) : std::nullopt);
        }
    }

    void takeGpuEvent(const JsonObject& event, EventKind kind, TimeSpan span, ProcessId owner) {
        readArguments(kind, event);
        const std::int64_t countBefore = m_writer.count();
        if (const std::optional<TrackId> stream = m_gpus.add(owner, event, kind, span, m_arguments)) {
            m_flows.noteStream(event, *stream);
        }
        noteIfAdded(event, span.startNs, countBefore);
    }

    void takeTimed(const JsonObject& event, EventKind kind, TimeSpan span) {
        readArguments(kind, event);
        const std::int64_t countBefore = m_writer.count();
        if (kind == EventKind::Overhead) {
            const ProcessId owner =
                m_threads.declaredOwnerOf(event).value_or(m_owners.lastLauncher().value_or(m_threads.main()));
            const MaybeInt thread = m_values.integer(rawOf(event.members, kThreadMember));
            m_writer.add({kind, span, m_writer.track({owner, thread}), nameOf(kind, event)}, m_arguments);
        } else if (kind == EventKind::Range && m_xla.holds(event)) {
            m_xla.add(event, std::string(nameIn(event, m_values)), span, m_arguments);
        } else if (const std::optional<ProcessId> launcher = m_owners.lastLauncher();
                   kind == EventKind::PythonFrame && launcher && ChromeThreads::isOfNoThread(event)) {
            takeHostEvent(event, {kind, span, m_threads.trackOfOtherThreads(*launcher), nameOf(kind, event)});
        } else {
            const ChromeThreads::Thread& thread = m_threads.threadOf(event);
            if (isApiCall(kind) || kind == EventKind::Operator) {
                m_owners.noteHostEvent(thread.process, event);
            } else if (kind == EventKind::Range) {
                m_lookalikes.note(event, thread.track);
            }
            takeHostEvent(event, {kind, span, thread.track, nameOf(kind, event)});
        }
        noteIfAdded(event, span.startNs, countBefore);
    }

    void noteIfAdded(const JsonObject& event, std::int64_t startNs, std::int64_t countBefore) {
        if (m_writer.count() > countBefore) {
            m_flows.noteEvent(event, static_cast<EventId>(m_writer.count() - 1), startNs);
        }
    }

    void takeHostEvent(const JsonObject& source, Event event) {
        const std::optional<StackId> stack = m_export.stackOf(source);
        if (isApiCall(event.kind)) {
            event.correlation = kinetoCorrelation(source, m_values);
            event.value = argument(source, "return code");
            if (stack && event.correlation != 0) {
                m_writer.addCallStack({m_writer.catalog().track(event.track).process, event.correlation, *stack});
            }
        } else if (traitsOf(event.kind).detail == DetailKind::Stack) {
            event.stack = stack;
        }
        m_writer.add(event, m_arguments);
    }

    void takeFlowPoint(const JsonObject& point, char phase) {
        const auto unquoted = [&](std::string_view key) {
            const std::string_view raw = rawOf(point.members, key);
            return raw.size() < 2 ? raw : raw.substr(1, raw.size() - 2);
        };
        if (const MaybeInt timeNs = isLaunchFlow(unquoted("cat"), unquoted("name")) ? std::nullopt : startOf(point)) {
            m_flows.addPoint(point, phase, *timeNs);
        }
    }

    /// In time order, since the format lets a file list them in any.
    void takeEdge(const JsonObject& event, MaybeInt timeNs) {
        const TrackId track = m_threads.threadOf(event).track;
        if (!timeNs) {
            m_writer.addUntimed(EventKind::Range);
        } else if (rawOf(event.members, "ph") == R"("B")") {
            m_edgeMatcher.begin(begin(event, *timeNs, track));
            m_flows.addOwnPoint(event, *timeNs);
        } else {
            std::string name(nameIn(event, m_values));
            m_edgeMatcher.end(track, std::move(name), end(event, *timeNs));
        }
    }

    void takeAsyncEdge(const JsonObject& event, bool isStart) {
        const MaybeInt timeNs = startOf(event);
        const std::uint64_t id = scopedIdOf(event);
        if (!timeNs) {
            m_writer.addUntimed(EventKind::Range);
        } else if (isStart) {
            const ChromeThreads::Thread& thread = m_threads.threadOf(event);
            const TrackId track = m_writer.track(
                {thread.process, thread.number, std::string(m_values.text(rawOf(event.members, "cat")))});
            m_ranges.start(id, begin(event, *timeNs, track));
        } else {
            m_ranges.end(id, end(event, *timeNs));
        }
    }

    void takeInstant(const JsonObject& event) {
        if (isKinetoBookkeeping(m_values.text(rawOf(event.members, "name")))) {
            return;
        }
        const bool isSample = m_export.isExport() && m_values.text(rawOf(event.members, "cat")) ==
                                                         traitsOf(EventKind::CpuSample).chromeCategory;
        const EventKind kind = isSample ? EventKind::CpuSample : EventKind::Mark;
        readArguments(kind, event);
        // PyTorch notes every allocation as an instant; the total is what is worth drawing.
        if (const std::optional<double> bytes = m_values.real(rawOf(event.args, kAllocatedKey))) {
            const MaybeInt gpu = argument(event, "Device Type") == 0 ? std::nullopt : argument(event, "Device Id");
            const std::string name = gpu ? fmt::format("{}{}", kAllocatedOnGpu, *gpu) : std::string(kAllocatedOnHost);
            addReading(event, {name, "bytes"}, *bytes);
        } else if (const MaybeInt timeNs = startOf(event)) {
            const std::int64_t lengthNs = isSample ? countIn(event, kLengthMember) : 0;
            const std::int64_t countBefore = m_writer.count();
            takeHostEvent(event, {.kind = kind,
                                  .span = {*timeNs, saturatingAdd(*timeNs, lengthNs)},
                                  .track = m_threads.threadOf(event).track,
                                  .name = nameOf(kind, event),
                                  .value = isSample ? sampleValueIn(event) : std::nullopt});
            noteIfAdded(event, *timeNs, countBefore);
        } else {
            m_writer.addUntimed(kind);
        }
    }

    std::int64_t countIn(const JsonObject& event, std::string_view member) {
        return std::clamp<std::int64_t>(m_values.integer(rawOf(event.members, member)).value_or(0), 0,
                                        kMaxSessionNs / 2);
    }

    MaybeInt sampleValueIn(const JsonObject& sample) {
        const auto* const found = std::ranges::find(kThreadStates, m_values.text(rawOf(sample.members, kStateMember)));
        const auto state = static_cast<ThreadState>(found == kThreadStates.end() ? 0 : found - kThreadStates.begin());
        return unlessZero(sampleValueOf(state, static_cast<std::uint32_t>(countIn(sample, kPeriodMember))));
    }

    void takeCounters(const JsonObject& event) {
        const std::string name(m_values.text(rawOf(event.members, "name")));
        const std::string unit(m_values.text(rawOf(event.members, kUnitMember)));
        JsonObject arguments;
        if (std::string_view raw = rawOf(event.members, kCounterArgumentsMember); raw.starts_with('{')) {
            scanObject(raw, arguments);
        }
        readArguments(EventKind::Counter, arguments.members, arguments.mayHaveEscapes);
        for (const JsonMember& series : event.args) {
            if (const std::optional<double> value = m_values.real(series.raw)) {
                const bool isOnlySeries = series.key == "value" || series.key == name;
                addReading(event, {isOnlySeries ? name : fmt::format("{} {}", name, series.key), unit}, *value);
            }
        }
    }

    void addReading(const JsonObject& event, Series series, double value) {
        const MaybeInt timeNs = startOf(event);
        if (!timeNs) {
            m_writer.addUntimed(EventKind::Counter);
            return;
        }
        const MaybeInt correlation = m_values.integer(rawOf(event.members, kCorrelationMember));
        m_writer.add({.kind = EventKind::Counter,
                      .span = {*timeNs, *timeNs},
                      // Its thread says which operator an allocation is for.
                      .track = m_arguments.find(kAllocatedKey) ? m_threads.threadOf(event).track
                                                               : m_threads.trackOfCounter(event),
                      .name = m_writer.name(EventKind::Counter, series.name, series.unit),
                      .correlation = static_cast<std::uint32_t>(correlation.value_or(0)),
                      .value = std::bit_cast<std::int64_t>(value)},
                     m_arguments);
    }

    void takeMetadata(const JsonObject& event) {
        const std::string name(m_values.text(rawOf(event.members, "name")));
        if (name == "process_name" || name == "thread_name") {
            m_threads.takeName(event, name == "thread_name");
            if (name == "process_name" && !m_export.isExport()) {
                const std::string pid = m_threads.keyOf(event).first;
                m_xla.noteProcessName(pid, m_values.text(rawOf(event.args, "name")));
            }
        } else {
            m_export.take(name, event);
        }
    }

    SessionWriter& m_writer;
    JsonValues m_values;
    /// Apart, so that a key lasts while its value is read.
    JsonValues m_keys;
    ChromeThreads m_threads;
    RangeMatcher m_ranges;
    ChromeFlows m_flows;
    ExportMetadata m_export;
    ChromeGpuEvents m_gpus;
    GpuOwners m_owners;
    XlaPlanes m_xla;
    GpuLookalikes m_lookalikes;
    KinetoCounters m_counters;
    EdgeMatcher m_edgeMatcher;
    /// Those that start at 0, and XLA's.
    WaitingEvents m_waitingEvents;
    /// Those whose process is not yet known, each with the launcher before it.
    WaitingEvents m_waitingGpuEvents;
    /// "B" and "E", each with its time.
    WaitingEvents m_edges;
    /// Of the event at hand.
    Arguments m_arguments;
    MaybeInt m_baseNs;
    /// Of those after 0.
    MaybeInt m_firstStartNs;
    bool m_isFinishing = false;
    std::map<std::int64_t, Device> m_devices;
    std::int64_t m_describedDevices = 0;
    std::int64_t m_unknownEvents = 0;
    std::string_view m_source = "chrome";
};

void reportFaults(SessionWriter& writer, const TraceEventStream::Faults& faults) {
    if (faults.repairedEvents > 0) {
        writer.report(
            {Severity::Warning, "repaired_json",
             fmt::format("Kept, though not valid JSON: {}. Names with backslashes or quotes may be spelt oddly.",
                         counted(faults.repairedEvents, "event")),
             faults.repairedEvents});
    }
    if (faults.lostEvents > 0) {
        writer.report({Severity::Warning, "damaged_json",
                       fmt::format("Left out as unreadable: {}. The first damage is at byte {} of the JSON.",
                                   counted(faults.lostEvents, "event"), fmt::join(faults.lostAt, ", ")),
                       faults.lostEvents});
    }
    if (faults.strayEvents > 0 || faults.hasPackedTail) {
        writer.report({Severity::Warning, "second_trace",
                       fmt::format("Left out: {} after the end of the trace. That is the tail of another, as when "
                                   "several ranks write to one file. Give each rank a file of its own.",
                                   faults.strayEvents > 0 ? counted(faults.strayEvents, "event") : "compressed data"),
                       faults.strayEvents});
    }
    if (faults.isCut) {
        writer.info().complete = false;
        writer.report(
            {Severity::Warning, "cut_short",
             "The trace ends early: its writer was stopped, or it was not copied whole. Every whole event was kept."});
    }
}

} // namespace

void importChromeTrace(const std::filesystem::path& path, const std::filesystem::path& scratchFolder,
                       SessionWriter& writer, const Progress& progress) {
    Importer importer(writer, scratchFolder);
    const TraceEventStream::Faults faults =
        TraceEventStream(path, progress)
            .read({
                [&](const JsonObject& event) { importer.takeEvent(event); },
                [&](const JsonObject& device) { importer.takeDevice(device); },
                [&](const JsonObject& info) { importer.takeDistributedInfo(info); },
                [&](std::string_view raw) { importer.takeBaseTime(raw); },
                [&](std::string_view raw) { writer.info().driverCudaVersion = JsonValues().integer(raw); },
                [&](std::string_view name) { importer.takeHostName(name); },
            });
    if (!faults.hasEvents) {
        throw Error("'{}' has no \"traceEvents\": it is not a Chrome trace, or it was cut before its first event.",
                    path.string());
    }
    importer.finish(progress);
    reportFaults(writer, faults);
}

} // namespace wg
