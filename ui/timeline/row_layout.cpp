#include "ui/timeline/row_layout.h"

namespace wg::ui {
namespace {

constexpr int kRowPaddingPx = 3;
constexpr int kThinnestLanePx = 2;
/// A squeezed row is as tall as this many full lanes.
constexpr std::uint32_t kSqueezedLanes = 3;
/// Nested ranges are worth more height than overlapping work.
constexpr std::uint32_t kMostOpenRangeLanes = 8;
/// Keeps pixel positions within an int.
constexpr std::uint32_t kMostDrawnLanes = 100'000;

} // namespace

RowLayout::RowLayout(const Session& session, int laneHeightPx, bool isAnalysed)
    : m_index(session.index), m_laneHeightPx(laneHeightPx), m_nodes(buildTimelineTree(session, isAnalysed)),
      m_nodeOfRow(session.index.rows.size()), m_states(m_nodes.size()) {
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        m_states[node].isExpanded = m_nodes[node].startsExpanded;
        if (const std::optional<RowId> id = m_nodes[node].row) {
            m_nodeOfRow[indexOf(*id)] = node;
            const Row& row = m_index.row(*id);
            const bool isNesting = row.kind == RowKind::Ranges || row.kind == RowKind::Operators;
            m_states[node].isExpanded = row.lanes <= (isNesting ? kMostOpenRangeLanes : kSqueezedLanes);
        }
    }
    arrange();
}

bool RowLayout::canFold(std::size_t node) const {
    const TreeNode& entry = m_nodes[node];
    return entry.children > 0 || (entry.row && m_index.row(*entry.row).lanes > kSqueezedLanes);
}

bool RowLayout::hasHiddenRows() const {
    return std::ranges::any_of(m_states, &State::isHidden);
}

PlacedRow RowLayout::measure(std::size_t node, int topPx) const {
    PlacedRow row{node, topPx, 0, m_laneHeightPx, 0, false};
    if (const std::optional<RowId> id = m_nodes[node].row) {
        row.lanes = std::min(m_index.row(*id).lanes, kMostDrawnLanes);
    }
    if (row.lanes > kSqueezedLanes && !isExpanded(node)) {
        const int roomPx = static_cast<int>(kSqueezedLanes) * m_laneHeightPx;
        row.laneHeightPx = std::max(roomPx / static_cast<int>(row.lanes), kThinnestLanePx);
        row.lanes = std::min(row.lanes, static_cast<std::uint32_t>(roomPx / row.laneHeightPx));
    }
    row.heightPx = std::max(static_cast<int>(row.lanes) * row.laneHeightPx, m_laneHeightPx) + kRowPaddingPx;
    return row;
}

void RowLayout::arrange() {
    m_listed.clear();
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        const std::optional<std::size_t> parent = m_nodes[node].parent;
        m_states[node].position.reset();
        if (!m_states[node].isHidden && (!parent || (isListed(*parent) && isExpanded(*parent)))) {
            m_states[node].position = m_listed.size();
            m_listed.push_back(measure(node, m_listed.empty() ? 0 : m_listed.back().bottomPx()));
        }
    }
    m_pinned.clear();
    for (const std::size_t node : m_pins) {
        m_pinned.push_back(measure(node, m_pinned.empty() ? 0 : m_pinned.back().bottomPx()));
        m_pinned.back().isPinned = true;
    }
    scrollTo(m_scrollPx);
}

void RowLayout::setExpanded(std::size_t node, bool isExpanded) {
    m_states[node].isExpanded = isExpanded;
    arrange();
}

void RowLayout::setAllExpanded(bool isExpanded) {
    for (State& state : m_states) {
        state.isExpanded = isExpanded;
    }
    arrange();
}

void RowLayout::foldRanks(std::optional<std::size_t> except) {
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        if (m_nodes[node].kind == NodeKind::Rank) {
            m_states[node].isExpanded = node == except;
        }
    }
    arrange();
}

void RowLayout::togglePin(std::size_t node) {
    if (std::erase(m_pins, node) == 0 && m_nodes[node].row) {
        m_pins.push_back(node);
    }
    arrange();
}

void RowLayout::hide(std::size_t node) {
    m_states[node].isHidden = true;
    std::erase(m_pins, node);
    arrange();
}

void RowLayout::showHiddenRows() {
    for (State& state : m_states) {
        state.isHidden = false;
    }
    arrange();
}

void RowLayout::bringUpGpu(double share) {
    const auto gpu =
        static_cast<std::size_t>(std::ranges::find(m_nodes, NodeKind::Device, &TreeNode::kind) - m_nodes.begin());
    const auto excessPx = [&] { return place(gpu)->topPx - static_cast<int>(share * m_viewHeightPx); };
    if (gpu == m_nodes.size() || !place(gpu) || excessPx() <= 0) {
        return;
    }
    for (std::size_t node = 0; node < gpu; ++node) {
        if (m_nodes[node].children == 0 && canFold(node)) {
            m_states[node].isExpanded = false;
        }
    }
    arrange();
    scrollTo(m_scrollPx + std::max(excessPx(), 0));
}

void RowLayout::uncover(LaneId lane) {
    const std::size_t node = nodeOf(lane.row);
    m_states[node].isHidden = false;
    m_states[node].isExpanded = isExpanded(node) || lane.lane >= measure(node, 0).lanes;
    for (auto group = m_nodes[node].parent; group; group = m_nodes[*group].parent) {
        m_states[*group].isHidden = false;
        m_states[*group].isExpanded = true;
    }
    arrange();
}

int RowLayout::pinnedHeightPx() const {
    return m_pinned.empty() ? 0 : std::min(m_pinned.back().bottomPx(), m_viewHeightPx / 2);
}

int RowLayout::maxScrollPx() const {
    return m_listed.empty() ? 0 : std::max(m_listed.back().bottomPx() + pinnedHeightPx() - m_viewHeightPx, 0);
}

PlacedRow RowLayout::scrolled(PlacedRow row) const {
    row.topPx += pinnedHeightPx() - m_scrollPx;
    return row;
}

std::vector<PlacedRow> RowLayout::rowsInView() const {
    std::vector<PlacedRow> rows;
    for (auto row = std::ranges::upper_bound(m_listed, m_scrollPx, {}, &PlacedRow::bottomPx);
         row != m_listed.end() && scrolled(*row).topPx < m_viewHeightPx; ++row) {
        rows.push_back(scrolled(*row));
    }
    std::ranges::copy_if(m_pinned, std::back_inserter(rows),
                         [this](const PlacedRow& row) { return row.topPx < pinnedHeightPx(); });
    return rows;
}

std::optional<PlacedRow> RowLayout::rowAt(int yPx) const {
    for (const PlacedRow& row : rowsInView()) {
        if (row.isPinned == (yPx < pinnedHeightPx()) && yPx >= row.topPx && yPx < row.bottomPx()) {
            return row;
        }
    }
    return std::nullopt;
}

std::optional<PlacedRow> RowLayout::place(std::size_t node) const {
    if (const auto pinned = std::ranges::find(m_pinned, node, &PlacedRow::node);
        pinned != m_pinned.end() && pinned->bottomPx() <= pinnedHeightPx()) {
        return *pinned;
    }
    for (std::optional<std::size_t> shown = node; shown; shown = m_nodes[*shown].parent) {
        if (const std::optional<std::size_t> position = m_states[*shown].position) {
            return scrolled(m_listed[*position]);
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> RowLayout::stepFrom(std::optional<std::size_t> node, int steps) const {
    if (m_listed.empty()) {
        return std::nullopt;
    }
    const auto from = std::ranges::lower_bound(m_listed, node.value_or(0), {}, &PlacedRow::node) - m_listed.begin();
    const auto to = std::clamp<std::ptrdiff_t>(from + (node ? steps : 0), 0, std::ssize(m_listed) - 1);
    return m_listed[static_cast<std::size_t>(to)].node;
}

} // namespace wg::ui
