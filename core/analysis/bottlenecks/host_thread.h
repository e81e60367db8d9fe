#pragma once

#include "core/analysis/bottlenecks/graph.h"

namespace wg::bottlenecks {

/// A thread as far as the graph has got.
struct HostThread {
    /// A range, a function or a call that it is in.
    struct Open {
        EventId event{};
        ContextId context = kNoContext;
        std::int64_t endNs = 0;
        /// It holds nothing so far, and its name does not say that it waits.
        bool isWork = true;
    };

    TrackId track{};
    ProcessId process{};
    /// One of each process.
    bool isMain = false;
    /// It makes few of its process's CUDA calls, or none.
    bool isHelper = false;
    NodeId last = kOrigin;
    std::vector<Open> open;
    /// The main thread's range, while that waits for this one's backward pass.
    ContextId outer = kNoContext;

    [[nodiscard]] ContextId context() const { return open.empty() ? outer : open.back().context; }
    [[nodiscard]] bool isAtWork() const { return !open.empty() && open.back().isWork; }
};

} // namespace wg::bottlenecks
