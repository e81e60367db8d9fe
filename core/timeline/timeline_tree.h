#pragma once

#include "core/storage/session.h"

namespace wg {

enum class NodeKind : std::uint8_t {
    /// In a job of many, all the processes and devices of one rank.
    Rank,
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
    /// Of a kernel: its share of the device's kernel time.
    std::optional<double> share;
    bool startsExpanded = true;
    int depth = 0;
    std::optional<std::size_t> parent;
    std::size_t children = 0;
    /// Of a rank: the busy time of its GPU, behind its calls.
    std::optional<RowId> backdrop;
};

/// Whether a session communicates among too many ranks to show the rows of each.
bool hasManyRanks(const Session& session);

/// The timeline's rows in display order, each node followed by its descendants: for every process its threads, and then
/// for every device ranges, compute, copies, streams and kernels. Minor threads and streams are folded into a group, so
/// that they cannot push the GPU off the screen. If it `isAnalysed`, each device starts with a row for why it was idle,
/// and many ranks are folded to a line each.
std::vector<TreeNode> buildTimelineTree(const Session& session, bool isAnalysed);

} // namespace wg
