#pragma once

#include "core/storage/index/launch_census.h"
#include "core/storage/tables/catalog.h"

#include <functional>

namespace wg {

/// The work that a range launched on one device.
struct Projection {
    /// One of the device's streams.
    TrackId track{};
    /// From the first start to the last end.
    TimeSpan span;
    /// The sum of its kernels, copies and memsets.
    std::int64_t gpuNs = 0;
    std::int64_t kernels = 0;
};

/// Gives each range and operator the GPU work of the calls that its thread started inside it. It takes events in time
/// order, and remembers only the ranges that are open or still have work in flight.
class RangeProjector {
public:
    /// Called once for each range and device; `position` is the range's place in time order.
    using Sink = std::function<void(const IndexEntry& range, std::int64_t position, const Projection&)>;

    RangeProjector(const Catalog& catalog, LaunchCensus& census, Sink sink);

    void add(const IndexEntry& entry, std::int64_t position);
    void finish();

private:
    /// By device.
    using Work = std::vector<Projection>;
    struct Range {
        IndexEntry entry;
        std::int64_t position = 0;
        Work work;
        /// Pruning can put it into several chains. It is finished with the last of them.
        std::size_t links = 1;
    };
    /// A thread's open ranges form a chain from the innermost outwards. Work is added to the innermost link only, and
    /// passed on when that is let go, so depth costs nothing.
    struct Link {
        std::shared_ptr<Range> range;
        std::shared_ptr<Link> outer;
        /// Of this range and all outside it.
        std::int64_t earliestEndNs = 0;
        std::size_t depth = 0;
        Work work;
        /// Its thread, the links just inside it, and the launches that still await work.
        std::size_t holders = 1;
    };
    struct Thread {
        std::shared_ptr<Link> innermost;
        std::size_t depthAfterPruning = 0;
    };
    struct Launch {
        std::uint32_t awaited = 0;
        bool hasCall = false;
        std::shared_ptr<Link> ranges;
        /// What came before its call, as it can where two clocks disagree.
        Work early;
    };

    void addRange(const IndexEntry& entry, std::int64_t position);
    void addToLaunch(const IndexEntry& entry);
    void merge(Work& work, const Projection& part) const;
    static void push(Thread& thread, std::shared_ptr<Range> range);
    void pop(Thread& thread);
    /// Takes the ranges that have ended out of the chain, wherever they are in it.
    void prune(Thread& thread, std::int64_t nowNs);
    static std::shared_ptr<Link> hold(const std::shared_ptr<Link>& link);
    /// The last to let go of a link passes its work outwards.
    void release(std::shared_ptr<Link> link);

    const Catalog& m_catalog;
    LaunchCensus& m_census;
    Sink m_sink;
    std::vector<std::size_t> m_threadOfTrack;
    std::vector<Thread> m_threads;
    std::unordered_map<std::uint64_t, Launch> m_launches;
};

} // namespace wg
