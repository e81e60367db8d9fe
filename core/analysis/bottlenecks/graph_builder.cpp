#include "core/analysis/bottlenecks/graph_builder.h"

#include "core/analysis/bottlenecks/cuda_events.h"
#include "core/analysis/bottlenecks/host_threads.h"
#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/collectives/alignment.h"
#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/summary/capture_traces.h"
#include "core/base/error.h"
#include "core/base/median.h"
#include "core/base/text.h"
#include "core/storage/event_filter.h"

namespace wg::bottlenecks {
namespace {

/// Deeper ranges are passed over.
constexpr std::size_t kDeepestNesting = 256;
constexpr std::size_t kMostAwaitedEvents = 16;
/// With this many launches waiting, the driver's queue may be full, and then launching blocks, and takes this
/// many times as long as usual.
constexpr std::int64_t kDeepQueue = 256;
constexpr std::int64_t kBlockedLaunchRatio = 3;
/// Queries this close together are one busy wait.
constexpr std::int64_t kLongestPollPauseNs = 1'000'000;
/// A call this long that ends just as the GPU runs dry was waiting for it, whatever its name.
constexpr std::int64_t kSuspiciouslyLongCallNs = 100'000;

constexpr std::int64_t kLongestHandOverNs = 10'000'000;

constexpr bool hasSyncRecord(Role role) {
    return isSync(role) || role == Role::EventRecord || role == Role::StreamWait;
}

constexpr bool isAnalysed(EventKind kind) {
    return isGpuWork(kind) || isApiCall(kind) || ownsWork(kind) || kind == EventKind::Sync ||
           kind == EventKind::Overhead || kind == EventKind::PythonFrame || kind == EventKind::LibraryCall;
}

/// Takes events in time order, and decides what each call waited for.
class GraphBuilder {
public:
    GraphBuilder(SessionReader& reader, Graph& graph, const Progress& progress)
        : m_reader(reader), m_catalog(reader.session().catalog), m_graph(graph), m_roles(rolesOf(m_catalog)),
          m_gpu(reader, graph), m_events(m_catalog.tracks.size()), m_threads(reader, graph, m_roles, progress),
          m_callers(m_threads.count()), m_queued(m_catalog.processes.size()) {}

    void add(const IndexEntry& entry) {
        advanceTo(entry.span.startNs);
        if (isGpuWork(entry.kind)) {
            addWork(entry);
        } else if (entry.kind == EventKind::Sync) {
            if (const auto call = m_syncCalls.find(keyOf(entry)); call != m_syncCalls.end()) {
                addSync(*m_callers[call->second].call, entry);
            }
        } else if (const std::optional<std::size_t> thread = m_threads.threadOf(entry.track)) {
            isApiCall(entry.kind) ? beginCall(*thread, entry) : beginRange(*thread, entry);
        }
    }

    void finish(std::int64_t wallNs) {
        advanceTo(kMaxSessionNs);
        const NodeId end = m_threads.finish(m_gpu.finish());
        forgetLaunchesUpTo(m_graph.last());
        m_graph.add(Node{wallNs, end, kOrigin, kNoContext, {}, Step::Tail});
    }

private:
    struct Call {
        IndexEntry entry;
        Role role = Role::OtherCall;
        LaunchPtr launch;
        /// From its synchronisation record.
        std::optional<TrackId> syncTrack;
        /// The event that it waits for, or makes a stream wait for, if the trace says where that was recorded.
        CudaEvents::MarkPtr event;
    };
    /// What a thread's calls so far mean for its next.
    struct Caller {
        std::optional<Call> call;
        /// Ranges that ended during it.
        std::vector<EventId> endedRanges;
        LaunchPtr lastLaunch;
        /// Where the trace does not say on which stream an event was recorded, it is taken to follow the last launch.
        LaunchPtr lastRecorded;
        std::vector<LaunchPtr> awaited;
        /// The first and last moment of the latest run of queries.
        Work polling;
        /// A running mean, from while the queue was shallow.
        std::int64_t usualLaunchNs = 0;
        bool hasReadBack = false;
    };
    struct Ending {
        std::int64_t ns = 0;
        /// Of two that end together, the inner began later.
        std::int64_t order = 0;
        std::size_t thread = 0;
        EventId event{};

        bool operator<(const Ending& other) const { return std::tie(other.ns, order) < std::tie(ns, other.order); }
    };

    static std::vector<Role> rolesOf(const Catalog& catalog) {
        std::vector<Role> roles;
        std::ranges::transform(catalog.names, std::back_inserter(roles),
                               [](const Name& name) { return name.meaning.role; });
        return roles;
    }
    [[nodiscard]] ProcessId processOf(const IndexEntry& entry) const { return m_catalog.track(entry.track).process; }
    [[nodiscard]] std::uint64_t keyOf(const IndexEntry& entry, std::uint32_t correlation) const {
        return indexOf(processOf(entry)) << 32U | correlation;
    }
    [[nodiscard]] std::uint64_t keyOf(const IndexEntry& entry) const { return keyOf(entry, entry.correlation); }

    void forgetLaunchesUpTo(NodeId last) {
        std::vector<NodeId> bare;
        std::erase_if(m_launches, [&](const auto& entry) {
            LaunchCall& launch = *entry.second;
            if (launch.end > last || launch.end == kOrigin) {
                return false;
            }
            if (!launch.work &&
                m_catalog.name(m_graph.contexts[launch.context].name).meaning.kernelCall == KernelCall::Launches) {
                bare.push_back(launch.end);
            }
            launch.awaited.clear();
            return true;
        });
        std::ranges::sort(bare);
        std::ranges::for_each(bare, [this](NodeId end) { m_graph.bareLaunches.add(end); });
    }

    /// A graph's launch never says that it is done, and the work of a captured or lost one never comes.
    void limitLaunches() {
        if (m_launches.size() > m_graph.tuning.mostOpenLaunches + m_graph.tuning.mostQueuedLaunches * m_queued.size()) {
            std::vector<NodeId> ends;
            std::ranges::transform(m_launches, std::back_inserter(ends),
                                   [](const auto& entry) { return entry.second->end; });
            forgetLaunchesUpTo(lowerMedianOf(std::move(ends)));
        }
    }

    void advanceTo(std::int64_t ns) {
        while (!m_endings.empty() && m_endings.top().ns <= ns) {
            const Ending ending = m_endings.top();
            m_endings.pop();
            m_gpu.advanceTo(ending.ns);
            Caller& caller = m_callers[ending.thread];
            if (caller.call && caller.call->entry.id == ending.event) {
                endCall(ending.thread);
            } else if (caller.call &&
                       m_graph.contexts[m_threads.contextOf(ending.thread)].name == caller.call->entry.name) {
                caller.endedRanges.push_back(ending.event);
            } else {
                m_threads.advance(ending.thread, ending.ns);
                m_threads.close(ending.thread, ending.event);
            }
        }
        m_gpu.advanceTo(ns);
    }

    void open(std::size_t thread, const IndexEntry& entry) {
        m_threads.open(thread, entry);
        m_endings.push({entry.span.endNs, ++m_opened, thread, entry.id});
    }

    void beginRange(std::size_t thread, const IndexEntry& entry) {
        const std::optional<Call>& call = m_callers[thread].call;
        // A call that waits must stay in one piece.
        const bool fitsInCall = call && entry.kind == EventKind::Overhead && !mayWait(call->role) &&
                                m_roles[indexOf(entry.name)] != Role::Launch &&
                                entry.span.endNs <= call->entry.span.endNs;
        if ((!call || fitsInCall) && m_threads.depthOf(thread) < kDeepestNesting && entry.span.durationNs() > 0) {
            m_threads.advance(thread, entry.span.startNs);
            open(thread, entry);
        }
    }

    void beginCall(std::size_t thread, const IndexEntry& entry) {
        Caller& caller = m_callers[thread];
        const Role role = m_roles[indexOf(entry.name)];
        if (caller.call) {
            // The driver's call inside the runtime's, under which the work may be filed.
            if (const LaunchPtr& launch = caller.call->launch;
                launch && startsWork(role) && launch->correlations[1] == 0 && entry.correlation != 0) {
                launch->correlations[1] = entry.correlation;
                m_launches[keyOf(entry)] = launch;
            }
            return;
        }
        const bool keepsPolling = role == Role::Query && caller.polling.end != kOrigin &&
                                  caller.polling.end == m_threads.lastOf(thread) &&
                                  entry.span.startNs - m_graph.nsOf(caller.polling.end) < kLongestPollPauseNs;
        if (keepsPolling) {
            m_threads.rewind(thread, caller.polling.start);
        } else {
            caller.polling = {m_threads.advance(thread, entry.span.startNs)};
        }
        open(thread, entry);
        Call& call = caller.call.emplace(Call{entry, role});
        if (startsWork(role) && entry.correlation != 0) {
            call.launch = boost::make_local_shared<LaunchCall>(LaunchCall{m_threads.contextOf(thread),
                                                                          thread,
                                                                          kOrigin,
                                                                          {entry.correlation},
                                                                          {},
                                                                          std::exchange(caller.awaited, {})});
            caller.lastLaunch = m_launches[keyOf(entry)] = call.launch;
            ++m_queued[indexOf(processOf(entry))];
            limitLaunches();
        } else if (hasSyncRecord(role)) {
            m_syncCalls[keyOf(entry)] = thread;
        }
        if (role == Role::EventRecord) {
            caller.lastRecorded = caller.lastLaunch;
        }
    }

    void addSync(Call& call, const IndexEntry& sync) {
        call.syncTrack = sync.track;
        const bool waitsForEvent = call.role == Role::EventSync || call.role == Role::StreamWait;
        if (call.role != Role::EventRecord && (!waitsForEvent || m_events.isEmpty())) {
            return;
        }
        const MaybeInt event = m_reader.events().event(sync.id).value;
        if (!event) {
            return;
        }
        if (call.role == Role::EventRecord) {
            m_events.record({processOf(sync), *event}, sync);
            return;
        }
        call.event = m_events.find({processOf(sync), *event});
        if (call.event && call.role == Role::StreamWait) {
            m_events.addStreamWait(sync, call.event);
        }
    }

    /// The end of the work that was done last, if that was during `span`.
    NodeId endedDuring(ProcessId process, TimeSpan span) {
        const NodeId end = m_gpu.latestEnd(process, span.endNs);
        return m_graph.nsOf(end) > span.startNs ? end : kOrigin;
    }

    NodeId awaitedBySync(const Caller& caller) {
        const Call& call = *caller.call;
        const TimeSpan span = call.entry.span;
        const ProcessId process = processOf(call.entry);
        if (call.role == Role::DeviceSync) {
            return m_gpu.deviceEnd(process, call.syncTrack ? m_catalog.track(*call.syncTrack).device : std::nullopt,
                                   span.endNs);
        }
        if (call.event ||
            (call.role == Role::StreamSync && call.syncTrack && m_catalog.track(*call.syncTrack).stream)) {
            const NodeId own = call.event ? m_gpu.endIfDone(m_events.workOf(*call.event), span.endNs)
                                          : m_gpu.streamEnd(*call.syncTrack, span.endNs);
            // If it went on waiting long after, its stream was waiting for another.
            const std::int64_t explainedNs = std::max(m_graph.nsOf(own), span.startNs) + threshold::kLongestLaunchNs;
            return m_graph.join(own,
                                explainedNs < span.endNs ? endedDuring(process, {explainedNs, span.endNs}) : kOrigin);
        }
        ++m_graph.guesses.waits;
        const LaunchPtr& likely = call.role == Role::EventSync ? caller.lastRecorded : caller.lastLaunch;
        const NodeId own = likely ? m_gpu.endIfDone(likely->work, span.endNs) : kOrigin;
        return own != kOrigin && (m_graph.nsOf(own) > span.startNs || span.durationNs() < threshold::kLongestLaunchNs)
                   ? own
                   : m_graph.join(own, endedDuring(process, span));
    }

    NodeId awaitedBy(const Caller& caller) {
        const Call& call = *caller.call;
        const TimeSpan span = call.entry.span;
        const ProcessId process = processOf(call.entry);
        if (isSync(call.role)) {
            return awaitedBySync(caller);
        }
        if (call.role == Role::Free) {
            return m_gpu.deviceEnd(process, {}, span.endNs);
        }
        if (call.role == Role::Query) {
            return caller.polling.end != kOrigin
                       ? endedDuring(process, {m_graph.nsOf(caller.polling.start), span.endNs})
                       : kOrigin;
        }
        if (const WorkPtr work = call.launch ? call.launch->work : nullptr) {
            const bool blocks = call.role == Role::BlockingCopyCall ||
                                (work->copy && m_graph.copies[*work->copy].isPageable) ||
                                work->span.durationNs() > std::max(span.durationNs() / 2, threshold::kLongestLaunchNs);
            return blocks ? m_gpu.endIfDone(work, span.endNs) : kOrigin;
        }
        const bool isQueueFull = m_queued[indexOf(process)] >= kDeepQueue && call.launch &&
                                 span.durationNs() > kBlockedLaunchRatio * caller.usualLaunchNs;
        const bool ranDry = span.durationNs() >= kSuspiciouslyLongCallNs && m_gpu.isIdle(process);
        const std::int64_t lateNs = std::max(span.startNs, span.endNs - threshold::kLongestLaunchNs);
        return isQueueFull || ranDry ? endedDuring(process, {lateNs, span.endNs}) : kOrigin;
    }

    void endCall(std::size_t thread) {
        Caller& caller = m_callers[thread];
        const Call& call = *caller.call;
        const NodeId awaited = awaitedBy(caller);
        const NodeId end = m_threads.advance(thread, call.entry.span.endNs, awaited);
        if (hasSyncRecord(call.role)) {
            m_syncCalls.erase(keyOf(call.entry));
        }
        if (isSync(call.role)) {
            m_graph.nodes[end].followsReadBack = std::exchange(caller.hasReadBack, false);
            // Launches that were captured into a graph never start, and would fill the queue for good.
            if (call.role == Role::DeviceSync) {
                m_queued[indexOf(processOf(call.entry))] = 0;
            }
        } else if (call.role == Role::Query) {
            caller.polling.end = end;
        } else if (call.role == Role::StreamWait) {
            if (!call.event && caller.lastRecorded && caller.awaited.size() < kMostAwaitedEvents) {
                caller.awaited.push_back(caller.lastRecorded);
            }
        } else if (call.launch) {
            call.launch->end = end;
            if (call.role == Role::Launch && m_queued[indexOf(processOf(call.entry))] < kDeepQueue) {
                caller.usualLaunchNs +=
                    (std::min(call.entry.span.durationNs(), kSuspiciouslyLongCallNs) - caller.usualLaunchNs) / 8;
            }
            if (const WorkPtr& work = call.launch->work; work && work->copy) {
                m_graph.copies[*work->copy].callEnd = end;
                m_graph.nodes[end].isPageable = m_graph.copies[*work->copy].isPageable;
                caller.hasReadBack = caller.hasReadBack && call.role != Role::BlockingCopyCall;
            }
        }
        m_threads.close(thread, call.entry.id);
        for (const EventId range : std::exchange(caller.endedRanges, {})) {
            m_threads.close(thread, range);
        }
        caller.call.reset();
    }

    /// Under Windows and WSL the driver hands launches to the GPU only once their thread makes a call that waits.
    [[nodiscard]] bool wasHeldBack(const IndexEntry& work, const LaunchCall& launch, std::int64_t readyNs) const {
        const std::optional<Call>& call = m_callers[launch.thread].call;
        return call && mayWait(call->role) && m_gpu.isIdle(processOf(work)) &&
               call->entry.span.startNs - readyNs > threshold::kLongestUsualCallNs &&
               work.span.startNs - call->entry.span.startNs < kLongestHandOverNs;
    }

    void addWork(const IndexEntry& entry) {
        const auto found = m_launches.find(keyOf(entry));
        const LaunchPtr launch = found != m_launches.end() ? found->second : nullptr;
        const bool isInCall = launch && launch->end == kOrigin;
        const std::int64_t launchedNs =
            !launch ? 0 : m_graph.nsOf(isInCall ? m_threads.lastOf(launch->thread) : launch->end);
        NodeId ready =
            m_gpu.readyFor(entry, m_roles[indexOf(entry.name)], launch.get(), launchedNs, m_events.takeAwaited(entry));
        NodeId launched = launch ? launch->end : kOrigin;
        if (isInCall) {
            const bool waited = isCopyCall(m_graph.contexts[launch->context].role) && m_graph.nsOf(ready) > launchedNs;
            launched = m_threads.advance(launch->thread, entry.span.startNs, waited ? ready : kOrigin);
        } else if (!launch) {
            ++m_graph.guesses.launches;
            ready = ready != kOrigin ? ready : m_threads.latestOf(processOf(entry));
        } else if (wasHeldBack(entry, *launch, std::max(m_graph.nsOf(ready), launchedNs))) {
            ready = m_graph.join(ready, m_threads.lastOf(launch->thread));
        }
        const WorkPtr work = m_gpu.start(
            entry, m_threads.contextWithin(launch ? launch->context : kNoContext, entry.name), ready, launched);
        m_events.noteStarted(entry, work);
        if (launch) {
            noteStarted(entry, *launch, work, launched);
        }
    }

    void noteStarted(const IndexEntry& entry, LaunchCall& launch, const WorkPtr& work, NodeId launched) {
        if (work->copy) {
            Copy& copy = m_graph.copies[*work->copy];
            copy.callEnd = launched;
            m_graph.nodes[launched].isPageable = copy.isPageable;
            m_callers[launch.thread].hasReadBack = m_callers[launch.thread].hasReadBack || !copy.isToDevice;
        }
        std::int64_t& queued = m_queued[indexOf(processOf(entry))];
        queued -= launch.work || queued == 0 ? 0 : 1;
        launch.work = work;
        launch.awaited.clear();
        // Only a graph's launch has more work to come.
        if (!m_catalog.name(m_graph.contexts[launch.context].name).meaning.isGraphCall) {
            for (const std::uint32_t correlation : launch.correlations) {
                m_launches.erase(keyOf(entry, correlation));
            }
        }
    }

    SessionReader& m_reader;
    const Catalog& m_catalog;
    Graph& m_graph;
    std::vector<Role> m_roles;
    GpuTracker m_gpu;
    CudaEvents m_events;
    HostThreads m_threads;
    std::vector<Caller> m_callers;
    /// By process: launches whose work has not started.
    std::vector<std::int64_t> m_queued;
    std::priority_queue<Ending> m_endings;
    std::int64_t m_opened = 0;
    /// Both by process and correlation.
    std::unordered_map<std::uint64_t, LaunchPtr> m_launches;
    std::unordered_map<std::uint64_t, std::size_t> m_syncCalls;
};

} // namespace

std::int64_t analysedEvents(const Session& session) {
    std::int64_t count = 0;
    for (const NameStats& stats : session.index.stats) {
        count += isAnalysed(session.catalog.name(stats.name).kind) ? stats.calls : 0;
    }
    return count;
}

Graph buildGraph(SessionReader& reader, const Progress& progress, const GraphTuning& tuning) {
    constexpr std::int64_t kEventsPerReport = 1 << 14;
    const Session& session = reader.session();
    if (!session.hasTimeline()) {
        throw Error("'{}' has counters and no timeline. 'warpglass metrics' says what limits its kernels.",
                    session.title());
    }
    if (analysedEvents(session) > kMostAnalysedEvents) {
        throw Error(
            "'{}' has more than the {} events that can be analysed. Cut it down with 'warpglass export --from --to'.",
            session.title(), formatCount(kMostAnalysedEvents));
    }
    Graph graph(tuning);
    if (collectives::mayHaveSeveralRanks(session)) {
        graph.job = std::make_shared<const collectives::Job>(collectives::jobOf(reader, progress));
    }
    GraphBuilder builder(reader, graph, progress);
    const std::vector<ProcessId> leftOut = captureTracesOf(reader);
    std::int64_t taken = 0;
    forEachAllowed(reader, {kindsWhere(isAnalysed)}, [&](const IndexEntry& entry, std::int64_t position) {
        if (taken++ % kEventsPerReport == 0) {
            progress(Stage::Analysing, kShareOfBuilding * shareOf(position, session.index.events));
        }
        if (leftOut.empty() || !std::ranges::binary_search(leftOut, session.catalog.track(entry.track).process)) {
            builder.add(entry);
        }
    });
    builder.finish(session.index.wallNs);
    return graph;
}

} // namespace wg::bottlenecks
