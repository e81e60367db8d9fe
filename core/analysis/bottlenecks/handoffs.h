#pragma once

#include "core/analysis/bottlenecks/host_thread.h"
#include "core/storage/tables/catalog.h"

#include <span>

namespace wg::bottlenecks {

/// Decides which threads waited for which. A trace does not say, and one thread's waking just as another gets
/// somewhere can be chance. So this notes who may have ended each pause, and ties those pauses whose kind shows a
/// habit.
class Handoffs {
public:
    /// `threads` must outlive it.
    Handoffs(const Catalog& catalog, Graph& graph, std::span<const HostThread> threads);

    /// What a thread's first moment follows, and within which range.
    [[nodiscard]] std::pair<NodeId, ContextId> creatorOf(std::size_t thread, std::int64_t ns) const;
    /// Call it just before a moment is added to a thread, and `noteMoment` just after.
    void considerPause(std::size_t thread, std::int64_t ns);
    void noteMoment(std::size_t thread, NodeId node);

    /// Ties the pauses, and gives the end of the run, which follows `gpuEnd` and the threads.
    NodeId finish(NodeId gpuEnd);

private:
    /// Ranges whose names differ only in a running number have the same.
    using Kind = std::size_t;

    enum class Sign : std::uint8_t {
        None,
        /// It began as the sleeper paused, and is done.
        Fellow,
        /// It is merely the one that moved last.
        Latest,
        /// It finished something long just before the sleeper woke.
        Prompt,
        /// It was busy throughout the pause, and stopped as the sleeper woke.
        Baton,
        /// The same, with so much done on either side that chance is ruled out.
        ClearBaton,
    };
    struct Waker {
        /// A node that joins it to the wakers before it.
        NodeId join = kOrigin;
        std::size_t thread = 0;
        Kind kind = 0;
        Sign sign = Sign::None;
        /// Its step was as long as the pause, as with two threads that merely keep the same pace.
        bool keepsPace = false;
    };
    struct Pause {
        NodeId node = kOrigin;
        std::size_t thread = 0;
        std::size_t habit = 0;
        std::size_t firstWaker = 0;
        std::size_t wakers = 0;
        bool isWork = false;
        bool isNamedWait = false;
        /// A helper's, in which others did much.
        bool isInBackground = false;
    };
    /// The pauses of one thread at one place in its code.
    struct Habit {
        std::int64_t pauses = 0;
        std::int64_t answered = 0;
        std::map<Kind, std::int64_t> wakers;
        /// The thread that last answered one.
        std::size_t answerer = 0;
    };
    struct Baton {
        std::size_t waker = 0;
        std::size_t sleeper = 0;
        std::int64_t sleepersMoments = 0;
        std::int64_t movesInPause = 0;

        std::int64_t lagNs = 0;
        bool sleptAtWork = false;
    };
    struct Thread {
        std::int64_t moments = 0;
        /// Of its process, when it last had one.
        std::int64_t processMoments = 0;
        std::int64_t firstNs = 0;
        /// When it last began, or came out of a pause that was not work.
        std::int64_t wokeNs = 0;
        std::int64_t workNs = 0;
        /// A running mean, of steps that are no pauses.
        std::int64_t usualStepNs = 0;
        TimeSpan lastLongStep;
        Kind lastLongKind = 0;
        /// The end of a range during which it woke another thread, so that it cannot have been waiting for that one.
        std::int64_t overtakenUntilNs = 0;
        bool wasLastLongWork = false;
        bool isTied = false;
        std::optional<Baton> baton;
    };
    struct Process {
        std::int64_t moments = 0;
        /// The few that moved last, the latest first.
        std::vector<std::size_t> movers;
        std::optional<std::size_t> main;
    };

    [[nodiscard]] Kind kindOf(ContextId context) const;
    void considerWaker(std::size_t sleeper, std::size_t other, TimeSpan pause, bool isLatest);
    void addWaker(NodeId node, const Waker& waker);
    void settleBaton(std::size_t thread, std::int64_t ns);
    [[nodiscard]] std::vector<Waker> wakersOf(const Pause& pause) const;
    [[nodiscard]] std::optional<Tie> judge(const Pause& pause, std::span<Waker> wakers) const;
    void tie(const Pause& pause);
    [[nodiscard]] Tie tieOfEnd(std::size_t thread, std::int64_t othersEndNs) const;

    const Catalog& m_catalog;
    Graph& m_graph;
    std::span<const HostThread> m_hosts;
    std::vector<Thread> m_threads;
    std::vector<Process> m_processes;
    std::map<std::tuple<std::size_t, Kind, Kind>, std::size_t> m_habitNumbers;
    std::vector<Habit> m_habits;
    PagedArray<Pause> m_pauses;
    PagedArray<Waker> m_wakers;
};

} // namespace wg::bottlenecks
