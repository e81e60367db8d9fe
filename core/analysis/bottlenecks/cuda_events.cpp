#include "core/analysis/bottlenecks/cuda_events.h"

namespace wg::bottlenecks {
namespace {

/// More than the driver can queue. It bounds the memory for a stream that never runs anything.
constexpr std::size_t kMostOpen = 16'384;

} // namespace

void CudaEvents::settleOldest(StreamState& stream) {
    Mark& mark = *stream.openMarks.front();
    mark.work = m_lastWork[indexOf(mark.stream)];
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
    return mark.work ? *mark.work : m_lastWork[indexOf(mark.stream)];
}

std::vector<WorkPtr> CudaEvents::takeAwaited(const IndexEntry& work) {
    std::vector<WorkPtr> awaited;
    const auto stream = m_streams.find(work.track);
    if (stream == m_streams.end()) {
        return awaited;
    }
    for (std::deque<Wait>& waits = stream->second.waits; !waits.empty() && waits.front().correlation < work.correlation;
         waits.pop_front()) {
        if (WorkPtr earlier = workOf(*waits.front().mark)) {
            awaited.push_back(std::move(earlier));
        }
    }
    return awaited;
}

void CudaEvents::noteStarted(const IndexEntry& entry, const WorkPtr& work) {
    if (const auto found = m_streams.find(entry.track); found != m_streams.end()) {
        StreamState& stream = found->second;
        while (!stream.openMarks.empty() && stream.openMarks.front()->correlation < entry.correlation) {
            settleOldest(stream);
        }
    }
    m_lastWork[indexOf(entry.track)] = work;
}

} // namespace wg::bottlenecks
