#include "core/analysis/bottlenecks/gpu_tracker.h"

#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/collectives/job.h"
#include "core/analysis/kernel/occupancy.h"
#include "core/base/median.h"
#include "core/model/cuda_terms.h"

namespace wg::bottlenecks {
namespace {

/// Work that starts later than this after all that is known to hold it up was waiting for something else.
constexpr std::int64_t kUnexplainedNs = 10'000;
/// No GPU holds work back for long without a reason, so a blocker need only explain most of a long wait.
constexpr std::int64_t kWaitPerUnexplained = 10;
/// A stream's work may seem to overlap by this much from rounding alone.
constexpr std::int64_t kRoundingNs = 2000;
constexpr std::int64_t kUsualStreamGapNs = 1000;
constexpr std::size_t kMostRecentKernels = 1024;
constexpr std::size_t kMostSamples = 100'000;

MaybeInt medianOf(const std::vector<std::int64_t>& values) {
    return values.empty() ? std::nullopt : MaybeInt(lowerMedianOf(values));
}

} // namespace

GpuTracker::GpuTracker(SessionReader& reader, Graph& graph)
    : m_reader(reader), m_catalog(reader.session().catalog), m_graph(graph), m_streams(m_catalog.tracks.size()),
      m_processes(m_catalog.processes.size()), m_statsOfName(m_catalog.names.size()) {
    for (const NameStats& stats : reader.session().index.stats) {
        m_statsOfName[indexOf(stats.name)] = &stats;
        m_hasCollectives = m_hasCollectives || m_catalog.name(stats.name).meaning.role == Role::Communication;
    }
    std::map<std::pair<ProcessId, MaybeInt>, std::size_t> devices;
    for (const Track& track : m_catalog.tracks) {
        m_deviceOfTrack.push_back(devices.try_emplace({track.process, track.device}, devices.size()).first->second);
    }
    m_devices.resize(devices.size());
    findCollectives();
}

void GpuTracker::findCollectives() {
    if (!m_graph.job) {
        return;
    }
    const collectives::Job& job = *m_graph.job;
    for (std::size_t number = 0; number < job.collectives.size(); ++number) {
        if (const auto& collective = job.collectives[number];
            collective.isMatched() && job.groups[collective.group].isOnGpu) {
            for (const collectives::Member member : collective.members) {
                m_collectiveOfKernel.add(job.callOf(member).event, number);
            }
        }
    }
    m_collectiveOfKernel.sort();
}

void GpuTracker::advanceTo(std::int64_t ns) {
    for (; !m_running.empty() && m_running.top()->span.endNs <= ns; m_running.pop()) {
        const WorkPtr& work = m_running.top();
        endOf(*work);
        ProcessState& process = processOf(work->track);
        process.lastEnded = work;
        --process.running;
    }
}

NodeId GpuTracker::endOf(RunningWork& work) {
    Work& nodes = m_graph.work[work.number];
    if (nodes.end == kOrigin) {
        // A collective makes progress only once all of its peers have started.
        const bool needsPeers = work.peers && m_graph.nsOf(*work.peers) <= work.span.endNs;
        nodes.end = m_graph.add(Node{work.span.endNs, needsPeers ? *work.peers : nodes.start, kOrigin, work.context,
                                     work.track, Step::GpuEnd});
    }
    return nodes.end;
}

NodeId GpuTracker::endIfDone(const WorkPtr& work, std::int64_t ns) {
    return work && work->span.endNs <= ns + kSkewNs ? endOf(*work) : kOrigin;
}

NodeId GpuTracker::streamEnd(TrackId stream, std::int64_t ns) {
    const StreamState& state = m_streams[indexOf(stream)];
    const NodeId last = endIfDone(state.last, ns);
    const NodeId earlier = m_graph.nsOf(state.earlier) <= ns + kSkewNs ? state.earlier : kOrigin;
    // Only work that overlapped the last can end after it.
    return last != kOrigin && m_graph.nsOf(earlier) <= state.last->span.startNs + kRoundingNs
               ? last
               : m_graph.join(earlier, last);
}

NodeId GpuTracker::deviceEnd(ProcessId process, MaybeInt device, std::int64_t ns) {
    NodeId end = kOrigin;
    std::erase_if(m_processes[indexOf(process)].unsynced, [&](TrackId stream) {
        StreamState& state = m_streams[indexOf(stream)];
        if ((device && m_catalog.track(stream).device != device) || endIfDone(state.last, ns) == kOrigin) {
            return false;
        }
        end = m_graph.join(end, streamEnd(stream, ns));
        state.isUnsynced = false;
        return true;
    });
    return end;
}

NodeId GpuTracker::latestEnd(ProcessId process, std::int64_t ns) {
    const ProcessState& state = m_processes[indexOf(process)];
    const NodeId ended = endIfDone(state.lastEnded, ns);
    const NodeId ending = endIfDone(state.lastStarted, ns);
    return m_graph.nsOf(ending) > m_graph.nsOf(ended) ? ending : ended;
}

std::optional<Copy> GpuTracker::copyOf(const IndexEntry& entry) const {
    const MaybeInt direction = m_catalog.name(entry.name).meaning.direction;
    const bool isToDevice = direction == kHostToDevice;
    if (entry.kind != EventKind::Memcpy || !(isToDevice || direction == kDeviceToHost)) {
        return std::nullopt;
    }
    const Transfer transfer = m_reader.events().transfer(m_reader.events().event(entry.id));
    const std::string_view memory = memoryKindName(isToDevice ? transfer.sourceKind : transfer.destinationKind);
    return Copy{0, kOrigin, unlessZero(entry.amount()), isToDevice, memory == "pageable", memory == "pinned"};
}

NodeId GpuTracker::readyFor(const IndexEntry& entry, Role role, const LaunchCall* launch, std::int64_t launchedNs,
                            std::span<const WorkPtr> awaited) {
    const std::int64_t nowNs = entry.span.startNs;
    StreamState& stream = m_streams[indexOf(entry.track)];
    NodeId ready = kOrigin;
    if (stream.last && stream.last->span.endNs > nowNs + kRoundingNs) {
        // The nodes of a graph may share a stream and still run together.
        ready = m_graph.work[stream.last->number].start;
        stream.earlier = m_graph.join(stream.earlier, endOf(*stream.last));
    } else {
        ready = stream.earlier = streamEnd(entry.track, nowNs);
    }
    for (const WorkPtr& work : awaited) {
        if (work->span.endNs <= nowNs + kRoundingNs) {
            ready = m_graph.join(ready, endOf(*work));
        }
    }
    const auto guessed = launch != nullptr ? std::span(launch->awaited) : std::span<const LaunchPtr>();
    const bool hasEventWait = !guessed.empty() || !awaited.empty();
    for (const LaunchPtr& recorded : guessed) {
        if (recorded->work && recorded->work->track != entry.track &&
            recorded->work->span.endNs <= nowNs + kRoundingNs) {
            // One that held the work up has shown itself.
            const NodeId end = endOf(*recorded->work);
            const bool binds = m_graph.nsOf(end) > m_graph.nsOf(ready);
            ready = m_graph.join(ready, end, Step::Join, binds ? Tie::Firm : Tie::Likely);
            ++m_graph.guesses.streamWaits;
        }
    }
    m_pendingCopy = role == Role::Copy ? copyOf(entry) : std::nullopt;
    if (m_pendingCopy) {
        const WorkPtr& previous = deviceOf(entry.track).lastCopies[m_pendingCopy->isToDevice ? 1 : 0];
        if (previous && previous->track != entry.track && previous->span.endNs <= nowNs) {
            ready = m_graph.join(ready, endOf(*previous));
        }
    }
    if (role == Role::Communication && !hasEventWait) {
        ready = joinProducer(entry, ready);
    }
    if (role != Role::Compute) {
        return joinBlocker(entry, ready, launchedNs, hasEventWait);
    }
    return joinBusyDevice(entry, joinBlocker(entry, joinFullDevice(entry, ready, launchedNs), launchedNs, hasEventWait),
                          launchedNs);
}

/// Where the trace has no events, a collective likely needs the kernel that was launched just before it.
NodeId GpuTracker::joinProducer(const IndexEntry& collective, NodeId ready) {
    const auto& recent = deviceOf(collective.track).recentKernels;
    const auto next =
        std::ranges::partition_point(recent, [&](const auto& kernel) { return kernel.first < collective.correlation; });
    if (next == recent.begin() || std::prev(next)->second->span.endNs > collective.span.startNs) {
        return ready;
    }
    const NodeId end = endOf(*std::prev(next)->second);
    return m_graph.join(ready, end, Step::Join, m_graph.nsOf(end) > m_graph.nsOf(ready) ? Tie::Firm : Tie::Likely);
}

bool GpuTracker::fillsDevice(const IndexEntry& kernel) {
    // Reading every launch's grid would cost more than all the rest. Far shorter launches may have smaller grids.
    constexpr std::int64_t kLongestPerShortest = 8;
    const auto [known, isNew] = m_fillsFromNs.try_emplace(kernel.name);
    if (isNew && kernel.kind == EventKind::Kernel && m_statsOfName[indexOf(kernel.name)] != nullptr) {
        const Track& track = m_catalog.track(kernel.track);
        const NameStats& stats = *m_statsOfName[indexOf(kernel.name)];
        const LaunchFit fit = fitOf(m_reader.events().launch(m_reader.events().event(stats.longest)),
                                    GpuModel::of(m_catalog.device(track.process, track.device)));
        if (fit.waves() >= 1) {
            known->second = std::min(stats.maxNs / kLongestPerShortest, static_cast<std::int64_t>(stats.medianNs / 2));
        }
    }
    return known->second && kernel.span.durationNs() >= *known->second;
}

NodeId GpuTracker::progressOf(RunningWork& kernel, std::int64_t ns) {
    return kernel.span.endNs <= ns ? endOf(kernel)
                                   : m_graph.add(Node{ns, m_graph.work[kernel.number].start, kOrigin, kernel.context,
                                                      kernel.track, Step::GpuEnd});
}

/// Work that was launched later, and cut in, takes its time from the stream that it held up. But that stream, made
/// faster, would not wait for it to be launched.
NodeId GpuTracker::waitBehind(RunningWork& blocker, const IndexEntry& entry, NodeId ready, std::int64_t launchedNs,
                              Tie tie) {
    const std::int64_t readyNs = m_graph.nsOf(ready);
    const bool hasCutIn =
        launchNsOf(blocker) > launchedNs && readyNs >= launchedNs && readyNs + kUnexplainedNs >= blocker.span.startNs;
    if (!hasCutIn) {
        return m_graph.join(ready, progressOf(blocker, entry.span.startNs), Step::Join, tie);
    }
    const std::int64_t untilNs = std::min(blocker.span.endNs, entry.span.startNs);
    return untilNs > readyNs ? m_graph.add(Node{untilNs, ready, kOrigin, blocker.context, blocker.track, Step::GpuEnd})
                             : ready;
}

/// The blocks of one grid are all handed out before those of the next, whichever stream that is in.
NodeId GpuTracker::joinFullDevice(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs) {
    const WorkPtr& filling = deviceOf(entry.track).lastFilling;
    return filling && filling->track != entry.track && fillsDevice(entry)
               ? waitBehind(*filling, entry, ready, launchedNs, Tie::Firm)
               : ready;
}

/// A kernel that starts late for no other reason, while other work runs, was waiting for SMs. Copies and sets within
/// the GPU use them too.
NodeId GpuTracker::joinBusyDevice(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs) {
    const std::int64_t nowNs = entry.span.startNs;
    const DeviceState& device = deviceOf(entry.track);
    if (nowNs - std::max(m_graph.nsOf(ready), launchedNs) <= threshold::kLongestLaunchNs) {
        return ready;
    }
    for (const auto& [running, tie] : {std::pair(&device.lastFilling, Tie::Firm),
                                       {&device.lastKernel, Tie::Likely},
                                       {&device.lastInnerCopy, Tie::Likely}}) {
        if (*running && (*running)->span.endNs > nowNs) {
            return waitBehind(**running, entry, ready, launchedNs, tie);
        }
    }
    return ready;
}

NodeId GpuTracker::joinBlocker(const IndexEntry& entry, NodeId ready, std::int64_t launchedNs, bool hasEventWait) {
    const std::int64_t knownNs = std::max(m_graph.nsOf(ready), launchedNs);
    const WorkPtr blocker = processOf(entry.track).lastEnded;
    if (!blocker || blocker->span.endNs <= knownNs + kUnexplainedNs) {
        return ready;
    }
    const std::int64_t leftNs = entry.span.startNs - blocker->span.endNs;
    const bool followsAtOnce = leftNs <= threshold::kLongestLaunchNs;
    if (!followsAtOnce && leftNs > (entry.span.startNs - knownNs) / kWaitPerUnexplained) {
        return ready;
    }
    const auto isDefault = [this](TrackId id) {
        const Track& track = m_catalog.track(id);
        return m_catalog.stream(track.process, track.stream).isDefault;
    };
    ++m_graph.guesses.streamWaits;
    const bool isImplicit = followsAtOnce && !hasEventWait && &deviceOf(entry.track) == &deviceOf(blocker->track) &&
                            isDefault(entry.track) != isDefault(blocker->track);
    const bool isLaunchedFirst = launchNsOf(*blocker) <= launchedNs || launchedNs == 0;
    return isImplicit && isLaunchedFirst
               ? m_graph.join(ready, endOf(*blocker), Step::DefaultStreamJoin)
               : waitBehind(*blocker, entry, ready, launchedNs, followsAtOnce ? Tie::Firm : Tie::Likely);
}

WorkPtr GpuTracker::start(const IndexEntry& entry, ContextId context, NodeId ready, NodeId launched) {
    const NodeId node = m_graph.add(Node{entry.span.startNs, ready, launched, context, entry.track, Step::GpuStart});
    const std::int64_t sinceReadyNs = entry.span.startNs - m_graph.nsOf(ready);
    const std::int64_t sinceLaunchNs = entry.span.startNs - m_graph.nsOf(launched);
    if (const std::int64_t delayNs = std::min(sinceReadyNs, sinceLaunchNs);
        launched != kOrigin && sinceReadyNs > 0 && delayNs >= 0 && delayNs <= threshold::kLongestLaunchNs) {
        std::vector<std::int64_t>& samples = sinceLaunchNs < sinceReadyNs ? m_latenciesNs : m_gapsNs;
        if (samples.size() < kMostSamples &&
            (sinceLaunchNs < sinceReadyNs || sinceLaunchNs > sinceReadyNs + kUnexplainedNs)) {
            samples.push_back(delayNs);
        }
    }
    auto work = boost::make_local_shared<RunningWork>(
        RunningWork{static_cast<std::uint32_t>(m_graph.work.size()), entry.span, entry.track, context});
    m_graph.work.add({node});
    DeviceState& device = deviceOf(entry.track);
    if (m_pendingCopy) {
        m_pendingCopy->work = work->number;
        m_pendingCopy->overlapsCompute = device.computeEndNs > entry.span.startNs;
        work->copy = m_graph.copies.size();
        m_graph.copies.add(*m_pendingCopy);
        device.lastCopies[m_pendingCopy->isToDevice ? 1 : 0] = work;
    } else if (m_graph.contexts[context].role == Role::Copy) {
        device.lastInnerCopy = work;
    } else if (m_graph.contexts[context].role == Role::Compute) {
        device.computeEndNs = std::max(device.computeEndNs, entry.span.endNs);
        device.lastKernel = work;
        if (auto& recent = device.recentKernels;
            m_hasCollectives && (recent.empty() || recent.back().first <= entry.correlation)) {
            recent.emplace_back(entry.correlation, work);
            recent.erase(recent.begin(), recent.begin() + (recent.size() > kMostRecentKernels ? 1 : 0));
        }
        if (fillsDevice(entry)) {
            device.lastFilling = work;
        }
        for (const WorkPtr& copy : device.lastCopies) {
            if (copy && copy->span.endNs > entry.span.startNs) {
                m_graph.copies[*copy->copy].overlapsCompute = true;
            }
        }
    }
    joinPeers(entry, *work, node);

    ProcessState& process = processOf(entry.track);
    StreamState& stream = m_streams[indexOf(entry.track)];
    if (!std::exchange(stream.isUnsynced, true)) {
        process.unsynced.push_back(entry.track);
    }
    ++process.running;
    stream.last = process.lastStarted = work;
    m_running.push(work);
    return work;
}

void GpuTracker::joinPeers(const IndexEntry& entry, RunningWork& work, NodeId start) {
    const std::optional<std::size_t> number = m_collectiveOfKernel.find(entry.id);
    if (!number) {
        return;
    }
    const auto collective = m_openCollectives.try_emplace(*number).first;
    auto& [starts, arrived] = collective->second;
    starts = starts ? starts : std::make_shared<NodeId>(start);
    // Peers that are already done, as the root of a broadcast may be, did not wait for this one.
    if (starts.use_count() > 1 || arrived == 0) {
        *starts = m_graph.join(*starts, start, Step::PeerJoin);
        work.peers = starts;
    }
    if (++arrived == m_graph.job->collectives[*number].members.size()) {
        m_openCollectives.erase(collective);
    }
}

NodeId GpuTracker::finish() {
    advanceTo(kMaxSessionNs);
    m_graph.launchLatencyNs = medianOf(m_latenciesNs);
    m_graph.streamGapNs = medianOf(m_gapsNs).value_or(kUsualStreamGapNs);
    NodeId end = kOrigin;
    for (const StreamState& stream : m_streams) {
        end = m_graph.join(m_graph.join(end, stream.earlier), endIfDone(stream.last, kMaxSessionNs));
    }
    return end;
}

} // namespace wg::bottlenecks
