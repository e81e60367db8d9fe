#pragma once

#include "core/timeline/row_plan.h"

namespace wg::ui {

/// A row on screen. Positions are logical pixels from the top of the row area.
struct PlacedRow {
    std::size_t node = 0;
    int topPx = 0;
    int heightPx = 0;
    int laneHeightPx = 0;
    /// Those that are drawn; a row that is not expanded may have more.
    std::uint32_t firstLane = 0;
    std::uint32_t lanes = 0;
    bool isPinned = false;

    [[nodiscard]] int bottomPx() const { return topPx + heightPx; }
    [[nodiscard]] bool draws(std::uint32_t lane) const { return lane >= firstLane && lane < firstLane + lanes; }
    /// The nearest lane that is drawn.
    [[nodiscard]] std::uint32_t nearestLane(std::uint32_t lane) const {
        return std::clamp(lane, firstLane, firstLane + std::max(lanes, 1U) - 1);
    }
    [[nodiscard]] int laneTopPx(std::uint32_t lane) const {
        return topPx + (heightPx - static_cast<int>(lanes) * laneHeightPx) / 2 +
               (static_cast<int>(lane) - static_cast<int>(firstLane)) * laneHeightPx;
    }
};

/// Which rows are open, pinned or hidden, and where that puts them. What the user chose overrides the plan that fills
/// the view.
class RowLayout {
public:
    RowLayout(const Session& session, int laneHeightPx, bool isAnalysed);

    [[nodiscard]] const std::vector<TreeNode>& nodes() const { return m_nodes; }
    [[nodiscard]] std::size_t nodeOf(RowId row) const { return m_nodeOfRow[indexOf(row)]; }
    /// A group folds away its children; a row of many lanes squeezes them.
    [[nodiscard]] bool canFold(std::size_t node) const;
    /// False for a group that lists only some of its children.
    [[nodiscard]] bool isExpanded(std::size_t node) const;
    /// How many of its children a group does not list.
    [[nodiscard]] std::size_t leftOutOf(std::size_t node) const { return m_states[node].leftOut; }
    [[nodiscard]] bool isPinned(std::size_t node) const { return std::ranges::count(m_pins, node) > 0; }
    [[nodiscard]] bool isHidden(std::size_t node) const { return m_states[node].isHidden; }
    /// False inside a folded or hidden group.
    [[nodiscard]] bool isListed(std::size_t node) const { return m_states[node].position.has_value(); }
    [[nodiscard]] bool hasHiddenRows() const;

    /// Lists as many of these as fit, now and whenever the height changes. Top groups with none of them go last.
    void fillWith(std::vector<RowWish> wishes);
    void setExpanded(std::size_t node, bool isExpanded);
    void setAllExpanded(bool isExpanded);
    /// Folds all ranks but this node.
    void foldRanks(std::optional<std::size_t> except);
    void togglePin(std::size_t node);
    void hide(std::size_t node);
    void showHiddenRows();
    /// Brings the first GPU to the top of the view: by squeezing the rows above it, and then by scrolling.
    void bringUpGpu();
    /// Opens whatever keeps this lane from being drawn.
    void uncover(LaneId lane);

    void setViewHeight(int heightPx);
    [[nodiscard]] int scrollPx() const { return m_scrollPx; }
    void scrollTo(int px) { m_scrollPx = std::clamp(px, 0, maxScrollPx()); }
    [[nodiscard]] int maxScrollPx() const;
    /// Pinned rows take at most half of the view.
    [[nodiscard]] int pinnedHeightPx() const;

    /// The scrolled rows in view, then the pinned ones.
    [[nodiscard]] std::vector<PlacedRow> rowsInView() const;
    [[nodiscard]] std::optional<PlacedRow> rowAt(int yPx) const;
    /// Where a node is, perhaps out of view; for one that is folded away, where its group is.
    [[nodiscard]] std::optional<PlacedRow> place(std::size_t node) const;
    /// The listed node `steps` below, stopping at the ends.
    [[nodiscard]] std::optional<std::size_t> stepFrom(std::optional<std::size_t> node, int steps) const;

private:
    struct State {
        /// By the user.
        std::optional<bool> isExpanded;
        /// Listed although its group is not expanded, since something in it was asked for.
        bool isUncovered = false;
        std::size_t leftOut = 0;
        bool isHidden = false;
        /// In `m_listed`.
        std::optional<std::size_t> position;
    };

    [[nodiscard]] PlacedRow measure(std::size_t node, int topPx) const;
    [[nodiscard]] PlacedRow scrolled(PlacedRow row) const;
    [[nodiscard]] bool isPlanned(std::size_t node) const { return m_plan[node].lines > 0; }
    [[nodiscard]] bool isDeferred(std::size_t top) const { return !m_wishes.empty() && !isPlanned(top); }
    [[nodiscard]] bool lists(std::size_t group, std::size_t child) const;
    /// Whether the plan gives a row fewer lines than it has lanes.
    [[nodiscard]] bool isCutByPlan(std::size_t node) const;
    void plan();
    void arrange();

    const IndexTop& m_index;
    int m_laneHeightPx;
    std::vector<TreeNode> m_nodes;
    std::vector<std::size_t> m_nodeOfRow;
    std::vector<State> m_states;
    std::vector<RowWish> m_wishes;
    std::vector<PlannedRow> m_plan;
    std::vector<std::size_t> m_pins;
    std::vector<PlacedRow> m_listed;
    std::vector<PlacedRow> m_pinned;
    int m_viewHeightPx = 0;
    int m_scrollPx = 0;
};

} // namespace wg::ui
