#pragma once

#include "core/analysis/bottlenecks/gpu_tracker.h"

#include <deque>

namespace wg::bottlenecks {

/// What each CUDA event stands for, in traces that say on which stream it was recorded. Calls and work come in time
/// order, so an event is often recorded before the work that it follows has started. Correlations tell which that is.
class CudaEvents {
public:
    /// One recording of an event.
    struct Mark {
        TrackId stream{};
        std::uint32_t correlation = 0;
        /// Set once later work has started on its stream.
        std::optional<WorkPtr> work;
    };
    using MarkPtr = std::shared_ptr<Mark>;

    explicit CudaEvents(std::size_t tracks) : m_lastWork(tracks) {}

    [[nodiscard]] bool isEmpty() const { return m_latest.empty(); }
    void record(ScopedId event, const IndexEntry& sync);
    /// Null if the trace does not say where it was recorded.
    [[nodiscard]] MarkPtr find(ScopedId event) const;
    /// The stream of `sync` waits for the mark before any work that is launched from now on.
    void addStreamWait(const IndexEntry& sync, MarkPtr mark);

    /// The work that the mark follows, as far as that has started. Null if there is none.
    [[nodiscard]] WorkPtr workOf(const Mark& mark) const;
    /// What this work's stream was told to wait for first. Call it just before `noteStarted`.
    std::vector<WorkPtr> takeAwaited(const IndexEntry& work);
    void noteStarted(const IndexEntry& entry, const WorkPtr& work);

private:
    struct Wait {
        std::uint32_t correlation = 0;
        MarkPtr mark;
    };
    struct StreamState {
        std::deque<MarkPtr> openMarks;
        std::deque<Wait> waits;
    };

    void settleOldest(StreamState& stream);

    std::map<ScopedId, MarkPtr> m_latest;
    /// Only those that events were used on.
    std::unordered_map<TrackId, StreamState> m_streams;
    /// By track.
    std::vector<WorkPtr> m_lastWork;
};

} // namespace wg::bottlenecks
