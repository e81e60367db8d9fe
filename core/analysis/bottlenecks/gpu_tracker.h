#pragma once

#include "core/analysis/bottlenecks/graph.h"
#include "core/analysis/paging/event_map.h"
#include "core/storage/session.h"

#include <boost/smart_ptr/local_shared_ptr.hpp>
#include <boost/smart_ptr/make_local_shared.hpp>

#include <queue>
#include <unordered_map>

namespace wg::bottlenecks {

struct RunningWork;
struct LaunchCall;
/// One thread builds the graph, and atomic counts would take a tenth of its time.
using WorkPtr = boost::local_shared_ptr<RunningWork>;
using LaunchPtr = boost::local_shared_ptr<LaunchCall>;

/// A call that may start GPU work.
struct LaunchCall {
    ContextId context = kNoContext;
    std::size_t thread = 0;
    /// Empty while the thread is still in it.
    NodeId end = kOrigin;
    /// The runtime's and the driver's.
    std::array<std::uint32_t, 2> correlations{};
    /// The latest that it started.
    WorkPtr work;
    /// The launches that its stream is taken to wait for, through events that the trace does not describe.
    std::vector<LaunchPtr> awaited;
};

struct RunningWork {
    /// Among the graph's work.
    std::uint32_t number = 0;
    TimeSpan span;
    TrackId track{};
    ContextId context = kNoContext;
    /// Among the graph's copies.
    std::optional<std::size_t> copy;
    /// The starts so far of the collective that it is part of.
    std::shared_ptr<NodeId> peers;
};

/// The GPU's half of building the graph: what has run on each stream, and what new work had to wait for.
class GpuTracker {
public:
    /// The two clocks disagree by up to this much, so work may seem to end after a wait for it.
    static constexpr std::int64_t kSkewNs = 5000;

    GpuTracker(SessionReader& reader, Graph& graph);

    /// Call it before anything that happens at this time.
    void advanceTo(std::int64_t ns);
    /// Where the stream of `entry` and all else that it needs are ready. `launchedNs` is when it was launched, and
    /// `awaited` what its stream is known to have waited for through events.
    NodeId readyFor(const IndexEntry& entry, Role role, const LaunchCall* launch, std::int64_t launchedNs,
                    std::span<const WorkPtr> awaited);
    /// The work that `readyFor` was just asked about.
    WorkPtr start(const IndexEntry& entry, ContextId context, NodeId ready, NodeId launched);

    NodeId endOf(RunningWork& work);
    /// These four give the end of what was done by `ns`, or the origin.
    NodeId endIfDone(const WorkPtr& work, std::int64_t ns);
    NodeId streamEnd(TrackId stream, std::int64_t ns);
    NodeId deviceEnd(ProcessId process, MaybeInt device, std::int64_t ns);
    NodeId latestEnd(ProcessId process, std::int64_t ns);
    [[nodiscard]] bool isIdle(ProcessId process) const { return m_processes[indexOf(process)].running == 0; }

    /// The end of everything.
    NodeId finish();

private:
    struct StreamState {
        WorkPtr last;
        /// The end of all before `last`.
        NodeId earlier = kOrigin;
        bool isUnsynced = false;
    };
    struct DeviceState {
        /// To the host, and to the device. Each direction has one engine.
        std::array<WorkPtr, 2> lastCopies;
        std::int64_t computeEndNs = 0;
        /// The kernel that started last, and the last with enough blocks to fill the device.
        WorkPtr lastKernel;
        WorkPtr lastFilling;
        /// A copy or a set that does not involve the host.
        WorkPtr lastInnerCopy;
        /// The latest kernels with their correlations, in a session that has collectives.
        std::deque<std::pair<std::uint32_t, WorkPtr>> recentKernels;
    };
    struct ProcessState {
        std::vector<TrackId> unsynced;
        WorkPtr lastEnded;
        WorkPtr lastStarted;
        std::int64_t running = 0;
    };
    struct EndsLater {
        bool operator()(const WorkPtr& a, const WorkPtr& b) const { return a->span.endNs > b->span.endNs; }
    };

    void findCollectives();
    [[nodiscard]] std::optional<Copy> copyOf(const IndexEntry& entry) const;
    NodeId joinBlocker(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs, bool hasEventWait);
    bool fillsDevice(const IndexEntry& kernel);
    /// How far a kernel had got by then.
    NodeId progressOf(RunningWork& kernel, std::int64_t ns);
    [[nodiscard]] std::int64_t launchNsOf(const RunningWork& work) const {
        return m_graph.nsOf(m_graph.nodes[m_graph.work[work.number].start].other);
    }
    NodeId waitBehind(RunningWork& blocker, const IndexEntry& entry, NodeId ready, std::int64_t launchedNs, Tie tie);
    NodeId joinFullDevice(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs);
    NodeId joinBusyDevice(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs);
    NodeId joinProducer(const IndexEntry& collective, NodeId ready);
    void joinPeers(const IndexEntry& entry, RunningWork& work, NodeId start);
    ProcessState& processOf(TrackId track) { return m_processes[indexOf(m_catalog.track(track).process)]; }
    DeviceState& deviceOf(TrackId track) { return m_devices[m_deviceOfTrack[indexOf(track)]]; }

    SessionReader& m_reader;
    const Catalog& m_catalog;
    Graph& m_graph;
    std::vector<StreamState> m_streams;
    std::vector<std::size_t> m_deviceOfTrack;
    std::vector<DeviceState> m_devices;
    std::vector<ProcessState> m_processes;
    std::vector<const NameStats*> m_statsOfName;
    std::priority_queue<WorkPtr, std::vector<WorkPtr>, EndsLater> m_running;
    /// Of each kernel that has peers: its collective, by the job's number.
    EventMap<std::size_t> m_collectiveOfKernel;
    /// By that number: the starts so far, and how many.
    std::unordered_map<std::size_t, std::pair<std::shared_ptr<NodeId>, std::size_t>> m_openCollectives;
    /// By kernel: from which duration on a launch is taken to fill its device. Worked out when first needed.
    std::unordered_map<NameId, MaybeInt> m_fillsFromNs;
    bool m_hasCollectives = false;
    std::optional<Copy> m_pendingCopy;
    std::vector<std::int64_t> m_latenciesNs;
    std::vector<std::int64_t> m_gapsNs;
};

} // namespace wg::bottlenecks
