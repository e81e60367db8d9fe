#pragma once

#include "core/analysis/host/host_profile.h"

namespace wg::host {

enum class TreeDirection : std::uint8_t {
    /// From callers to what they call.
    TopDown,
    /// From the innermost functions to their callers.
    BottomUp
};

struct CallNode {
    std::uint32_t parent = 0;
    /// The function's hottest line on this path.
    FrameIndex frame = 0;
    std::uint32_t depth = 0;
    Times total;
    /// Of the stacks whose innermost frame it is.
    std::int64_t selfNs = 0;
    /// The largest first.
    std::vector<std::uint32_t> children;
};

/// Node 0 is the root, and has no frame. Parents come before their children.
using CallTree = std::vector<CallNode>;

/// With `isOnlyUsers`, a stack that has frames of the user's keeps just those, and the one that they call last.
CallTree treeOf(const HostProfile& profile, TreeDirection direction, bool isOnlyUsers);

} // namespace wg::host
