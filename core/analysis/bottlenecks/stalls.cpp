#include "core/analysis/bottlenecks/stalls.h"

#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/kernel/page_faults.h"
#include "core/storage/event_filter.h"

namespace wg::bottlenecks {
namespace {

constexpr std::int64_t bridgedNsOf(Cause cause) {
    return cause == Cause::PageFaults ? kLongestFaultHandlingNs : 0;
}

void putInOrder(std::vector<Stall>& stalls, std::int64_t bridgedNs) {
    std::ranges::stable_sort(stalls, {}, [](const Stall& stall) { return stall.span.startNs; });
    std::vector<Stall> apart;
    for (const Stall& stall : stalls) {
        if (!apart.empty() && stall.span.startNs < apart.back().span.endNs + bridgedNs) {
            apart.back().span = apart.back().span.united(stall.span);
        } else if (stall.span.durationNs() > 0) {
            apart.push_back(stall);
        }
    }
    stalls = std::move(apart);
}

} // namespace

Stalls::Stalls(SessionReader& reader, const Graph& graph)
    : m_catalog(reader.session().catalog), m_stalls(std::max<std::size_t>(m_catalog.processes.size(), 1)) {
    const Session& session = reader.session();
    for (const UntracedSpan& untraced : session.untraced) {
        m_stalls[indexOf(untraced.process)][indexOf(Cause::NotRecorded)].push_back({untraced.span, untraced.name});
    }
    forEachAllowed(reader, {kindsOf({EventKind::Migration, EventKind::PageFault, EventKind::Overhead})},
                   [&](const IndexEntry& entry, std::int64_t) {
                       const NameClass& meaning = m_catalog.name(entry.name).meaning;
                       if (entry.kind != EventKind::Overhead) {
                           add(entry.track, Cause::PageFaults, {entry.span, entry.name});
                       } else if (meaning.role == Role::Profiler && !meaning.isUntraced) {
                           add(entry.track, Cause::Profiler, {entry.span, entry.name});
                       }
                   });
    if (m_catalog.info.source == "merge") {
        addTimeOutsideFiles(session.index);
    }
    addSetUpRanges(reader);
    addSetUpCalls(graph);
    if (std::ranges::count(m_catalog.names, KernelCall::BeginsCapture,
                           [](const Name& name) { return name.meaning.kernelCall; }) > 0) {
        addCaptures(graph);
    }
    addFirstLaunches(graph);
    if (m_catalog.info.untimed > 0 || std::ranges::count(m_catalog.diagnostics, kLostKernels, &Diagnostic::code) > 0) {
        addLostKernels(graph);
    }
    for (auto& byCause : m_stalls) {
        for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
            putInOrder(byCause[cause], bridgedNsOf(static_cast<Cause>(cause)));
        }
    }
}

void Stalls::add(TrackId track, Cause cause, const Stall& stall) {
    std::vector<Stall>& stalls = m_stalls[indexOf(m_catalog.track(track).process)][indexOf(cause)];
    // Faults and lost kernels come by the million, and mostly in order.
    if (!stalls.empty() && stalls.back().span.durationNs() > 0 && stall.span.startNs >= stalls.back().span.startNs &&
        stall.span.startNs < stalls.back().span.endNs + bridgedNsOf(cause)) {
        stalls.back().span = stalls.back().span.united(stall.span);
    } else {
        stalls.push_back(stall);
    }
}

void Stalls::addSetUpRanges(SessionReader& reader) {
    EventFilter filter{kindsOf({EventKind::Range, EventKind::LibraryCall})};
    std::ranges::transform(m_catalog.names, std::back_inserter(filter.names),
                           [](const Name& name) { return name.meaning.activity == HostActivity::SetUp; });
    forEachAllowed(reader, filter, [this](const IndexEntry& entry, std::int64_t) {
        add(entry.track, Cause::StartUp, {entry.span, entry.name});
    });
}

/// Libraries set themselves up within whichever call needs them first. A call that is slow again and again is not that.
void Stalls::addSetUpCalls(const Graph& graph) {
    constexpr std::size_t kMostPerDevice = 2;
    std::map<std::pair<ProcessId, NameId>, std::vector<TimeSpan>> slowCalls;
    const std::int64_t firstWorkNs = graph.work.empty() ? 0 : graph.nsOf(graph.work.front().start);
    for (const Node& node : graph.nodes) {
        const Context& context = graph.contextOf(node);
        const bool isLaunch = context.role == Role::Launch && node.step == Step::Host;
        if (!isLaunch && context.role != Role::OtherCall && context.role != Role::Free) {
            continue;
        }
        const TimeSpan span = graph.ownSpanOf(node);
        const std::int64_t longestNs =
            context.role == Role::Free ? threshold::kLongestFreeNs : threshold::kLongestPlainCallNs;
        if (span.durationNs() >
            (isLaunch && span.startNs <= firstWorkNs ? threshold::kLongestUsualCallNs : longestNs)) {
            slowCalls[{m_catalog.track(node.track).process, context.name}].push_back(span);
        }
    }
    for (const auto& [key, spans] : slowCalls) {
        const auto [process, name] = key;
        const auto devices =
            std::ranges::count(m_catalog.devices, process, [](const auto& entry) { return entry.first.first; });
        for (const TimeSpan span : spans) {
            const bool isRare =
                spans.size() <= kMostPerDevice * std::max<std::size_t>(static_cast<std::size_t>(devices), 1);
            if (isRare || span.durationNs() > threshold::kLongestStallNs) {
                m_stalls[indexOf(process)][indexOf(Cause::StartUp)].push_back({span, name});
            }
        }
    }
}

/// Launches only go into the graph meanwhile.
void Stalls::addCaptures(const Graph& graph) {
    std::map<TrackId, Stall> captures;
    for (const Node& node : graph.nodes) {
        const Context& context = graph.contextOf(node);
        const KernelCall call =
            context.role == Role::OtherCall ? m_catalog.name(context.name).meaning.kernelCall : KernelCall::None;
        if (call == KernelCall::BeginsCapture) {
            captures.try_emplace(node.track, Stall{graph.ownSpanOf(node), context.name});
        } else if (const auto capture = call == KernelCall::EndsCapture ? captures.find(node.track) : captures.end();
                   capture != captures.end()) {
            add(node.track, Cause::StartUp, {{capture->second.span.startNs, node.ns}, capture->second.name});
            captures.erase(capture);
        }
    }
}

/// A merged file says nothing of the time before and after its own recording.
void Stalls::addTimeOutsideFiles(const IndexTop& index) {
    std::vector<std::optional<TimeSpan>> spans(m_stalls.size());
    for (const Row& row : index.rows) {
        extend(spans[indexOf(m_catalog.track(row.track).process)], row.span);
    }
    for (std::size_t process = 0; process < spans.size(); ++process) {
        const TimeSpan own = spans[process].value_or(TimeSpan{0, index.wallNs});
        std::vector<Stall>& missing = m_stalls[process][indexOf(Cause::NotRecorded)];
        missing.insert(missing.end(), {{{0, own.startNs}}, {{own.endNs, index.wallNs}}});
    }
}

/// A kernel is loaded, or compiled, at its first launch.
void Stalls::addFirstLaunches(const Graph& graph) {
    std::vector<bool> hasRun(m_catalog.names.size());
    auto namesLeft = std::ranges::count_if(m_catalog.names, [](const Name& name) { return isGpuWork(name.kind); });
    for (auto work = graph.work.begin(); work != graph.work.end() && namesLeft > 0; ++work) {
        const Node& start = graph.nodes[(*work).start];
        const Node& launch = graph.nodes[start.other];
        const std::size_t name = indexOf(graph.contextOf(start).name);
        if (!hasRun[name] && graph.contextOf(launch).role == Role::Launch &&
            graph.ownSpanOf(launch).durationNs() > threshold::kLongestUsualCallNs) {
            add(launch.track, Cause::StartUp, {graph.ownSpanOf(launch), graph.contextOf(launch).name});
        }
        namesLeft -= hasRun[name] ? 0 : 1;
        hasRun[name] = true;
    }
}

/// A lost kernel ran after its launch, and before the first work that was launched later.
void Stalls::addLostKernels(const Graph& graph) {
    struct Losses {
        std::deque<NodeId> launches;
        std::int64_t lastStartNs = 0;
    };
    std::vector<Losses> byProcess(m_stalls.size());
    const auto lossesOf = [&](NodeId node) -> Losses& {
        return byProcess[indexOf(m_catalog.track(graph.nodes[node].track).process)];
    };
    const auto settle = [&](Losses& losses, std::int64_t launchedNs, std::int64_t startNs) {
        for (; !losses.launches.empty() && graph.nsOf(losses.launches.front()) < launchedNs;
             losses.launches.pop_front()) {
            const Node& launch = graph.nodes[losses.launches.front()];
            // A launch inside a capture was never meant to run.
            const std::vector<Stall>& setUp =
                m_stalls[indexOf(m_catalog.track(launch.track).process)][indexOf(Cause::StartUp)];
            const auto next =
                std::ranges::lower_bound(setUp, launch.ns, {}, [](const Stall& s) { return s.span.endNs; });
            if (next == setUp.end() || next->span.startNs > launch.ns) {
                add(launch.track, Cause::NotRecorded, {{std::max(launch.ns, losses.lastStartNs), startNs}});
            }
        }
        losses.lastStartNs = startNs;
    };
    for (auto& byCause : m_stalls) {
        putInOrder(byCause[indexOf(Cause::StartUp)], 0);
    }
    for (const NodeId launch : graph.bareLaunches) {
        lossesOf(launch).launches.push_back(launch);
    }
    for (const Work work : graph.work) {
        const Node& start = graph.nodes[work.start];
        settle(lossesOf(work.start), graph.nsOf(start.other), start.ns);
    }
    for (Losses& losses : byProcess) {
        settle(losses, kMaxSessionNs, graph.nsOf(graph.last()));
    }
}

} // namespace wg::bottlenecks
