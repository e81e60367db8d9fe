#pragma once

#include "core/analysis/bottlenecks/graph.h"

#include <cmath>
#include <vector>

namespace wg::bottlenecks {

/// What a scenario does to the time that leads up to a node.
struct Edit {
    double factor = 1;
    /// It no longer waits for `other`. A `PeerJoin` then takes the earlier of its two.
    bool isCut = false;
};
inline constexpr Edit kGone{0, true};

/// The wall time, had `editOf(id, node)` been so. With no edits, every node comes out at its recorded time.
template <typename EditOf>
std::int64_t replay(const Graph& graph, EditOf editOf) {
    std::vector<std::int64_t> timesNs;
    timesNs.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes) {
        if (timesNs.empty()) {
            timesNs.push_back(0);
            continue;
        }
        const Edges edges = graph.edgesOf(node);
        const Edit edit = editOf(static_cast<NodeId>(timesNs.size()), node);
        // The delay before work starts is the driver's and the GPU's, whatever the work is.
        const bool isScaled = edit.factor != 1 && node.step != Step::GpuStart;
        const auto after = [&](NodeId earlier, std::int64_t ns) {
            const std::int64_t scaledNs =
                isScaled && ns > 0 ? static_cast<std::int64_t>(std::min(static_cast<double>(ns) * edit.factor + 0.5,
                                                                        static_cast<double>(kMaxSessionNs)))
                                   : ns;
            return std::min(timesNs[earlier] + scaledNs, kMaxSessionNs - 1);
        };
        const std::int64_t ownNs = after(node.before, edges.beforeNs);
        const std::int64_t otherNs = after(node.other, edges.otherNs);
        if (node.other != kOrigin && !edit.isCut) {
            timesNs.push_back(std::max(ownNs, otherNs));
        } else if (node.other != kOrigin && node.step == Step::PeerJoin) {
            timesNs.push_back(std::min(ownNs, otherNs));
        } else {
            timesNs.push_back(ownNs);
        }
    }
    return std::max<std::int64_t>(timesNs.back(), 0);
}

} // namespace wg::bottlenecks
