#include "core/timeline/row_plan.h"

#include <algorithm>
#include <utility>

namespace wg {
namespace {

PlannedRow withLane(PlannedRow row, std::uint32_t lane, bool isNested) {
    const std::uint32_t first = !isNested ? 0 : std::min(lane, row.lines > 0 ? row.firstLane : lane);
    return {first, std::max(row.firstLane + row.lines, lane + 1) - first};
}

} // namespace

std::vector<PlannedRow> planRows(const IndexTop& index, std::span<const TreeNode> nodes,
                                 std::span<const RowWish> wishes, RowRoom room) {
    const auto heightPxOf = [&](PlannedRow row) {
        return row.lines == 0 ? 0 : static_cast<int>(row.lines) * room.linePx + room.paddingPx;
    };
    std::vector<PlannedRow> plan(nodes.size());
    int freePx = room.heightPx;
    std::vector<std::pair<std::size_t, PlannedRow>> replaced;
    const auto set = [&](std::size_t node, PlannedRow row) {
        freePx -= heightPxOf(row) - heightPxOf(plan[node]);
        return std::exchange(plan[node], row);
    };
    for (const RowWish& wish : wishes) {
        replaced.clear();
        for (const auto [node, lane] : wish) {
            const bool isNested = nodes[node].row && isNesting(index.row(*nodes[node].row).kind);
            replaced.emplace_back(node, set(node, withLane(plan[node], lane, isNested)));
            for (auto group = nodes[node].parent; group && plan[*group].lines == 0; group = nodes[*group].parent) {
                replaced.emplace_back(*group, set(*group, {.lines = 1}));
            }
        }
        if (freePx < 0) {
            std::for_each(replaced.rbegin(), replaced.rend(), [&](const auto& old) { set(old.first, old.second); });
        }
    }
    return plan;
}

} // namespace wg
