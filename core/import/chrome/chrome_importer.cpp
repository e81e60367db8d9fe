#include "core/import/chrome/chrome_importer.h"

#include "core/base/text.h"
#include "core/import/chrome/chrome_flows.h"
#include "core/import/chrome/chrome_threads.h"
#include "core/import/chrome/export_metadata.h"
#include "core/import/chrome/kineto_terms.h"
#include "core/import/chrome/trace_event_stream.h"
#include "core/import/common/cupti_events.h"
#include "core/import/common/pytorch_nvtx.h"
#include "core/import/common/range_matcher.h"
#include "core/model/cuda_terms.h"

#include <fmt/format.h>

#include <bit>

namespace wg {
namespace {

/// An hour. If every other event starts later than this, a start of 0 is one that could not be taken.
constexpr std::int64_t kFarFromZeroNs = 3'600'000'000'000;
constexpr std::size_t kMostWaitingBytes = std::size_t{64} << 20U;

class Importer {
public:
    Importer(SessionWriter& writer, const std::filesystem::path& scratchFolder)
        : m_writer(writer), m_threads(writer, m_values, writer.addProcess({})), m_ranges(writer),
          m_flows(scratchFolder, writer, m_threads, m_values), m_export(writer, m_values) {}

    void takeEvent(const JsonObject& event) {
        const std::string_view phase = rawOf(event.members, "ph");
        switch (phase.size() == 3 ? phase[1] : '?') {
        case 'X': takeComplete(event); break;
        case 'B':
        case 'E': takeEdge(event, phase[1] == 'B'); break;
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
        m_writer.describeDevice(
            {m_threads.ownerOfDevice(device), m_values.integer(rawOf(device.members, "id")).value_or(m_devices)},
            kinetoDevice(device, m_values));
        ++m_devices;
    }
    void takeDistributedInfo(const JsonObject& info) { m_rank = m_values.integer(rawOf(info.members, "rank")); }
    void takeBaseTime(std::string_view raw) { m_baseNs = m_values.integer(raw); }

    void finish() {
        m_isFinishing = true;
        JsonObject event;
        for (std::string_view rest = m_startsAtZero; !rest.empty() && scanObject(rest, event) == ScanResult::Read;) {
            takeComplete(event);
        }
        for (auto& [process, events] : m_gpus) {
            events.finish();
        }
        for (BegunRange& range : m_threads.finish(m_rank)) {
            m_ranges.addNeverClosed(std::move(range));
        }
        m_ranges.finish(m_writer.lastEndNs().value_or(0));
        m_flows.finish();
        if (m_writer.info().source.empty()) {
            m_writer.info().source = m_isPyTorch ? "pytorch" : "chrome";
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
        const std::string_view raw = rawOf(event.members, "name");
        std::string_view text = raw == "null" ? "" : m_values.text(raw);
        if (isApiCall(kind)) {
            text = withoutApiSuffixes(text);
        } else if (kind == EventKind::Range) {
            text = splitPyTorchNvtx(text, m_arguments);
        }
        return m_writer.name(kind, text.empty() ? kUnnamed : text);
    }
    BegunRange begin(const JsonObject& event, std::int64_t startNs, TrackId track) {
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
    CuptiEvents& gpuOf(const JsonObject& event) {
        const ProcessId process = m_threads.ownerOf(event);
        return m_gpus.try_emplace(process, m_writer, process, CuptiEvents::Clock::Signed).first->second;
    }

    void takeComplete(const JsonObject& event) {
        const std::optional<EventKind> kind = kindOfCategory(rawOf(event.members, "cat"));
        if (!kind) {
            return;
        }
        m_isPyTorch = m_isPyTorch || kind != EventKind::Range;
        const MaybeInt startNs = startOf(event);
        const std::string_view duration = rawOf(event.members, "dur");
        const MaybeInt durationNs = m_values.microsecondsAsNs(duration);
        if (kind == EventKind::Range && startNs && duration.empty()) {
            m_ranges.addNeverClosed(begin(event, *startNs, m_threads.threadOf(event).track));
        } else if (startNs && startNs <= 0 && !m_isFinishing && m_startsAtZero.size() < kMostWaitingBytes) {
            m_startsAtZero += event.text;
        } else if (!startNs || !durationNs || (startNs <= 0 && m_firstStartNs > kFarFromZeroNs) ||
                   (isApiCall(*kind) && startNs == 0 && durationNs == 0)) {
            m_writer.addUntimed(*kind);
        } else {
            takeTimed(event, *kind, {*startNs, *startNs + *durationNs});
        }
    }

    void takeTimed(const JsonObject& event, EventKind kind, TimeSpan span) {
        readArguments(kind, event);
        const std::int64_t countBefore = m_writer.count();
        if (isGpuWork(kind) || kind == EventKind::Sync || kind == EventKind::Migration) {
            takeGpuEvent(event, kind, span);
        } else if (kind == EventKind::PageFault) {
            gpuOf(event).addPageFaults(span, argument(event, "device"), argument(event, "faults"));
        } else if (kind == EventKind::Overhead) {
            const MaybeInt thread = m_values.integer(rawOf(event.members, kThreadMember));
            m_writer.add({kind, span, gpuOf(event).threadTrack(thread), nameOf(kind, event)}, m_arguments);
        } else {
            takeHostEvent(event, {kind, span, m_threads.threadOf(event).track, nameOf(kind, event)});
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
            event.correlation = static_cast<std::uint32_t>(argument(source, "correlation").value_or(0));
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

    void takeGpuEvent(const JsonObject& event, EventKind kind, TimeSpan span) {
        const auto placeOf = [&](std::string_view key, std::string_view otherwise) {
            const MaybeInt given = argument(event, key);
            // Old files say "stream 7".
            const std::string_view text = given ? "" : m_values.text(rawOf(event.members, otherwise));
            return given ? *given : m_values.integer(text.substr(text.rfind(' ') + 1)).value_or(0);
        };
        CuptiEvents& gpu = gpuOf(event);
        const std::int64_t device = placeOf("device", "pid");
        const GpuWork work{.span = span,
                           .device = device,
                           .context = argument(event, "context").value_or(device),
                           .stream = placeOf("stream", "tid"),
                           .correlation = static_cast<std::uint32_t>(argument(event, "correlation").value_or(0)),
                           .arguments = m_arguments};
        const std::int64_t countBefore = m_writer.count();
        addGpuEvent(event, kind, work, gpu);
        if (isGpuWork(kind) && m_writer.count() > countBefore) {
            m_flows.noteStream(event, gpu.streamTrack(work));
        }
    }

    void addGpuEvent(const JsonObject& event, EventKind kind, const GpuWork& work, CuptiEvents& gpu) {
        if (kind == EventKind::Kernel) {
            gpu.addKernel(work, nameOf(kind, event), kinetoLaunch(event, m_values));
            return;
        }
        const MaybeInt bytes = argument(event, "bytes");
        const std::string_view name = m_values.text(rawOf(event.members, "name"));
        switch (kind) {
        case EventKind::Memcpy: gpu.addMemcpy(work, bytes, withDevices(kinetoTransfer(name), event)); break;
        case EventKind::Memset: gpu.addMemset(work, bytes, kinetoTransfer(name)); break;
        case EventKind::Migration:
            gpu.addMigration(work.span, work.device, kinetoTransfer(name).direction, bytes);
            break;
        case EventKind::Graph: gpu.addGraph(work, argument(event, "graph id")); break;
        default:
            if (argument(event, "device")) {
                gpu.addContext(work.context, work.device, {});
            }
            gpu.addSync(work, kinetoSyncType(name), argument(event, "wait_on_cuda_event_id"));
        }
    }

    Transfer withDevices(Transfer copy, const JsonObject& event) {
        copy.sourceDevice = argument(event, "fromDevice");
        copy.destinationDevice = argument(event, "toDevice");
        return copy;
    }

    void takeEdge(const JsonObject& event, bool isStart) {
        const MaybeInt timeNs = startOf(event);
        ChromeThreads::Thread& thread = m_threads.threadOf(event);
        if (!timeNs) {
            m_writer.addUntimed(EventKind::Range);
        } else if (isStart) {
            thread.openRanges.push_back(begin(event, *timeNs, thread.track));
            m_flows.addOwnPoint(event, *timeNs);
        } else if (thread.openRanges.empty()) {
            m_ranges.addEndWithoutStart();
        } else {
            m_ranges.addClosed(std::move(thread.openRanges.back()), end(event, *timeNs));
            thread.openRanges.pop_back();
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
        if (const std::optional<double> bytes = m_values.real(rawOf(event.args, "Total Allocated"))) {
            const MaybeInt gpu = argument(event, "Device Type") == 0 ? std::nullopt : argument(event, "Device Id");
            const std::string name =
                gpu ? fmt::format("Bytes allocated on GPU {}", *gpu) : "Bytes allocated on the host";
            addReading(event, {name, "bytes"}, *bytes);
        } else if (const MaybeInt timeNs = startOf(event)) {
            const MaybeInt state = isSample ? threadStateIn(event) : std::nullopt;
            const std::int64_t countBefore = m_writer.count();
            takeHostEvent(event, {.kind = kind,
                                  .span = {*timeNs, *timeNs},
                                  .track = m_threads.threadOf(event).track,
                                  .name = nameOf(kind, event),
                                  .value = state});
            noteIfAdded(event, *timeNs, countBefore);
        } else {
            m_writer.addUntimed(kind);
        }
    }

    MaybeInt threadStateIn(const JsonObject& sample) {
        const auto* const found = std::ranges::find(kThreadStates, m_values.text(rawOf(sample.members, kStateMember)));
        return found == kThreadStates.end() ? std::nullopt : unlessZero(found - kThreadStates.begin());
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
                      .track = m_threads.trackOfCounter(event),
                      .name = m_writer.name(EventKind::Counter, series.name, series.unit),
                      .correlation = static_cast<std::uint32_t>(correlation.value_or(0)),
                      .value = std::bit_cast<std::int64_t>(value)},
                     m_arguments);
    }

    void takeMetadata(const JsonObject& event) {
        const std::string name(m_values.text(rawOf(event.members, "name")));
        if (name == "process_name" || name == "thread_name") {
            m_threads.takeName(event, name == "thread_name");
        } else {
            m_export.take(name, event);
        }
    }

    SessionWriter& m_writer;
    JsonValues m_values;
    /// Apart, so that a key lasts while its value is read.
    JsonValues m_keys;
    std::map<ProcessId, CuptiEvents> m_gpus;
    ChromeThreads m_threads;
    RangeMatcher m_ranges;
    ChromeFlows m_flows;
    ExportMetadata m_export;
    /// Of the event at hand.
    Arguments m_arguments;
    MaybeInt m_rank;
    MaybeInt m_baseNs;
    /// Of those after 0.
    MaybeInt m_firstStartNs;
    /// Events, as they were written, that can be judged only when the rest are known.
    std::string m_startsAtZero;
    bool m_isFinishing = false;
    std::int64_t m_devices = 0;
    std::int64_t m_unknownEvents = 0;
    bool m_isPyTorch = false;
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
            });
    if (!faults.hasEvents) {
        throw Error("'{}' has no \"traceEvents\": it is not a Chrome trace, or it was cut before its first event.",
                    path.string());
    }
    importer.finish();
    reportFaults(writer, faults);
}

} // namespace wg
