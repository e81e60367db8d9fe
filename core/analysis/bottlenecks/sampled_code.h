#pragma once

#include "core/analysis/bottlenecks/graph.h"
#include "core/analysis/host/host_profile.h"
#include "core/analysis/summary/finding.h"

namespace wg::bottlenecks {

/// How much of each node's time some code takes.
struct NodeShares {
    PagedArray<float> byNode;
    std::int64_t samples = 0;

    /// What twice the standard error of so many samples makes of a time.
    [[nodiscard]] std::int64_t uncertaintyNs(std::int64_t ns) const;
};

/// The samples of the threads that are in a graph.
class SampledCode {
public:
    SampledCode(SessionReader& reader, const Graph& graph);

    [[nodiscard]] const host::StackTable& table() const { return m_table; }
    [[nodiscard]] std::map<host::StackIndex, host::Times> stacksWithin(std::span<const ThreadSpan> stretches) const;
    /// Most nodes are too short to have a sample. So those that are alike, as the turns of a loop are, share theirs.
    [[nodiscard]] NodeShares sharesOf(const std::function<bool(host::StackIndex)>& isWanted) const;

private:
    template <typename Visit>
    void forEachWithin(ThreadSpan stretch, Visit visit) const;

    const Catalog& m_catalog;
    const Graph& m_graph;
    host::StackTable m_table;
    struct Samples {
        PagedArray<host::Moment> inOrder;
        /// Where the last search ended, since the next is mostly near.
        mutable std::size_t found = 0;
    };
    std::map<ScopedId, Samples> m_samples;
};

} // namespace wg::bottlenecks
