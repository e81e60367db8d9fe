#pragma once

#include "core/analysis/bottlenecks/graph.h"
#include "core/model/span_set.h"

#include <vector>

namespace wg::bottlenecks {

/// When a run's main work was done: its kernels, or with none, its copies. One pass over the graph answers it all.
class WorkOutline {
public:
    explicit WorkOutline(const Graph& graph);

    [[nodiscard]] TimeSpan span() const { return m_span.value_or(TimeSpan()); }
    /// From the first kernel's start to the last kernel's.
    [[nodiscard]] TimeSpan kernelStarts() const { return m_kernelStarts.value_or(TimeSpan()); }
    [[nodiscard]] double shareWithin(TimeSpan part) const;
    /// The copies that do not lie wholly in `part`, with pauses up to `bridgedNs` closed.
    [[nodiscard]] SpanSet copiesOutside(TimeSpan part, std::int64_t bridgedNs) const;

private:
    /// Of as much work as a page of the graph holds.
    struct Block {
        std::optional<TimeSpan> span;
        std::int64_t mainNs = 0;
    };

    [[nodiscard]] bool isKernel(Work work) const { return m_graph.roleAt(work.start) != Role::Copy; }
    [[nodiscard]] bool isMain(Work work) const { return !m_hasKernels || isKernel(work); }
    template <typename Visit>
    void forEachIn(std::size_t block, Visit visit) const;

    const Graph& m_graph;
    bool m_hasKernels;
    std::vector<Block> m_blocks;
    std::optional<TimeSpan> m_span;
    std::optional<TimeSpan> m_kernelStarts;
    std::int64_t m_totalNs = 0;
};

} // namespace wg::bottlenecks
