#include "core/analysis/bottlenecks/cuda_events.h"

namespace wg::bottlenecks {
namespace {

/// More than the driver can queue. It bounds the memory for a stream that never runs anything.
constexpr std::size_t kMostOpen = 16'384;

} // namespace

void CudaEvents::settleOldest(StreamState& stream) {
    stream.openMarks.front()->work = stream.last;
    stream.openMarks.pop_front();
}

void CudaEvents::record(ScopedId event, const IndexEntry& sync) {
    StreamState& stream = m_streams[sync.track];
    m_latest[event] = stream.openMarks.emplace_back(std::make_shared<Mark>(Mark{sync.track, sync.correlation}));
    if (stream.openMarks.size() > kMostOpen) {
        settleOldest(stream);
    }
}

CudaEvents::MarkPtr CudaEvents::find(ScopedId event) const {
    const auto found = m_latest.find(event);
    return found == m_latest.end() ? nullptr : found->second;
}

void CudaEvents::addStreamWait(const IndexEntry& sync, MarkPtr mark) {
    std::deque<Wait>& waits = m_streams[sync.track].waits;
    waits.push_back({sync.correlation, std::move(mark)});
    if (waits.size() > kMostOpen) {
        waits.pop_front();
    }
}

WorkPtr CudaEvents::workOf(const Mark& mark) const {
    return mark.work ? *mark.work : m_streams.at(mark.stream).last;
}

std::vector<WorkPtr> CudaEvents::takeAwaited(const IndexEntry& work) {
    std::vector<WorkPtr> awaited;
    for (std::deque<Wait>& waits = m_streams[work.track].waits;
         !waits.empty() && waits.front().correlation < work.correlation; waits.pop_front()) {
        if (WorkPtr earlier = workOf(*waits.front().mark)) {
            awaited.push_back(std::move(earlier));
        }
    }
    return awaited;
}

void CudaEvents::noteStarted(const IndexEntry& entry, const WorkPtr& work) {
    StreamState& stream = m_streams[entry.track];
    while (!stream.openMarks.empty() && stream.openMarks.front()->correlation < entry.correlation) {
        settleOldest(stream);
    }
    stream.last = work;
}

} // namespace wg::bottlenecks
