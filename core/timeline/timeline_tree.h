#pragma once

#include "core/storage/session.h"

namespace wg {

enum class NodeKind : std::uint8_t {
    Process,
    Thread,
    MoreThreads,
    Device,
    Streams,
    MoreStreams,
    Kernels,
    Counters,
    Idle,
    Row
};

struct TreeNode {
    NodeKind kind = NodeKind::Row;
    /// Gives the process, thread or device.
    TrackId track{};
    /// What is drawn beside it. A device shows its busy time.
    std::optional<RowId> row;
    /// Of the device's kernel time for a kernel; of the session's GPU span for a device.
    std::optional<double> share;
    bool startsExpanded = true;
    int depth = 0;
    std::optional<std::size_t> parent;
    std::size_t children = 0;
};

/// The timeline's rows in display order, each node followed by its descendants: for every process its threads, and then
/// for every device ranges, compute, copies, streams and kernels. Minor threads and streams are folded into a group, so
/// that they cannot push the GPU off the screen. With `hasIdleRows`, each device starts with a row for why it was idle.
std::vector<TreeNode> buildTimelineTree(const Session& session, bool hasIdleRows);

} // namespace wg
