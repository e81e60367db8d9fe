#include "core/storage/index/range_projector.h"

namespace wg {

RangeProjector::RangeProjector(const Catalog& catalog, LaunchCensus& census, Sink sink)
    : m_catalog(catalog), m_census(census), m_sink(std::move(sink)) {
    std::map<std::pair<ProcessId, MaybeInt>, std::size_t> threads;
    for (const Track& track : catalog.tracks) {
        m_threadOfTrack.push_back(threads.try_emplace({track.process, track.thread}, threads.size()).first->second);
    }
    m_threads.resize(threads.size());
}

void RangeProjector::merge(Work& work, const Projection& part) const {
    for (Projection& own : work) {
        if (own.track == part.track || m_catalog.track(own.track).device == m_catalog.track(part.track).device) {
            own = {own.track, own.span.united(part.span), saturatingAdd(own.gpuNs, part.gpuNs),
                   own.kernels + part.kernels};
            return;
        }
    }
    work.push_back(part);
}

std::shared_ptr<RangeProjector::Link> RangeProjector::hold(const std::shared_ptr<Link>& link) {
    if (link) {
        ++link->holders;
    }
    return link;
}

void RangeProjector::release(std::shared_ptr<Link> link) {
    while (link && --link->holders == 0) {
        Range& range = *link->range;
        for (const Projection& part : link->work) {
            merge(range.work, part);
            if (link->outer) {
                merge(link->outer->work, part);
            }
        }
        if (--range.links == 0) {
            for (const Projection& projection : range.work) {
                m_sink(range.entry, range.position, projection);
            }
        }
        link = std::exchange(link->outer, {});
    }
}

void RangeProjector::push(Thread& thread, std::shared_ptr<Range> range) {
    const Link* outer = thread.innermost.get();
    const std::int64_t earliestEndNs =
        std::min(range->entry.span.endNs, outer != nullptr ? outer->earliestEndNs : kMaxSessionNs);
    const std::size_t depth = outer != nullptr ? outer->depth + 1 : 1;
    thread.innermost = std::make_shared<Link>(Link{.range = std::move(range),
                                                   .outer = std::move(thread.innermost),
                                                   .earliestEndNs = earliestEndNs,
                                                   .depth = depth});
}

void RangeProjector::pop(Thread& thread) {
    std::shared_ptr<Link> link = std::move(thread.innermost);
    thread.innermost = hold(link->outer);
    release(std::move(link));
}

void RangeProjector::prune(Thread& thread, std::int64_t nowNs) {
    std::vector<std::shared_ptr<Range>> stillOpen;
    while (thread.innermost && thread.innermost->earliestEndNs <= nowNs) {
        if (thread.innermost->range->entry.span.endNs > nowNs) {
            stillOpen.push_back(thread.innermost->range);
            ++stillOpen.back()->links;
        }
        pop(thread);
    }
    for (; !stillOpen.empty(); stillOpen.pop_back()) {
        push(thread, std::move(stillOpen.back()));
    }
    thread.depthAfterPruning = thread.innermost ? thread.innermost->depth : 0;
}

void RangeProjector::addRange(const IndexEntry& entry, std::int64_t position) {
    Thread& thread = m_threads[m_threadOfTrack[indexOf(entry.track)]];
    while (thread.innermost && thread.innermost->range->entry.span.endNs <= entry.span.startNs) {
        pop(thread);
    }
    // Ranges that overlap without nesting end in the middle of the chain. Pruning each time would be quadratic.
    if (thread.innermost && thread.innermost->depth > 2 * thread.depthAfterPruning) {
        prune(thread, entry.span.startNs);
    }
    push(thread, std::make_shared<Range>(Range{entry, position, {}}));
}

void RangeProjector::addToLaunch(const IndexEntry& entry) {
    const std::uint64_t key = LaunchCensus::keyOf(m_catalog.track(entry.track).process, entry.correlation);
    const std::uint32_t expected = m_census.take(key);
    const auto found = expected > 0 ? m_launches.try_emplace(key, Launch{expected}).first : m_launches.find(key);
    if (found == m_launches.end()) {
        return;
    }
    Launch& launch = found->second;
    if (isGpuWork(entry.kind)) {
        --launch.awaited;
        if (launch.ranges || !launch.hasCall) {
            merge(launch.ranges ? launch.ranges->work : launch.early,
                  {entry.track, entry.span, entry.span.durationNs(), entry.kind == EventKind::Kernel ? 1 : 0});
        }
    } else if (!std::exchange(launch.hasCall, true)) {
        Thread& thread = m_threads[m_threadOfTrack[indexOf(entry.track)]];
        prune(thread, entry.span.startNs);
        launch.ranges = hold(thread.innermost);
        for (const Projection& part : launch.ranges ? launch.early : Work()) {
            merge(launch.ranges->work, part);
        }
    }
    if (launch.hasCall && launch.awaited == 0) {
        release(std::move(launch.ranges));
        m_launches.erase(found);
    }
}

void RangeProjector::add(const IndexEntry& entry, std::int64_t position) {
    if (ownsWork(entry.kind)) {
        addRange(entry, position);
    } else if (entry.correlation != 0 && (isApiCall(entry.kind) || isGpuWork(entry.kind))) {
        addToLaunch(entry);
    }
}

void RangeProjector::finish() {
    for (Thread& thread : m_threads) {
        release(std::move(thread.innermost));
    }
}

} // namespace wg
