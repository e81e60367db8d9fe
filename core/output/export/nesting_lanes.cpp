#include "core/output/export/nesting_lanes.h"

#include <algorithm>

namespace wg {

void NestingLanes::updateTree(std::size_t lane) {
    const std::vector<std::int64_t>& endsNs = m_openEndsNs[lane];
    std::size_t node = m_openEndsNs.size() + lane;
    m_tree[node] = endsNs.empty() ? Ends() : Ends{endsNs.back(), endsNs.back()};
    for (node /= 2; node > 0; node /= 2) {
        const Ends& left = m_tree[2 * node];
        const Ends& right = m_tree[2 * node + 1];
        m_tree[node] = {std::min(left.earliestNs, right.earliestNs), std::max(left.latestNs, right.latestNs)};
    }
}

void NestingLanes::doubleLanes() {
    const std::size_t usedLanes = m_openEndsNs.size();
    m_openEndsNs.resize(2 * usedLanes);
    m_tree.assign(4 * usedLanes, Ends());
    for (std::size_t lane = 0; lane < usedLanes; ++lane) {
        updateTree(lane);
    }
}

std::size_t NestingLanes::add(TimeSpan span) {
    // A lane whose innermost span is over may turn out not to fit. Closing that span pays for the search.
    const auto mayFit = [&](std::size_t node) {
        return m_tree[node].earliestNs <= span.startNs || m_tree[node].latestNs >= span.endNs;
    };
    for (;;) {
        if (!mayFit(1)) {
            doubleLanes();
        }
        std::size_t node = 1;
        while (node < m_openEndsNs.size()) {
            node = mayFit(2 * node) ? 2 * node : 2 * node + 1;
        }
        const std::size_t lane = node - m_openEndsNs.size();
        std::vector<std::int64_t>& endsNs = m_openEndsNs[lane];
        while (!endsNs.empty() && endsNs.back() <= span.startNs) {
            endsNs.pop_back();
        }
        const bool fits = endsNs.empty() || span.endNs <= endsNs.back();
        if (fits) {
            endsNs.push_back(span.endNs);
        }
        updateTree(lane);
        if (fits) {
            return lane;
        }
    }
}

} // namespace wg
