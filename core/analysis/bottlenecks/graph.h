#pragma once

#include "core/analysis/paging/paged_array.h"
#include "core/model/entities.h"

#include <deque>
#include <map>
#include <memory>

namespace wg::collectives {
struct Job;
} // namespace wg::collectives

// A run as a graph of moments, each of which had to follow one or two others.
namespace wg::bottlenecks {

using NodeId = std::uint32_t;
/// Time 0, and also "none".
inline constexpr NodeId kOrigin = 0;

using ContextId = std::uint32_t;
/// Outside every range and call.
inline constexpr ContextId kNoContext = 0;

/// A name within the ranges and the call that enclose it, or that launched it. Parents come before their children.
struct Context {
    ContextId parent = kNoContext;
    NameId name{};
    Role role = Role::HostCode;
};

/// How a node follows `before` and `other`.
enum class Step : std::uint8_t {
    /// The thread worked since `before`.
    Host,
    /// The thread, in a call since `before`, also needed the GPU to reach `other`.
    Wait,
    /// The thread slept since `before`, until another thread reached `other`.
    Handoff,
    /// The stream was ready at `before`, and the work launched at `other`.
    GpuStart,
    /// Also a point on the way there.
    GpuEnd,
    /// The later of two.
    Join,
    /// The same, where `other` is work that held `before` up only because one of them is on the default stream.
    DefaultStreamJoin,
    /// The same, of the starts of one collective on two GPUs.
    PeerJoin,
    /// What follows the last thing that the graph knows of.
    Tail,
};

constexpr bool isOnHost(Step step) {
    return step == Step::Host || step == Step::Wait || step == Step::Handoff;
}

/// How sure it is that a node had to follow `other`. Either way the recorded run comes out the same.
enum class Tie : std::uint8_t { Firm, Likely, Unlikely };

/// Which ties hold: only the firm ones, the likely ones too, or all.
enum class TieReading : std::uint8_t { Loose, Likely, Tight };

struct Node {
    std::int64_t ns = 0;
    NodeId before = kOrigin;
    NodeId other = kOrigin;
    /// Of the time that leads up to it.
    ContextId context = kNoContext;
    TrackId track : 23 = TrackId();
    Step step : 4 = Step::Host;
    Tie tie : 2 = Tie::Firm;
    /// Of a sync: a copy to the host came before it, which the thread may be about to read.
    bool followsReadBack : 1 = false;
    /// Of a part of a call: it copies pageable memory.
    bool isPageable : 1 = false;
    /// By a node beyond the reach of a replay's window.
    bool isFollowedFromAfar : 1 = false;
};

/// The least time from each of a node's two to it. In the run, the one that binds took exactly that long.
struct Edges {
    std::int64_t beforeNs = 0;
    std::int64_t otherNs = 0;
    bool otherBinds = false;
    bool hasOther = false;
};

struct Work {
    NodeId start = kOrigin;
    NodeId end = kOrigin;
};

/// Between the host and a device.
struct Copy {
    /// Among the graph's work.
    std::uint32_t work = 0;
    /// The last node of its call.
    NodeId callEnd = kOrigin;
    MaybeInt bytes;
    bool isToDevice = false;
    /// Both false if unknown.
    bool isPageable = false;
    bool isPinned = false;
    bool overlapsCompute = false;
};

/// How many dependencies the trace left to inference.
struct Guesses {
    std::int64_t launches = 0;
    std::int64_t waits = 0;
    std::int64_t streamWaits = 0;
    std::int64_t handoffs = 0;
};

/// Tests shrink these, to reach the paths of large sessions with a few hundred events.
struct GraphTuning {
    PagingTuning paging;
    /// A replay remembers the times of this many nodes, and of those that are followed from afar. A power of two.
    NodeId windowNodes = 1U << 19U;
    /// A table of this many contexts is begun anew, which only makes some of them twice.
    std::size_t mostKnownContexts = std::size_t{1} << 19U;
    /// Beyond this many launches that may still start work, and that many for each process, the older half is
    /// forgotten.
    std::size_t mostOpenLaunches = 250'000;
    std::size_t mostQueuedLaunches = 4096;
};

/// All of it that grows with the run is paged.
struct Graph {
    explicit Graph(const GraphTuning& itsTuning)
        : tuning(itsTuning), nodes({tuning.paging.pageBits, tuning.paging.residentBytes * kNodesShare}),
          contexts(tuning.paging), work(tuning.paging), copies(tuning.paging), bareLaunches(tuning.paging) {
        nodes.add(Node());
        contexts.add({});
    }

    /// The nodes keep this many times as much in memory as any other list.
    static constexpr std::size_t kNodesShare = 8;

    GraphTuning tuning;
    /// Each comes after those that it follows. The last is the end of the run.
    PagedArray<Node> nodes;
    PagedArray<Context> contexts;
    /// In the order of their starts.
    PagedArray<Work> work;
    PagedArray<Copy> copies;
    /// Typical of this run: from a launch to its work on an idle stream, and between two that were queued.
    MaybeInt launchLatencyNs;
    std::int64_t streamGapNs = 0;
    Guesses guesses;
    /// By `Tie`.
    std::array<bool, 3> hasTies{};
    /// The ends of the calls whose kernels are not in the trace, in time order.
    PagedArray<NodeId> bareLaunches;
    /// Null unless several ranks may communicate.
    std::shared_ptr<const collectives::Job> job;

    [[nodiscard]] std::int64_t nsOf(NodeId node) const { return nodes[node].ns; }
    [[nodiscard]] const Context& contextOf(const Node& node) const { return contexts[node.context]; }
    [[nodiscard]] Role roleAt(NodeId node) const { return contextOf(nodes[node]).role; }
    [[nodiscard]] TimeSpan spanOf(Work each) const { return {nsOf(each.start), nsOf(each.end)}; }
    [[nodiscard]] TimeSpan spanUpTo(const Node& node) const { return {nsOf(node.before), node.ns}; }
    /// Zeroed, with an entry for each.
    template <typename Entry>
    [[nodiscard]] PagedArray<Entry> tableOfContexts() const {
        return PagedArray<Entry>(tuning.paging, contexts.size());
    }
    [[nodiscard]] NodeId last() const { return static_cast<NodeId>(nodes.size() - 1); }

    NodeId add(const Node& node) {
        hasTies.at(indexOf(node.tie)) = true;
        nodes.add(node);
        noteFollowing(last(), node.before);
        noteFollowing(last(), node.other);
        return last();
    }
    [[nodiscard]] bool isFar(NodeId later, NodeId earlier) const { return later - earlier >= tuning.windowNodes; }
    void noteFollowing(NodeId later, NodeId earlier) {
        if (earlier != kOrigin && isFar(later, earlier)) {
            nodes[earlier].isFollowedFromAfar = true;
        }
    }
    /// Adds a node only if there are two different ones to join.
    NodeId join(NodeId before, NodeId other, Step step = Step::Join, Tie tie = Tie::Firm) {
        if (other == kOrigin || other == before || (before == kOrigin && step == Step::Join)) {
            return std::max(before, other);
        }
        return add(Node{std::max(nsOf(before), nsOf(other)), before, other, kNoContext, {}, step, tie});
    }

    [[nodiscard, gnu::always_inline]] Edges edgesOf(const Node& node, TieReading reading = TieReading::Likely) const {
        const std::int64_t beforeNs = node.ns - nsOf(node.before);
        if (node.other == kOrigin || indexOf(node.tie) > indexOf(reading)) {
            return {beforeNs};
        }
        const std::int64_t otherNs = node.ns - nsOf(node.other);
        const bool otherBinds = otherNs < beforeNs;
        const std::int64_t leastNs = std::min(beforeNs, otherNs);
        switch (node.step) {
        // A call that returned at once shows how long it takes; one that waited, how long it needed after the wait.
        case Step::Wait: return {std::max<std::int64_t>(leastNs, 0), leastNs, otherBinds, true};
        case Step::Handoff: return {0, otherNs, true, true};
        case Step::GpuStart:
            return otherBinds ? Edges{std::min(streamGapNs, otherNs), otherNs, true, true}
                              : Edges{beforeNs,
                                      std::min(otherNs, launchLatencyNs.value_or(std::max<std::int64_t>(beforeNs, 0))),
                                      false, true};
        default: return {0, 0, otherBinds, true};
        }
    }
    /// The time that a node adds, without what it spent waiting for `other`.
    [[nodiscard]] TimeSpan ownSpanOf(const Node& node) const {
        const Edges edges = edgesOf(node);
        return {node.ns - std::max<std::int64_t>(edges.otherBinds ? edges.otherNs : edges.beforeNs, 0), node.ns};
    }

    /// Goes back from `id` along what held each node up, and visits the pieces that tile `span`, the latest first.
    template <typename Visit>
    void walkBack(NodeId id, TimeSpan span, Visit visit) const {
        while (span.durationNs() > 0) {
            const Node& node = nodes[id];
            id = edgesOf(node).otherBinds ? node.other : node.before;
            if (const std::int64_t startNs = std::max(nsOf(id), span.startNs); startNs < span.endNs) {
                visit(node, TimeSpan{startNs, std::exchange(span.endNs, startNs)});
            }
        }
    }
};

} // namespace wg::bottlenecks
