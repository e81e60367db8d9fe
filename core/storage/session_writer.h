#pragma once

#include "core/base/handoff.h"
#include "core/model/fields.h"
#include "core/storage/index/index_builder.h"
#include "core/storage/preview/event_log.h"
#include "core/storage/tables/argument_table.h"
#include "core/storage/tables/bookmarks.h"
#include "core/storage/tables/event_table.h"
#include "core/storage/tables/measurements.h"
#include "core/storage/tables/stack_table.h"

#include <array>
#include <deque>
#include <set>
#include <unordered_map>

namespace wg {

class ImportPreview;

/// The one event sink: recordings and imports alike become a session through it. Events may come in any order and on
/// any clock. Rows are inserted and sorted on a second thread while the caller goes on.
class SessionWriter {
public:
    static constexpr std::int64_t kMaxEvents = 2'000'000'000;
    /// These two live in memory, at about 500 bytes each.
    static constexpr std::int64_t kMaxNames = 10'000'000;
    static constexpr std::int64_t kMaxTracks = 1'000'000;

    struct Options {
        /// For sorting; needs about 40 bytes an event.
        std::filesystem::path scratchFolder;
        /// What messages call the file.
        std::string displayName;
        /// Keeps the file valid at each `commit`, should this process die. Not needed for a staged file.
        bool isJournalled = false;
        IndexTuning tuning;
        /// Not needed for a session that is only a step towards another.
        bool isIndexed = true;
        /// Sees each event as it is added, on the source's clock.
        std::function<void(const Event&)> onEvent;
        /// Is given the events as they come. The caller then runs ahead of the inserts, which catch up from its log.
        ImportPreview* preview = nullptr;
        /// Hears of that catching up, as `Stage::Copying`.
        Progress progress = ignoreProgress;
    };

    SessionWriter(const std::filesystem::path& path, const Options& options);

    /// Throws `Error` if this much more would not fit. An importer that knows its size asks before it reads.
    void checkRoomFor(std::int64_t events, std::int64_t names = 0, std::int64_t tracks = 0) const;

    SessionInfo& info() { return m_catalog.info; }
    [[nodiscard]] const Catalog& catalog() const { return m_catalog; }
    [[nodiscard]] std::int64_t count() const { return m_events; }
    [[nodiscard]] bool hasGpuWork() const { return m_hasGpuWork; }

    ProcessId addProcess(Process process);
    /// One of another session keeps its key, if that is free here.
    ProcessId addCopiedProcess(const Process& process);
    /// For what is learnt of a process after its first events.
    void describeProcess(ProcessId id, Process process);
    void nameThread(ScopedId thread, std::string_view name);
    void nameStream(ScopedId stream, std::string_view name);
    void markDefaultStream(ScopedId stream);
    void describeDevice(ScopedId id, Device device);
    /// Repeats of one message are kept once, with their counts added.
    void report(Diagnostic diagnostic);

    /// These five give equal values the same id.
    NameId name(EventKind kind, std::string_view recorded, std::string_view unit = {});
    TrackId track(const Track& track);
    DetailId detail(const Launch& launch);
    DetailId detail(const Transfer& transfer);
    /// Innermost first.
    StackId stack(std::span<const SourceFrame> frames);
    /// For a stack whose frames are learnt only after it is used. Define it once.
    StackId reserveStack() { return m_stacks.reserve(); }
    void defineStack(StackId id, std::span<const SourceFrame> frames);
    void addCallStack(const CallStack& call);

    /// An event with an impossible span is counted as untimed instead, and gets no id.
    std::optional<EventId> add(const Event& event, const Arguments& arguments = {});
    void addLink(EventLink link);
    void addUntimed(EventKind kind);
    /// One with no event is matched to the timeline at the end, if there is one.
    void addMeasurement(const Measurement& measurement);
    /// To what the session has of that kernel, or with a warning in its place, if that is of another build.
    void addSampledCode(NameId kernel, const SampledCode& code);
    [[nodiscard]] bool hasMeasurements() const { return m_hasMeasurements; }
    /// For the tables beside the events. It lasts until the next event is added.
    const Database& database();
    /// Reads back the events so far of one track after another, each in time order and on the source's clock.
    /// Meanwhile nothing may be added.
    void forEachByTrack(std::span<const TrackId> tracks, const EventTableReader::Visitor& visit);
    /// On the source's clock.
    void addBookmark(Bookmark bookmark) { m_bookmarks.push_back(std::move(bookmark)); }
    /// The earliest start and the latest end so far, on the source's clock.
    [[nodiscard]] MaybeInt firstStartNs() const { return m_span ? MaybeInt(m_span->startNs) : std::nullopt; }
    [[nodiscard]] MaybeInt lastEndNs() const { return m_span ? MaybeInt(m_span->endNs) : std::nullopt; }

    /// Gives the preview, if there is one, everything so far.
    void updatePreview();
    /// Puts everything so far into the file.
    void commit();
    /// Frees what is held for speed alone. Where events trickle in, those buffers would otherwise fill for hours.
    void releaseMemory();
    /// Writes the index. Nothing may be added afterwards.
    void finish(const Progress& progress);

private:
    template <typename Detail>
    struct Details {
        std::unordered_map<Detail, DetailId, FieldHash<Detail>> ids;
        std::uint32_t count = 0;

        DetailId intern(const Detail& detail, std::vector<Detail>& unsaved);
    };

    struct Batch;

    void sendIfFull();
    void sendAhead();
    void sendOldestDeferred();
    void flush();
    void store(const Batch& batch);
    void saveAll();
    void reportUntimed();
    void assignBriefNames();

    Database m_database;
    EventTableWriter m_eventTable;
    ArgumentTableWriter m_argumentTable;
    MeasurementWriter m_measurements;
    CatalogWriter m_catalogWriter;
    IndexBuilder m_index;
    Catalog m_catalog;

    std::array<TextMap<NameId>, kEventKindCount> m_nameIds;
    std::map<Track, TrackId> m_trackIds;
    std::set<std::int64_t> m_processKeys;
    Details<Launch> m_launches;
    Details<Transfer> m_transfers;
    ArgumentSets m_argumentSets;
    StackInterner m_stacks;
    std::vector<Bookmark> m_bookmarks;

    bool m_isIndexed;
    std::function<void(const Event&)> m_onEvent;
    ImportPreview* m_preview;
    Progress m_progress;
    bool m_hasGpuWork = false;
    bool m_hasMeasurements = false;
    std::array<std::int64_t, kEventKindCount> m_untimed{};
    std::int64_t m_events = 0;
    std::int64_t m_repairedNames = 0;
    std::int64_t m_baseNs = 0;
    std::optional<TimeSpan> m_span;

    struct Batch : EventBatch {
        /// Of each event; the catalog may grow while the batch is consumed.
        std::vector<ProcessId> processes;
        ArgumentBatch arguments;
        StackBatch stacks;
        std::vector<EventLink> links;

        void clear() {
            EventBatch::clear();
            processes.clear();
            arguments.clear();
            stacks.clear();
            links.clear();
        }
        /// Roughly, and without its events.
        [[nodiscard]] std::size_t sizeBytes() const;
    };
    /// A batch that the inserts had no room for. Its events are in the preview's log.
    struct DeferredBatch {
        EventLog::Chunk events;
        Batch rest;
    };
    std::deque<DeferredBatch> m_deferred;
    std::size_t m_deferredBytes = 0;
    /// Last, so that it is waited for before anything that it uses is destroyed.
    Handoff<Batch> m_batches;
};

/// Notes how many records of a kind that Warpglass does not show a file holds, if any.
void reportUnread(SessionWriter& writer, std::int64_t count, std::string_view singular, std::string_view plural);

} // namespace wg
