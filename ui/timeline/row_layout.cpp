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
      m_nodeOfRow(session.index.rows.size()), m_states(m_nodes.size()), m_plan(m_nodes.size()) {
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        if (const std::optional<RowId> id = m_nodes[node].row) {
            m_nodeOfRow[indexOf(*id)] = node;
        }
    }
    arrange();
}

bool RowLayout::isCutByPlan(std::size_t node) const {
    return isPlanned(node) && m_nodes[node].row && m_plan[node].lines < m_index.row(*m_nodes[node].row).lanes;
}

bool RowLayout::canFold(std::size_t node) const {
    const TreeNode& entry = m_nodes[node];
    return entry.children > 0 || isCutByPlan(node) || (entry.row && m_index.row(*entry.row).lanes > kSqueezedLanes);
}

bool RowLayout::isExpanded(std::size_t node) const {
    const TreeNode& entry = m_nodes[node];
    if (entry.children > 0 || !entry.row) {
        return m_states[node].leftOut == 0;
    }
    const Row& row = m_index.row(*entry.row);
    const bool isWorthHeight = row.kind == RowKind::Ranges || row.kind == RowKind::Operators;
    const bool startsExpanded = row.lanes <= (isWorthHeight ? kMostOpenRangeLanes : kSqueezedLanes);
    return m_states[node].isExpanded.value_or(isPlanned(node) ? !isCutByPlan(node) : startsExpanded);
}

bool RowLayout::lists(std::size_t group, std::size_t child) const {
    if (const std::optional<bool> chosen = m_states[group].isExpanded) {
        return *chosen;
    }
    if (m_states[child].isUncovered) {
        return true;
    }
    const bool followsPlan = isPlanned(group) || (!m_nodes[group].parent && isDeferred(group));
    return followsPlan ? isPlanned(child) : m_nodes[group].startsExpanded;
}

bool RowLayout::hasHiddenRows() const {
    return std::ranges::any_of(m_states, &State::isHidden);
}

PlacedRow RowLayout::measure(std::size_t node, int topPx) const {
    PlacedRow row{.node = node, .topPx = topPx, .laneHeightPx = m_laneHeightPx};
    const std::optional<RowId> id = m_nodes[node].row;
    row.lanes = id ? std::min(m_index.row(*id).lanes, kMostDrawnLanes) : 0;
    const std::uint32_t lines = isCutByPlan(node) ? m_plan[node].lines : kSqueezedLanes;
    if (row.lanes > lines && !isExpanded(node)) {
        if (isCutByPlan(node) && isNesting(m_index.row(*id).kind)) {
            // A few levels with their labels tell more than all of them without.
            row.firstLane = m_plan[node].firstLane;
            row.lanes = lines;
        } else {
            const int roomPx = static_cast<int>(lines) * m_laneHeightPx;
            row.laneHeightPx = std::max(roomPx / static_cast<int>(row.lanes), kThinnestLanePx);
            row.lanes = std::min(row.lanes, static_cast<std::uint32_t>(roomPx / row.laneHeightPx));
        }
    }
    row.heightPx = std::max(static_cast<int>(row.lanes) * row.laneHeightPx, m_laneHeightPx) + kRowPaddingPx;
    return row;
}

void RowLayout::fillWith(std::vector<RowWish> wishes) {
    m_wishes = std::move(wishes);
    plan();
}

void RowLayout::setViewHeight(int heightPx) {
    if (std::exchange(m_viewHeightPx, heightPx) != heightPx && !m_wishes.empty()) {
        plan();
    }
}

void RowLayout::plan() {
    m_plan = planRows(m_index, m_nodes, m_wishes,
                      {.heightPx = m_viewHeightPx, .linePx = m_laneHeightPx, .paddingPx = kRowPaddingPx});
    arrange();
}

void RowLayout::arrange() {
    for (std::size_t node = 0; node < m_nodes.size(); ++node) {
        m_states[node].position.reset();
        m_states[node].leftOut = 0;
        if (const std::optional<std::size_t> parent = m_nodes[node].parent; parent && !lists(*parent, node)) {
            ++m_states[*parent].leftOut;
        }
    }
    m_listed.clear();
    for (const bool deferred : {false, true}) {
        for (std::size_t node = 0, top = 0; node < m_nodes.size(); ++node) {
            const std::optional<std::size_t> parent = m_nodes[node].parent;
            top = parent ? top : node;
            if (isDeferred(top) == deferred && !m_states[node].isHidden &&
                (!parent || (isListed(*parent) && lists(*parent, node)))) {
                m_states[node].position = m_listed.size();
                PlacedRow row = measure(node, m_listed.empty() ? 0 : m_listed.back().bottomPx());
                // The first screen does not end in a sliver of a row.
                if (deferred && !parent && row.bottomPx() > m_viewHeightPx) {
                    row.topPx = std::max(row.topPx, m_viewHeightPx);
                }
                m_listed.push_back(row);
            }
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

void RowLayout::bringUpGpu() {
    const auto gpu =
        static_cast<std::size_t>(std::ranges::find(m_nodes, NodeKind::Device, &TreeNode::kind) - m_nodes.begin());
    if (gpu == m_nodes.size() || !place(gpu) || place(gpu)->topPx <= 0) {
        return;
    }
    for (std::size_t node = 0; node < gpu; ++node) {
        if (m_nodes[node].children == 0 && canFold(node)) {
            m_states[node].isExpanded = false;
        }
    }
    arrange();
    scrollTo(m_scrollPx + place(gpu)->topPx);
}

void RowLayout::uncover(LaneId lane) {
    const std::size_t node = nodeOf(lane.row);
    if (!measure(node, 0).draws(lane.lane)) {
        m_states[node].isExpanded = true;
    }
    for (std::optional<std::size_t> each = node; each; each = m_nodes[*each].parent) {
        State& state = m_states[*each];
        state.isHidden = false;
        state.isUncovered = true;
        if (*each != node && state.isExpanded == false) {
            state.isExpanded = true;
        }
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
    // From a row that is gone, the next one stands in.
    std::size_t listed = node.value_or(m_listed.front().node);
    while (listed < m_nodes.size() && !isListed(listed)) {
        ++listed;
    }
    const auto from =
        static_cast<std::ptrdiff_t>(listed < m_nodes.size() ? *m_states[listed].position : m_listed.size());
    const auto to = std::clamp<std::ptrdiff_t>(from + (node ? steps : 0), 0, std::ssize(m_listed) - 1);
    return m_listed[static_cast<std::size_t>(to)].node;
}

} // namespace wg::ui
