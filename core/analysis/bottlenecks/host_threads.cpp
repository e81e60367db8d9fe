#include "core/analysis/bottlenecks/host_threads.h"

#include "core/analysis/summary/frameworks.h"
#include "core/storage/event_filter.h"

namespace wg::bottlenecks {
namespace {

/// A helper makes under this share of the busiest thread's launches and syncs.
constexpr double kHelperCalls = 0.2;

using ThreadKey = std::pair<ProcessId, MaybeInt>;

/// A track of the thread that makes all API calls, if there is just one.
std::optional<TrackId> onlyCallerOf(const Session& session) {
    std::map<ThreadKey, TrackId> callers;
    for (const Row& row : session.index.rows) {
        if (row.kind == RowKind::RuntimeApi || row.kind == RowKind::DriverApi) {
            const Track& track = session.catalog.track(row.track);
            callers[{track.process, track.thread}] = row.track;
        }
    }
    return callers.size() == 1 ? std::optional(callers.begin()->second) : std::nullopt;
}

/// The launches and syncs of each thread that takes part.
std::map<ThreadKey, std::int64_t> callsByThread(SessionReader& reader, const std::vector<Role>& roles,
                                                const Progress& progress) {
    const Session& session = reader.session();
    EventFilter filter{kindsOf({EventKind::RuntimeCall, EventKind::DriverCall})};
    std::ranges::transform(roles, std::back_inserter(filter.names),
                           [](Role role) { return startsWork(role) || isSync(role); });
    std::vector<std::int64_t> callsByTrack(session.catalog.tracks.size());
    // Where one thread makes all calls, the index's totals spare a pass over the events.
    const std::optional<TrackId> onlyCaller = onlyCallerOf(session);
    const TotalsVisitor takeTotals = [&](const OrderNode&, std::span<const NameTotal> totals) {
        for (const NameTotal& total : totals) {
            callsByTrack[indexOf(*onlyCaller)] += total.events;
        }
        return true;
    };
    scan(reader, filter, {0, kMaxSessionNs}, Direction::Later, onlyCaller ? takeTotals : TotalsVisitor(),
         [&](const OrderNode&, std::span<const IndexEntry> entries) {
             progress(Stage::Analysing, 0);
             for (const IndexEntry& entry : entries) {
                 callsByTrack[indexOf(entry.track)] += filter.allows(entry) ? 1 : 0;
             }
             return true;
         });
    std::map<ThreadKey, std::int64_t> threads;
    for (std::size_t id = 0; const Track& track : session.catalog.tracks) {
        if (const std::int64_t calls = callsByTrack[id++]; calls > 0) {
            threads[{track.process, track.thread}] += calls;
        }
    }
    const bool isHostOnly = threads.empty() && !session.index.gpuSpan;
    // XLA's threads hand work around too finely to follow, and some of its rows only repeat the GPU's.
    if (!isHostOnly && usesCodeOf(session.catalog, Origin::TensorFlow)) {
        return threads;
    }
    for (const Row& row : session.index.rows) {
        const Track& track = session.catalog.track(row.track);
        const bool isCode = row.kind == RowKind::Operators || row.kind == RowKind::RuntimeApi;
        if (track.thread && (row.kind == RowKind::Ranges || (isHostOnly && isCode))) {
            threads.try_emplace({track.process, track.thread});
        }
    }
    return threads;
}

} // namespace

HostThreads::HostThreads(SessionReader& reader, Graph& graph, const std::vector<Role>& roles, const Progress& progress)
    : m_catalog(reader.session().catalog), m_graph(graph), m_roles(roles), m_threads(chooseThreads(reader, progress)),
      m_handoffs(m_catalog, graph, m_threads), m_latest(m_catalog.processes.size()),
      m_workersOfProcess(m_catalog.processes.size()) {
    if (!usesCodeOf(m_catalog, Origin::PyTorch)) {
        return;
    }
    for (std::size_t number = 0; number < m_threads.size(); ++number) {
        if (const HostThread& thread = m_threads[number]; !thread.isMain && !thread.isHelper) {
            m_workersOfProcess[indexOf(thread.process)].push_back(number);
        }
    }
}

std::vector<HostThread> HostThreads::chooseThreads(SessionReader& reader, const Progress& progress) {
    const std::map<ThreadKey, std::int64_t> calls = callsByThread(reader, m_roles, progress);
    // The main thread is the one with the most calls, or else the process's first.
    std::vector<std::tuple<std::int64_t, bool, MaybeInt>> mains(m_catalog.processes.size());
    for (const auto& [key, count] : calls) {
        const auto& [process, thread] = key;
        mains[indexOf(process)] =
            std::max(mains[indexOf(process)], {count, thread == m_catalog.process(process).pid, thread});
    }
    const bool hasCalls = std::ranges::any_of(calls, [](const auto& entry) { return entry.second > 0; });
    std::vector<HostThread> threads;
    std::map<ThreadKey, std::size_t> numbers;
    for (const Track& track : m_catalog.tracks) {
        const ThreadKey key(track.process, track.thread);
        const bool isKept = !track.device && calls.contains(key);
        if (isKept && numbers.try_emplace(key, threads.size()).second) {
            const auto [most, isFirst, main] = mains[indexOf(track.process)];
            threads.push_back({.track = static_cast<TrackId>(m_threadOfTrack.size()),
                               .process = track.process,
                               .isMain = track.thread == main,
                               .isHelper = hasCalls && shareOf(calls.at(key), most) < kHelperCalls});
        }
        m_threadOfTrack.push_back(isKept ? std::optional(numbers[key]) : std::nullopt);
    }
    return threads;
}

ContextId HostThreads::contextWithin(ContextId parent, NameId name) {
    // Where ranges are numbered, every turn of a loop has contexts of its own.
    if (m_contextIds.size() == m_graph.tuning.mostKnownContexts) {
        m_contextIds.clear();
    }
    const auto [entry, isNew] =
        m_contextIds.try_emplace(std::uint64_t{parent} << 32U | indexOf(name), m_graph.contexts.size());
    if (isNew) {
        m_graph.contexts.add({parent, name, m_roles[indexOf(name)]});
    }
    return entry->second;
}

void HostThreads::open(std::size_t number, const IndexEntry& entry) {
    HostThread& thread = m_threads[number];
    const ContextId context = contextWithin(thread.context(), entry.name);
    if (!thread.open.empty()) {
        thread.open.back().isWork = false;
    }
    const HostActivity activity = m_catalog.name(entry.name).meaning.activity;
    thread.open.push_back({entry.id, context, entry.span.endNs,
                           activity != HostActivity::Waiting && activity != HostActivity::AwaitingData});
    if (thread.isMain && m_catalog.name(entry.name).meaning.backward == BackwardPart::Pass) {
        lendToOthers(thread, context);
    }
}

void HostThreads::lendToOthers(const HostThread& main, ContextId backward) {
    for (const std::size_t number : m_workersOfProcess[indexOf(main.process)]) {
        m_threads[number].outer = backward;
    }
}

void HostThreads::close(std::size_t thread, EventId event) {
    std::vector<HostThread::Open>& open = m_threads[thread].open;
    const auto closed = std::ranges::find(open.rbegin(), open.rend(), event, &HostThread::Open::event).base() - 1;
    const Context& context = m_graph.contexts[closed->context];
    if (m_threads[thread].isMain && m_catalog.name(context.name).meaning.backward == BackwardPart::Pass) {
        lendToOthers(m_threads[thread], kNoContext);
    }
    // Ranges may overlap without nesting, so those inside it move out.
    auto inner = open.erase(closed);
    for (; inner != open.end(); ++inner) {
        inner->context = contextWithin(inner == open.begin() ? kNoContext : (inner - 1)->context,
                                       m_graph.contexts[inner->context].name);
    }
}

NodeId HostThreads::advance(std::size_t number, std::int64_t ns, NodeId awaited) {
    HostThread& thread = m_threads[number];
    if (thread.last != kOrigin && ns <= m_graph.nsOf(thread.last) && awaited == kOrigin) {
        return thread.last;
    }
    m_handoffs.considerPause(number, ns);
    const auto [before, context] =
        thread.last != kOrigin ? std::pair(thread.last, thread.context()) : m_handoffs.creatorOf(number, ns);
    const NodeId node = m_graph.add(Node{std::max(ns, m_graph.nsOf(before)), before, awaited, context, thread.track,
                                         awaited != kOrigin ? Step::Wait : Step::Host});
    m_handoffs.noteMoment(number, node);
    return thread.last = m_latest[indexOf(thread.process)] = node;
}

} // namespace wg::bottlenecks
