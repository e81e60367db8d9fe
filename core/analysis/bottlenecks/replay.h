#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/base/progress.h"
#include "core/model/span_set.h"

#include <bit>
#include <cmath>
#include <vector>

namespace wg::bottlenecks {

/// What a scenario does to the time that leads up to a node.
struct Edit {
    double factor = 1;
    /// It no longer waits for `other`.
    bool isCut = false;
};
inline constexpr Edit kGone{0, true};

/// The times of the nodes that a replay has passed, as far as later ones need them.
class ReplayedTimes {
public:
    explicit ReplayedTimes(const Graph& graph)
        : m_graph(graph),
          m_windowNs(std::min<std::size_t>(std::bit_ceil(graph.nodes.size()), graph.tuning.windowNodes)),
          m_far(graph.tuning.paging) {}

    void set(NodeId id, const Node& node, std::int64_t ns) {
        m_windowNs[id & (m_windowNs.size() - 1)] = ns;
        if (node.isFollowedFromAfar) {
            m_far.add({id, ns});
        }
    }
    [[nodiscard]] std::int64_t of(NodeId earlier, NodeId later) const {
        if (!m_graph.isFar(later, earlier)) {
            return m_windowNs[earlier & (m_windowNs.size() - 1)];
        }
        const auto isBefore = [earlier](const Far& far) { return far.id < earlier; };
        return earlier == kOrigin ? 0 : m_far[m_far.partitionPoint(m_far.size(), isBefore)].ns;
    }

private:
    struct Far {
        NodeId id = kOrigin;
        std::int64_t ns = 0;
    };

    const Graph& m_graph;
    std::vector<std::int64_t> m_windowNs;
    PagedArray<Far> m_far;
};

/// The wall time, had `editOf(id, node)` been so. With no edits, every node comes out at its recorded time.
template <typename EditOf>
std::int64_t replay(const Graph& graph, TieReading reading, EditOf editOf) {
    ReplayedTimes times(graph);
    const NodeId last = graph.last();
    for (NodeId id = 1; id <= last; ++id) {
        const Node& node = graph.nodes[id];
        const Edges edges = graph.edgesOf(node, reading);
        const Edit edit = editOf(id, node);
        // The delay before work starts is the driver's and the GPU's, whatever the work is.
        const bool isScaled = edit.factor != 1 && node.step != Step::GpuStart;
        const auto after = [&](NodeId earlier, std::int64_t ns) {
            const std::int64_t scaledNs =
                isScaled && ns > 0 ? static_cast<std::int64_t>(std::min(static_cast<double>(ns) * edit.factor + 0.5,
                                                                        static_cast<double>(kMaxSessionNs)))
                                   : ns;
            return std::min(times.of(earlier, id) + scaledNs, kMaxSessionNs - 1);
        };
        const std::int64_t ownNs = after(node.before, edges.beforeNs);
        times.set(id, node, edges.hasOther && !edit.isCut ? std::max(ownNs, after(node.other, edges.otherNs)) : ownNs);
    }
    return std::max<std::int64_t>(times.of(last, last), 0);
}

/// How much shorter the run gets. The other readings are replayed only if the likely one saves at least `leastNs`.
template <typename EditOf>
Estimate savingOf(const Graph& graph, std::int64_t leastNs, EditOf editOf) {
    const std::int64_t wallNs = graph.nsOf(graph.last());
    Estimate saving = Estimate::exactly(wallNs - replay(graph, TieReading::Likely, editOf));
    for (const auto& [tie, reading] : {std::pair(Tie::Likely, TieReading::Loose), {Tie::Unlikely, TieReading::Tight}}) {
        if (graph.hasTies.at(indexOf(tie)) && saving.ns >= leastNs) {
            saving.widenTo(wallNs - replay(graph, reading, editOf));
        }
    }
    return saving;
}

/// The part of an edit that falls within some stretches.
inline Edit keptTo(const SpanSet& stretches, TimeSpan span, Edit edit) {
    const double share = span.durationNs() > 0 ? shareOf(stretches.overlapNs(span), span.durationNs())
                                               : static_cast<double>(stretches.touch(span));
    return {share == 1 ? edit.factor : 1 - share * (1 - edit.factor), edit.isCut && share > 0};
}

} // namespace wg::bottlenecks
