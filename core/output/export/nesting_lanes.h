#pragma once

#include "core/model/event.h"

#include <limits>
#include <vector>

namespace wg {

/// Puts each span into the first lane where it overlaps nothing but spans that enclose it. That takes time logarithmic
/// in the number of lanes.
class NestingLanes {
public:
    /// Spans must come in time order. A lane that is new has the next number.
    std::size_t add(TimeSpan span);

private:
    /// Of the innermost open spans of some lanes. An empty lane counts as one that never ends.
    struct Ends {
        std::int64_t earliestNs = std::numeric_limits<std::int64_t>::max();
        std::int64_t latestNs = std::numeric_limits<std::int64_t>::max();
    };

    void doubleLanes();
    void updateTree(std::size_t lane);

    /// By lane: the ends of the spans that are open, outermost first. Its size is a power of two.
    std::vector<std::vector<std::int64_t>> m_openEndsNs = decltype(m_openEndsNs)(1);
    /// A binary tree whose root is at 1, and whose second half is the lanes.
    std::vector<Ends> m_tree = std::vector<Ends>(2);
};

} // namespace wg
