#include "core/analysis/bottlenecks/handoffs.h"

#include "core/base/progress.h"

#include <numeric>

namespace wg::bottlenecks {
namespace {

constexpr std::int64_t kShortestPauseNs = 100'000;
/// A woken thread runs within this time, even on a busy machine.
constexpr std::int64_t kLongestWakeNs = 1'000'000;
/// A wake counts only if it comes within this share of both the pause and the waker's step.
constexpr double kPromptShare = 0.2;
/// A woken thread can take the processor from its waker, whose range then ends a little later.
constexpr std::int64_t kLongestOvertakeNs = 200'000;
constexpr std::size_t kMostMovers = 9;

/// Moments on either side of a baton, for it to be possible, and clear.
constexpr std::int64_t kLeastMoves = 4;
constexpr std::int64_t kClearMoves = 20;
/// To have stopped, a thread pauses for this many of its usual steps.
constexpr std::int64_t kStepsPerStop = 10;
constexpr std::int64_t kManyMoves = 100;

/// Of a habit's pauses: those that must be answered for it to be a likely wait, and a sure one.
constexpr double kLikelyShare = 0.5;
constexpr double kSureShare = 0.8;
constexpr std::int64_t kLeastPausesOfHabit = 3;
constexpr double kSamePace = 0.05;

} // namespace

Handoffs::Handoffs(const Catalog& catalog, Graph& graph, std::span<const HostThread> threads)
    : m_catalog(catalog), m_graph(graph), m_hosts(threads), m_threads(threads.size()),
      m_processes(catalog.processes.size()), m_pauses(graph.tuning.paging), m_wakers(graph.tuning.paging) {
    for (std::size_t number = 0; number < threads.size(); ++number) {
        if (threads[number].isMain) {
            m_processes[indexOf(threads[number].process)].main = number;
        }
    }
}

Handoffs::Kind Handoffs::kindOf(ContextId context) const {
    return context == kNoContext ? 0
                                 : std::hash<std::string_view>()(m_catalog.name(m_graph.contexts[context].name).stem());
}

std::pair<NodeId, ContextId> Handoffs::creatorOf(std::size_t thread, std::int64_t ns) const {
    const Process& process = m_processes[indexOf(m_hosts[thread].process)];
    if (process.movers.empty()) {
        return {kOrigin, kNoContext};
    }
    const auto hasJustMoved = [&](std::size_t number) {
        return m_hosts[number].last != kOrigin && ns - m_graph.nsOf(m_hosts[number].last) <= kLongestWakeNs;
    };
    const bool hasMainMoved = process.main && m_hosts[*process.main].last != kOrigin;
    const bool isMains = hasMainMoved && (hasJustMoved(*process.main) || !hasJustMoved(process.movers.front()));
    const HostThread& creator = m_hosts[isMains ? *process.main : process.movers.front()];
    const bool isInRange = m_graph.contexts[creator.context()].role == Role::HostCode;
    return {creator.last, isInRange ? creator.context() : kNoContext};
}

void Handoffs::considerPause(std::size_t thread, std::int64_t ns) {
    settleBaton(thread, ns);
    const HostThread& host = m_hosts[thread];
    const Process& process = m_processes[indexOf(host.process)];
    const TimeSpan span{m_graph.nsOf(host.last), ns};
    if (host.last == kOrigin || span.durationNs() < kShortestPauseNs || process.movers.size() < 2 ||
        m_graph.contexts[host.context()].role != Role::HostCode) {
        return;
    }
    const auto [habit, isNew] = m_habitNumbers.try_emplace(
        {thread, kindOf(m_graph.nodes[host.last].context), kindOf(host.context())}, m_habits.size());
    ++(isNew ? m_habits.emplace_back() : m_habits[habit->second]).pauses;
    const std::int64_t othersMoves = process.moments - m_threads[thread].processMoments;
    const bool isNamedWait =
        !host.open.empty() &&
        m_catalog.name(m_graph.contexts[host.context()].name).meaning.activity == HostActivity::Waiting;
    m_pauses.add({.thread = thread,
                  .habit = habit->second,
                  .firstWaker = m_wakers.size(),
                  .isWork = host.isAtWork() && host.open.back().endNs <= ns,
                  .isNamedWait = isNamedWait,
                  .isInBackground = othersMoves >= kManyMoves && host.isHelper});
    for (bool isLatest = true; const std::size_t other : process.movers) {
        if (other != thread) {
            considerWaker(thread, other, span, std::exchange(isLatest, false));
        }
    }
    if (m_pauses.back().wakers == 0) {
        m_pauses.truncate(m_pauses.size() - 1);
    }
}

void Handoffs::considerWaker(std::size_t sleeper, std::size_t other, TimeSpan pause, bool isLatest) {
    const HostThread& host = m_hosts[other];
    Thread& thread = m_threads[other];
    const std::int64_t lastNs = m_graph.nsOf(host.last);
    const auto isPrompt = [&](TimeSpan step) {
        const std::int64_t lagNs = std::abs(pause.endNs - step.endNs);
        return lagNs <= kLongestWakeNs && step.durationNs() >= kShortestPauseNs &&
               shareOf(lagNs, std::min(pause.durationNs(), step.durationNs())) <= kPromptShare;
    };
    const auto keepsPace = [&](TimeSpan step) {
        return shareOf(std::abs(step.durationNs() - pause.durationNs()), pause.durationNs()) < kSamePace;
    };
    const bool isInRange = m_graph.contexts[host.context()].role == Role::HostCode;
    if (lastNs > pause.endNs) {
        return;
    }
    const std::size_t known = m_wakers.size();
    // Of two ranges that end together, the one that waits began later.
    const TimeSpan step{lastNs, host.isAtWork() ? host.open.back().endNs : lastNs};
    const bool mayHaveWaited = !m_pauses.back().isWork || (step.startNs < pause.startNs && !keepsPace(step));
    if (isInRange && mayHaveWaited && step.endNs >= pause.endNs && step.endNs - pause.endNs <= kLongestOvertakeNs &&
        isPrompt(step)) {
        addWaker(m_graph.add(Node{pause.endNs, host.last, kOrigin, host.context(), host.track}),
                 {.kind = kindOf(host.context()), .sign = Sign::Prompt});
        thread.overtakenUntilNs = step.endNs;
    } else if (lastNs <= pause.startNs || m_threads[sleeper].overtakenUntilNs == pause.endNs) {
        return;
    } else if (isPrompt(thread.lastLongStep)) {
        addWaker(host.last,
                 {.kind = thread.lastLongKind, .sign = Sign::Prompt, .keepsPace = keepsPace(thread.lastLongStep)});
    } else if (!host.isAtWork() && thread.wasLastLongWork &&
               std::abs(thread.wokeNs - pause.startNs) <= kLongestWakeNs) {
        addWaker(host.last, {.kind = thread.lastLongKind, .sign = Sign::Fellow});
    } else if (isLatest) {
        addWaker(host.last, {.sign = Sign::Latest});
    }
    if (m_wakers.size() == known) {
        return;
    }
    m_wakers.back().thread = other;
    const std::int64_t moves = m_processes[indexOf(host.process)].moments - m_threads[sleeper].processMoments;
    if (isLatest && isInRange && !thread.baton && moves >= kLeastMoves &&
        pause.endNs - lastNs <= pause.durationNs() / 2) {
        thread.baton = {.waker = known,
                        .sleeper = sleeper,
                        .sleepersMoments = m_threads[sleeper].moments,
                        .movesInPause = moves,

                        .lagNs = pause.endNs - lastNs,
                        .sleptAtWork = m_pauses.back().isWork};
    }
}

void Handoffs::addWaker(NodeId node, const Waker& waker) {
    const NodeId earlier = m_pauses.back().wakers++ > 0 ? m_wakers.back().join : kOrigin;
    m_wakers.add(waker);
    m_wakers.back().join = m_graph.add(
        Node{std::max(m_graph.nsOf(earlier), m_graph.nsOf(node)), earlier, node, kNoContext, {}, Step::Join});
}

void Handoffs::settleBaton(std::size_t thread, std::int64_t ns) {
    const std::optional<Baton> baton = std::exchange(m_threads[thread].baton, std::nullopt);
    const HostThread& host = m_hosts[thread];
    if (!baton ||
        ns - m_graph.nsOf(host.last) < std::max(kShortestPauseNs, m_threads[thread].usualStepNs * kStepsPerStop)) {
        return;
    }
    // One that has ended was joined, however little follows.
    const std::int64_t movesSince = std::max(m_threads[baton->sleeper].moments - baton->sleepersMoments,
                                             ns == kMaxSessionNs && baton->lagNs <= kLongestWakeNs ? kLeastMoves : 0);
    const std::int64_t moves = std::min(baton->movesInPause, movesSince);
    const bool isWork = baton->sleptAtWork || (host.isAtWork() && host.open.back().endNs <= ns);
    if (moves >= kClearMoves || (moves >= kLeastMoves && !isWork)) {
        m_wakers[baton->waker].sign = moves >= kClearMoves ? Sign::ClearBaton : Sign::Baton;
    }
}

void Handoffs::noteMoment(std::size_t thread, NodeId node) {
    const HostThread& host = m_hosts[thread];
    Thread& state = m_threads[thread];
    Process& process = m_processes[indexOf(host.process)];
    const TimeSpan step = m_graph.spanUpTo(m_graph.nodes[node]);
    if (!m_pauses.empty() && m_pauses.back().node == kOrigin) {
        m_pauses.back().node = node;
    }
    if (state.moments++ == 0) {
        state.firstNs = state.wokeNs = step.endNs;
    } else if (step.durationNs() >= kShortestPauseNs) {
        state.lastLongStep = step;
        state.lastLongKind = kindOf(host.context());
        state.wasLastLongWork = host.isAtWork();
        state.wokeNs = host.isAtWork() ? state.wokeNs : step.endNs;
        state.workNs += host.isAtWork() ? step.durationNs() : 0;
    }
    state.usualStepNs += (std::min(step.durationNs(), kShortestPauseNs) - state.usualStepNs) / 8;
    state.processMoments = ++process.moments;
    if (process.movers.empty() || process.movers.front() != thread) {
        std::erase(process.movers, thread);
        process.movers.insert(process.movers.begin(), thread);
        process.movers.resize(std::min(process.movers.size(), kMostMovers));
    }
}

std::vector<Handoffs::Waker> Handoffs::wakersOf(const Pause& pause) const {
    using Iterator = PagedArray<Waker>::Iterator;
    return {Iterator(m_wakers, pause.firstWaker), Iterator(m_wakers, pause.firstWaker + pause.wakers)};
}

/// Also takes the sign from the wakers that are left out of the tie.
std::optional<Tie> Handoffs::judge(const Pause& pause, std::span<Waker> wakers) const {
    const Habit& habit = m_habits[pause.habit];
    const Waker strongest = std::ranges::max(wakers, {}, &Waker::sign);
    const double answeredShare = shareOf(habit.answered, habit.pauses);
    const bool isSure = habit.pauses >= kLeastPausesOfHabit && answeredShare >= kSureShare;
    const bool isLikely = answeredShare >= kLikelyShare;
    if (strongest.sign == Sign::ClearBaton || (strongest.sign >= Sign::Prompt && (pause.isWork ? isSure : isLikely))) {
        // One false tie to a thread that goes its own way would pin the whole run.
        const auto usualness = [&](const Waker& waker) { return shareOf(habit.wakers.at(waker.kind), habit.pauses); };
        const Waker* best = nullptr;
        for (const Waker& waker : wakers) {
            const bool isBetter = best == nullptr || usualness(waker) > usualness(*best);
            best = waker.sign == strongest.sign && isBetter ? &waker : best;
        }
        for (Waker& waker : wakers) {
            if (&waker != best && (waker.sign == Sign::Latest || usualness(waker) < kSureShare)) {
                waker.sign = Sign::None;
            }
        }
        if (strongest.sign == Sign::ClearBaton || (isSure && !pause.isWork)) {
            return Tie::Firm;
        }
        return pause.isWork && strongest.keepsPace ? Tie::Unlikely : Tie::Likely;
    }
    // A sure habit covers the odd pause whose thread woke late.
    const bool isHabitual = isSure && wakers.front().thread == habit.answerer;
    const bool mayBeWait = isHabitual || pause.isInBackground || pause.isNamedWait || strongest.sign >= Sign::Prompt;
    if (pause.isWork || !mayBeWait) {
        return std::nullopt;
    }
    std::ranges::for_each(wakers.subspan(1), [](Waker& waker) { waker.sign = Sign::None; });
    if (isHabitual) {
        return Tie::Firm;
    }
    return pause.isInBackground ? Tie::Likely : Tie::Unlikely;
}

void Handoffs::tie(const Pause& pause) {
    std::vector<Waker> wakers = wakersOf(pause);
    const std::optional<Tie> verdict = judge(pause, wakers);
    if (!verdict) {
        return;
    }
    for (const Waker& waker : wakers) {
        Node& join = m_graph.nodes[waker.join];
        join.other = waker.sign == Sign::None ? kOrigin : join.other;
        join.ns = std::max(m_graph.nsOf(join.before), m_graph.nsOf(join.other));
        if (waker.sign >= Sign::Fellow && waker.sign != Sign::Latest && verdict != Tie::Unlikely) {
            m_threads[pause.thread].isTied = m_threads[waker.thread].isTied = true;
        }
    }
    Node& woken = m_graph.nodes[pause.node];
    woken.other = wakers.back().join;
    m_graph.noteFollowing(pause.node, woken.other);
    woken.step = Step::Handoff;
    woken.tie = *verdict;
    m_graph.hasTies.at(indexOf(*verdict)) = true;
    m_graph.guesses.handoffs += verdict != Tie::Unlikely ? 1 : 0;
}

/// A thread that ends with the rest may have been told to stop, and would then end sooner with them.
Tie Handoffs::tieOfEnd(std::size_t thread, std::int64_t othersEndNs) const {
    const HostThread& host = m_hosts[thread];
    const Thread& state = m_threads[thread];
    const std::int64_t endNs = m_graph.nsOf(host.last);
    const std::int64_t lifeNs = endNs - state.firstNs;
    // Its time between two looks at whether to go on.
    const std::int64_t stepNs = std::max(state.lastLongStep.durationNs(), lifeNs / state.moments * 2);
    const std::int64_t turnNs = saturatingAdd(stepNs, stepNs);
    if (host.isHelper && endNs - othersEndNs <= turnNs) {
        return Tie::Unlikely;
    }
    if (host.isMain || state.isTied || std::abs(endNs - othersEndNs) > turnNs || lifeNs < turnNs) {
        return Tie::Firm;
    }
    return shareOf(state.workNs, lifeNs) < kLikelyShare ? Tie::Unlikely : Tie::Likely;
}

NodeId Handoffs::finish(NodeId gpuEnd) {
    for (std::size_t thread = 0; thread < m_threads.size(); ++thread) {
        settleBaton(thread, kMaxSessionNs);
    }
    for (const Pause& pause : m_pauses) {
        Habit& habit = m_habits[pause.habit];
        const std::vector<Waker> wakers = wakersOf(pause);
        std::vector<Kind> kinds;
        for (const Waker& waker : wakers) {
            if (std::ranges::count(kinds, waker.kind) == 0) {
                habit.wakers[kinds.emplace_back(waker.kind)] += waker.sign == Sign::Latest ? 0 : 1;
            }
        }
        if (const Waker strongest = std::ranges::max(wakers, {}, &Waker::sign); strongest.sign >= Sign::Prompt) {
            ++habit.answered;
            habit.answerer = strongest.thread;
        }
    }
    std::ranges::for_each(m_pauses, [this](const Pause& pause) { tie(pause); });

    std::vector<std::size_t> order(m_threads.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](std::size_t thread) { return std::pair(m_hosts[thread].isHelper, !m_hosts[thread].isMain); });
    NodeId end = gpuEnd;
    for (const std::size_t thread : order) {
        if (const NodeId last = m_hosts[thread].last; last != kOrigin) {
            end = m_graph.join(end, last, Step::Join, tieOfEnd(thread, m_graph.nsOf(end)));
        }
    }
    return end;
}

} // namespace wg::bottlenecks
