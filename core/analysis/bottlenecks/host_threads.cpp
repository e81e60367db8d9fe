#include "core/analysis/bottlenecks/host_threads.h"

#include "core/storage/event_filter.h"

namespace wg::bottlenecks {
namespace {

/// For one thread to have handed over to another, each must rest this long while the other makes this many moves.
constexpr std::int64_t kShortestRestNs = 100'000;
constexpr std::int64_t kLeastMoves = 4;
/// A thread that rests for this share of the run, while others make this many moves, is waiting for them in any case.
constexpr double kLongRest = 0.1;
constexpr std::int64_t kManyMoves = 100;

/// So is a helper, however short its rest: one that makes under this share of the busiest thread's calls.
constexpr double kHelperCalls = 0.2;

using ThreadKey = std::pair<ProcessId, MaybeInt>;

} // namespace

HostThreads::HostThreads(SessionReader& reader, Graph& graph, const std::vector<Role>& roles, const Progress& progress)
    : m_graph(graph), m_roles(roles) {
    const Catalog& catalog = reader.session().catalog;
    EventFilter filter{kindsOf({EventKind::RuntimeCall, EventKind::DriverCall})};
    std::ranges::transform(roles, std::back_inserter(filter.names),
                           [](Role role) { return startsWork(role) || isSync(role); });
    std::vector<std::int64_t> callsByTrack(catalog.tracks.size());
    scan(reader, filter, {0, kMaxSessionNs}, Direction::Later, {},
         [&](const OrderNode&, std::span<const IndexEntry> entries) {
             progress(Stage::Analysing, 0);
             for (const IndexEntry& entry : entries) {
                 callsByTrack[indexOf(entry.track)] += filter.allows(entry) ? 1 : 0;
             }
             return true;
         });
    std::map<ThreadKey, std::int64_t> drivers;
    std::vector<std::int64_t> mostCalls(catalog.processes.size());
    for (std::size_t id = 0; const Track& track : catalog.tracks) {
        if (const std::int64_t calls = callsByTrack[id++]; calls > 0) {
            std::int64_t& most = mostCalls[indexOf(track.process)];
            most = std::max(most, drivers[{track.process, track.thread}] += calls);
        }
    }
    std::map<ThreadKey, std::size_t> numbers;
    for (const Track& track : catalog.tracks) {
        const ThreadKey key(track.process, track.thread);
        const bool isKept = !track.device && (drivers.contains(key) ||
                                              (track.thread && !reader.session().index.gpuSpan && drivers.empty()));
        if (isKept && numbers.try_emplace(key, m_threads.size()).second) {
            const bool isHelper =
                drivers.contains(key) && shareOf(drivers[key], mostCalls[indexOf(track.process)]) < kHelperCalls;
            m_threads.push_back({static_cast<TrackId>(m_threadOfTrack.size()), track.process, isHelper});
        }
        m_threadOfTrack.push_back(isKept ? std::optional(numbers[key]) : std::nullopt);
    }
    m_latest.resize(catalog.processes.size());
    m_moments.resize(catalog.processes.size());
}

ContextId HostThreads::contextOf(std::size_t thread) const {
    return m_threads[thread].open.empty() ? kNoContext : m_threads[thread].open.back().context;
}

ContextId HostThreads::contextWithin(ContextId parent, NameId name) {
    const auto [entry, isNew] =
        m_contextIds.try_emplace(std::uint64_t{parent} << 32U | indexOf(name), m_graph.contexts.size());
    if (isNew) {
        m_graph.contexts.push_back({parent, name, m_roles[indexOf(name)]});
    }
    return entry->second;
}

void HostThreads::open(std::size_t thread, EventId event, NameId name) {
    m_threads[thread].open.push_back({event, contextWithin(contextOf(thread), name)});
}

void HostThreads::close(std::size_t thread, EventId event) {
    std::vector<Open>& open = m_threads[thread].open;
    // Ranges may overlap without nesting, so those inside it move out.
    auto inner = open.erase(std::ranges::find(open.rbegin(), open.rend(), event, &Open::event).base() - 1);
    for (; inner != open.end(); ++inner) {
        inner->context = contextWithin(inner == open.begin() ? kNoContext : (inner - 1)->context,
                                       m_graph.contexts[inner->context].name);
    }
}

NodeId HostThreads::advance(std::size_t number, std::int64_t ns, NodeId awaited) {
    Thread& thread = m_threads[number];
    if (thread.last != kOrigin && ns <= m_graph.nsOf(thread.last) && awaited == kOrigin) {
        return thread.last;
    }
    settleBaton(thread, ns);
    NodeId& latest = m_latest[indexOf(thread.process)];
    // A thread is taken to be started by whichever ran last.
    const NodeId before = thread.last != kOrigin ? thread.last : latest;
    const NodeId node = m_graph.add(Node{std::max(ns, m_graph.nsOf(before)), before, awaited, contextOf(number),
                                         thread.track, awaited != kOrigin ? Step::Wait : Step::Host});
    if (before != latest && m_graph.roleAt(node) == Role::HostCode) {
        considerHandoff(number, node);
    }
    ++thread.moments;
    thread.processMoments = ++m_moments[indexOf(thread.process)];
    return thread.last = latest = node;
}

void HostThreads::considerHandoff(std::size_t number, NodeId node) {
    const Thread& thread = m_threads[number];
    const NodeId latest = m_latest[indexOf(thread.process)];
    const std::size_t giver = *threadOf(m_graph.nodes[latest].track);
    Node& woken = m_graph.nodes[node];
    const std::int64_t restNs = m_graph.spanUpTo(woken).durationNs();
    const std::int64_t othersMoves = m_moments[indexOf(thread.process)] - thread.processMoments;
    const bool isLongRest =
        (thread.isHelper || shareOf(restNs, m_graph.traced.durationNs()) >= kLongRest) && othersMoves >= kManyMoves;
    const bool mayBeBaton = restNs >= kShortestRestNs && othersMoves >= kLeastMoves && !m_threads[giver].baton &&
                            m_graph.contexts[contextOf(giver)].role == Role::HostCode;
    if (giver != number && m_graph.nsOf(latest) <= woken.ns && (isLongRest || mayBeBaton)) {
        woken.other = latest;
        woken.step = Step::Handoff;
        ++m_graph.guesses.handoffs;
        if (!isLongRest) {
            m_threads[giver].baton = {node, number, thread.moments};
        }
    }
}

void HostThreads::settleBaton(Thread& thread, std::int64_t ns) {
    const std::optional<Baton> baton = std::exchange(thread.baton, std::nullopt);
    if (baton && (ns - m_graph.nsOf(thread.last) < kShortestRestNs ||
                  m_threads[baton->thread].moments - baton->itsMoments < kLeastMoves)) {
        Node& woken = m_graph.nodes[baton->woken];
        woken.other = kOrigin;
        woken.step = Step::Host;
        --m_graph.guesses.handoffs;
    }
}

} // namespace wg::bottlenecks
