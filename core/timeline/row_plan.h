#pragma once

#include "core/timeline/timeline_tree.h"

#include <span>

namespace wg {

/// A line of the timeline: a node, or one lane of it.
struct RowLine {
    std::size_t node = 0;
    std::uint32_t lane = 0;
};

/// Lines that are shown together or not at all, such as the same row of every GPU.
using RowWish = std::vector<RowLine>;

/// What is shown of one node.
struct PlannedRow {
    /// Above 0 only where lanes are levels of nesting. Other lanes are squeezed into the lines.
    std::uint32_t firstLane = 0;
    /// 0 if it is left out.
    std::uint32_t lines = 0;
};

struct RowRoom {
    int heightPx = 0;
    int linePx = 0;
    /// What each row takes besides its lines.
    int paddingPx = 0;
};

/// Whether each lane of such a row lies inside the one above it.
constexpr bool isNesting(RowKind kind) {
    return kind == RowKind::Ranges || kind == RowKind::GpuRanges || kind == RowKind::Operators ||
           kind == RowKind::Python;
}

/// By node. Grants each wish that still fits, in order, with the groups that hold it.
std::vector<PlannedRow> planRows(const IndexTop& index, std::span<const TreeNode> nodes,
                                 std::span<const RowWish> wishes, RowRoom room);

} // namespace wg
