#include "core/storage/session_writer.h"

#include "core/base/text.h"
#include "core/model/kernel_names.h"
#include "core/model/secrets.h"
#include "core/storage/measurement_join.h"
#include "core/storage/preview/import_preview.h"
#include "core/storage/tables/link_table.h"
#include "core/storage/tables/page_checksums.h"
#include "core/storage/tables/schema.h"

namespace wg {
namespace {

constexpr std::size_t kBatchEvents = 2048;
constexpr std::size_t kBatchesUnderWay = 16;
constexpr std::size_t kBatchArgumentBytes = std::size_t{256} << 10U;
/// Beyond this the reader waits for the inserts after all. Without arguments, it lasts for 50 million events.
constexpr std::size_t kMostDeferredBytes = std::size_t{8} << 20U;
/// Forgetting known details only stores some of them twice.
constexpr std::size_t kMaxRememberedDetails = 100'000;
/// Source clocks may run from 36 years before their zero to the year 2079 of the Unix epoch.
constexpr std::int64_t kEarliestNs = -kMaxSessionNs / 4;
constexpr std::int64_t kLatestNs = kEarliestNs + kMaxSessionNs - 1;
/// Above any Linux pid.
constexpr std::int64_t kProcessKeyStep = 10'000'000;

Database& prepared(Database& database, bool isJournalled) {
    addPageChecksums(database.handle());
    database.execute(isJournalled ? "PRAGMA synchronous = OFF" : "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
    database.execute("BEGIN");
    createSchema(database);
    return database;
}

std::string_view nounOf(EventKind kind) {
    if (isApiCall(kind)) {
        return "API call";
    }
    return isAnnotation(kind) ? "range or mark" : keyOf(kind);
}

} // namespace

SessionWriter::SessionWriter(const std::filesystem::path& path, const Options& options)
    : m_database(path, Database::Mode::Write, options.displayName),
      m_eventTable(prepared(m_database, options.isJournalled)), m_argumentTable(m_database), m_measurements(m_database),
      m_index(options.scratchFolder, options.tuning), m_isIndexed(options.isIndexed), m_onEvent(options.onEvent),
      m_preview(options.preview), m_progress(options.progress),
      m_batches([this](const Batch& batch) { store(batch); }, kBatchesUnderWay) {
    if (m_preview != nullptr) {
        m_preview->beginPart(options.scratchFolder);
    }
}

void SessionWriter::checkRoomFor(std::int64_t events, std::int64_t names, std::int64_t tracks) const {
    const auto check = [](std::int64_t wanted, std::int64_t most, const char* what) {
        if (wanted > most) {
            throw Error("A session holds at most {} {}, and this one would have more. Record a shorter part of the "
                        "program, between cudaProfilerStart() and cudaProfilerStop().",
                        formatCount(most), what);
        }
    };
    check(m_events + events, kMaxEvents, "events");
    check(std::ssize(m_catalog.names) + names, kMaxNames, "different names");
    check(std::ssize(m_catalog.tracks) + tracks, kMaxTracks, "threads and streams");
}

ProcessId SessionWriter::addProcess(Process process) {
    const auto id = static_cast<ProcessId>(m_catalog.processes.size());
    m_catalog.processes.push_back({.key = std::numeric_limits<std::int64_t>::min()});
    describeProcess(id, std::move(process));
    return id;
}

ProcessId SessionWriter::addCopiedProcess(const Process& process) {
    const ProcessId id = addProcess(process);
    if (process.key >= 0 && m_processKeys.insert(process.key).second) {
        m_processKeys.erase(std::exchange(m_catalog.processes[indexOf(id)].key, process.key));
    }
    return id;
}

void SessionWriter::describeProcess(ProcessId id, Process process) {
    m_processKeys.erase(m_catalog.process(id).key);
    process.key = static_cast<std::int32_t>(process.pid.value_or(0));
    while (!m_processKeys.insert(process.key).second) {
        process.key += kProcessKeyStep;
    }
    process.host = validUtf8(process.host);
    process.command = validUtf8(SecretMask().maskText(process.command));
    m_catalog.processes[indexOf(id)] = std::move(process);
}

void SessionWriter::nameThread(ScopedId thread, std::string_view name) {
    m_catalog.threadNames[thread] = validUtf8(spool::maskUrls(name));
}

void SessionWriter::nameStream(ScopedId stream, std::string_view name) {
    m_catalog.streams[stream].name = validUtf8(spool::maskUrls(name));
}

void SessionWriter::markDefaultStream(ScopedId stream) {
    m_catalog.streams[stream].isDefault = true;
}

void SessionWriter::describeDevice(ScopedId id, Device device) {
    device.name = validUtf8(device.name);
    m_catalog.devices[id] = std::move(device);
}

void SessionWriter::report(Diagnostic diagnostic) {
    diagnostic.message = validUtf8(diagnostic.message);
    const auto same = std::ranges::find(m_catalog.diagnostics, diagnostic.message, &Diagnostic::message);
    if (same == m_catalog.diagnostics.end()) {
        m_catalog.diagnostics.push_back(std::move(diagnostic));
    } else {
        same->count = saturatingAdd(same->count, std::max<std::int64_t>(diagnostic.count, 0));
    }
}

NameId SessionWriter::name(EventKind kind, std::string_view recorded, std::string_view unit) {
    kind = kind == EventKind::OpenRange ? EventKind::Range : kind;
    const std::string withUnit = unit.empty() ? std::string() : (std::string(recorded) + '\0').append(unit);
    const std::string_view key = unit.empty() ? recorded : withUnit;
    auto& ids = m_nameIds[indexOf(kind)];
    if (const auto found = ids.find(key); found != ids.end()) {
        return found->second;
    }
    if (const std::string masked = spool::maskUrls(recorded); masked != recorded) {
        const NameId id = name(kind, masked, unit);
        return ids.emplace(key, id).first->second;
    }
    checkRoomFor(0, 1);
    const std::string valid = validUtf8(recorded);
    m_repairedNames += valid == recorded ? 0 : 1;
    const std::string full = kind == EventKind::Kernel ? demangle(valid) : valid;
    m_catalog.names.push_back(
        {.kind = kind, .recorded = valid, .full = full, .unit = validUtf8(unit), .meaning = classify(kind, full)});
    return ids.emplace(key, static_cast<NameId>(m_catalog.names.size() - 1)).first->second;
}

TrackId SessionWriter::track(const Track& track) {
    const auto [found, isNew] = m_trackIds.try_emplace(track, static_cast<TrackId>(m_catalog.tracks.size()));
    if (isNew) {
        checkRoomFor(0, 0, 1);
        m_catalog.tracks.emplace_back(track).domain = validUtf8(spool::maskUrls(track.domain));
    }
    return found->second;
}

template <typename Detail>
DetailId SessionWriter::Details<Detail>::intern(const Detail& detail, std::vector<Detail>& unsaved) {
    if (ids.size() >= kMaxRememberedDetails) {
        ids.clear();
    }
    const auto [found, isNew] = ids.try_emplace(detail, static_cast<DetailId>(count));
    if (isNew) {
        unsaved.push_back(detail);
        ++count;
    }
    return found->second;
}

DetailId SessionWriter::detail(const Launch& launch) {
    return m_launches.intern(launch, m_batches.filling().launches);
}

DetailId SessionWriter::detail(const Transfer& transfer) {
    return m_transfers.intern(transfer, m_batches.filling().transfers);
}

StackId SessionWriter::stack(std::span<const SourceFrame> frames) {
    const StackId id = m_stacks.intern(frames, m_batches.filling().stacks);
    sendIfFull();
    return id;
}

void SessionWriter::defineStack(StackId id, std::span<const SourceFrame> frames) {
    m_stacks.define(id, frames, m_batches.filling().stacks);
    sendIfFull();
}

void SessionWriter::addCallStack(const CallStack& call) {
    m_batches.filling().stacks.calls.push_back(call);
    sendIfFull();
}

void SessionWriter::addLink(EventLink link) {
    m_batches.filling().links.push_back(std::move(link));
    sendIfFull();
}

void SessionWriter::sendIfFull() {
    const Batch& batch = m_batches.filling();
    const std::size_t rows =
        batch.events.size() + batch.stacks.levels.size() + batch.stacks.calls.size() + batch.links.size();
    if (rows >= kBatchEvents || batch.arguments.newSetBytes >= kBatchArgumentBytes) {
        m_preview != nullptr ? sendAhead() : m_batches.send();
    }
}

std::size_t SessionWriter::Batch::sizeBytes() const {
    const auto bytesOf = [](const auto&... lists) { return (std::span(lists).size_bytes() + ...); };
    // A frame's texts take about as much again.
    return sizeof(DeferredBatch) + arguments.newSetBytes + bytesOf(stacks.frames) +
           bytesOf(launches, transfers, arguments.newSets, arguments.events, arguments.slotNumbers, stacks.frames,
                   stacks.levels, stacks.calls, links);
}

void SessionWriter::sendAhead() {
    Batch& batch = m_batches.filling();
    const EventLog::Chunk events = m_preview->add(batch.events, m_catalog, m_baseNs);
    if (m_deferred.empty() && m_batches.hasRoom()) {
        m_batches.send();
        return;
    }
    batch.events.clear();
    batch.processes.clear();
    m_deferredBytes += batch.sizeBytes();
    // A copy, so that it takes no more memory than it needs.
    m_deferred.push_back({events, batch});
    batch.clear();
    while (!m_deferred.empty() && (m_deferredBytes > kMostDeferredBytes || m_batches.hasRoom())) {
        sendOldestDeferred();
    }
}

void SessionWriter::sendOldestDeferred() {
    Batch& batch = m_batches.filling();
    batch = m_deferred.front().rest;
    m_deferredBytes -= batch.sizeBytes();
    m_preview->read(m_deferred.front().events, batch.events);
    m_deferred.pop_front();
    for (const Event& event : batch.events) {
        batch.processes.push_back(m_catalog.tracks[indexOf(event.track)].process);
    }
    m_batches.send();
}

void SessionWriter::updatePreview() {
    if (m_preview != nullptr) {
        sendAhead();
        m_preview->describe(m_catalog);
    }
}

void SessionWriter::flush() {
    if (m_preview != nullptr) {
        sendAhead();
    }
    for (const std::int64_t all = std::ssize(m_deferred); !m_deferred.empty(); sendOldestDeferred()) {
        m_progress(Stage::Copying, 1 - shareOf(std::ssize(m_deferred), all));
    }
    m_batches.flush();
}

std::optional<EventId> SessionWriter::add(const Event& event, const Arguments& arguments) {
    if (event.span.startNs < kEarliestNs || event.span.endNs > kLatestNs || event.span.endNs < event.span.startNs) {
        addUntimed(event.kind);
        return std::nullopt;
    }
    checkRoomFor(1);
    if (!m_span) {
        m_baseNs = event.span.startNs;
    }
    extend(m_span, event.span);
    if (m_onEvent) {
        m_onEvent(event);
    }
    const auto id = static_cast<EventId>(m_events++);
    Batch& batch = m_batches.filling();
    batch.events.emplace_back(event).span = {event.span.startNs - m_baseNs, event.span.endNs - m_baseNs};
    batch.processes.push_back(m_catalog.tracks[indexOf(event.track)].process);
    if (!arguments.empty()) {
        m_argumentSets.add(id, arguments, batch.arguments);
        // PyTorch numbers the ranges that it emits for its operators.
        if (event.kind == EventKind::Range && arguments.find("op_id")) {
            m_catalog.names[indexOf(event.name)].meaning.isOperatorRange = true;
        }
    }
    m_hasGpuWork = m_hasGpuWork || isGpuWork(event.kind);
    sendIfFull();
    return id;
}

void SessionWriter::addUntimed(EventKind kind) {
    ++m_untimed[indexOf(kind)];
    ++m_catalog.info.untimed;
}

const Database& SessionWriter::database() {
    // The other thread must be done with it.
    flush();
    return m_database;
}

void SessionWriter::addMeasurement(const Measurement& measurement) {
    flush();
    m_measurements.add(measurement);
    m_hasMeasurements = true;
}

void SessionWriter::addSampledCode(NameId kernel, const SampledCode& code) {
    flush();
    SampledCode sum = readSampledCode(m_database, kernel);
    const bool isSameBuild = sum.add(code);
    m_measurements.setSampledCode(kernel, isSameBuild ? sum : code);
    if (!isSameBuild) {
        report({Severity::Warning, "source_mismatch",
                "The files hold different builds of one kernel. Its lines and instructions are those of the last "
                "file, and its counters the mean of all. To see what changed, use 'warpglass compare'.",
                1});
    }
}

void SessionWriter::forEachByTrack(std::span<const TrackId> tracks, const EventTableReader::Visitor& visit) {
    saveAll();
    const std::int64_t originNs = m_catalog.info.originNs;
    EventTableReader(m_database, m_catalog).forEachByTrack(tracks, [&](StoredEvent event) {
        event.span = {event.span.startNs + originNs, event.span.endNs + originNs};
        visit(event);
    });
}

void SessionWriter::store(const Batch& batch) {
    m_eventTable.append(batch);
    m_argumentTable.append(batch.arguments);
    insertStacks(m_database, batch.stacks);
    insertLinks(m_database, batch.links);
    if (m_isIndexed) {
        m_index.add(batch.events, batch.processes);
    }
}

void SessionWriter::saveAll() {
    flush();
    if (m_catalog.info.clockToEpochNs <= -kMaxSessionNs || m_catalog.info.clockToEpochNs >= kMaxSessionNs) {
        m_catalog.info.clockToEpochNs.reset();
    }
    m_catalog.info.originNs = m_span ? m_span->startNs : 0;
    m_catalog.shiftNs = m_baseNs - m_catalog.info.originNs;
    m_catalogWriter.save(m_database, m_catalog);
}

void SessionWriter::commit() {
    saveAll();
    m_database.execute("COMMIT; BEGIN");
}

void SessionWriter::releaseMemory() {
    flush();
    m_index.spill();
    m_database.execute("PRAGMA shrink_memory");
}

void SessionWriter::reportUntimed() {
    std::map<std::string_view, std::int64_t> byNoun;
    for (std::size_t kind = 0; kind < kEventKindCount; ++kind) {
        if (m_untimed[kind] > 0) {
            byNoun[nounOf(static_cast<EventKind>(kind))] += m_untimed[kind];
        }
    }
    for (const auto& [noun, count] : byNoun) {
        report({Severity::Warning, "untimed",
                fmt::format("Left out of the timeline and the totals: {} with no valid timestamps. That happens when "
                            "the profiler's device buffer fills up, or when work is unfinished as the program ends.",
                            counted(count, fmt::format("{} record", noun))),
                count});
    }
}

void SessionWriter::assignBriefNames() {
    std::vector<std::string_view> kernels;
    for (const Name& name : m_catalog.names) {
        if (name.kind == EventKind::Kernel) {
            kernels.push_back(name.full);
        }
    }
    const std::vector<std::string> labels = briefKernelNames(kernels);
    for (auto label = labels.begin(); Name & name : m_catalog.names) {
        name.brief = name.kind == EventKind::Kernel ? *label++ : name.full;
    }
}

void SessionWriter::finish(const Progress& progress) {
    reportUntimed();
    if (m_repairedNames > 0) {
        report({Severity::Warning, "invalid_text",
                fmt::format("Bytes that are not UTF-8 were replaced in {}.", counted(m_repairedNames, "name")),
                m_repairedNames});
    }
    commit();
    for (const auto& [name, span] : m_bookmarks) {
        const auto inSession = [this](std::int64_t ns) {
            return std::clamp(ns, m_span->startNs, m_span->endNs) - m_span->startNs;
        };
        insertBookmark(m_database,
                       {name, m_span ? TimeSpan{inSession(span.startNs), inSession(span.endNs)} : TimeSpan()});
    }
    m_nameIds = {};
    if (m_isIndexed) {
        assignBriefNames();
        CatalogWriter::finishNames(m_database, m_catalog);
        for (Diagnostic& mismatch : joinMeasurements(m_database, m_catalog, 0, Severity::Note)) {
            // A copy of a session has brought it along.
            if (std::ranges::count(m_catalog.diagnostics, mismatch.message, &Diagnostic::message) == 0) {
                report(std::move(mismatch));
                m_catalogWriter.save(m_database, m_catalog);
            }
        }
        for (Diagnostic& fault : m_index.write(m_database, m_catalog, progress)) {
            report(std::move(fault));
            m_catalogWriter.save(m_database, m_catalog);
        }
    }
    m_database.execute("COMMIT");
}

void reportUnread(SessionWriter& writer, std::int64_t count, std::string_view singular, std::string_view plural) {
    if (count > 0) {
        writer.report({Severity::Note, "records_not_read",
                       fmt::format("The file also holds {} {}, which this version does not show.", formatCount(count),
                                   count == 1 ? singular : plural),
                       count});
    }
}

} // namespace wg
