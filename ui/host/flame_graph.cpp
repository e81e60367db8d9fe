#include "ui/host/flame_graph.h"

#include "core/analysis/host/wording.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace wg::ui {

FlameGraph::FlameGraph() {
    setAccessibleName(tr("Flame graph"));
    connect(this, &FlameView::nodeChosen, this, [this](std::size_t node) { Q_EMIT frameChosen(frameOf(node).source); });
}

void FlameGraph::showCalls(ShownCalls calls) {
    m_calls = std::move(calls);
    std::vector<FlameNode> nodes;
    for (const host::CallNode& node : m_calls.tree) {
        nodes.push_back({node.parent, node.depth, node.total.ns, {node.children.begin(), node.children.end()}});
    }
    showNodes(std::move(nodes));
}

void FlameGraph::revealFunction(const SourceFrame& frame) {
    std::size_t longest = 0;
    for (std::size_t node = 1; node < m_calls.tree.size(); ++node) {
        const SourceFrame& source = frameOf(node).source;
        if (source.function == frame.function && source.file == frame.file &&
            (longest == 0 || m_calls.tree[node].total.ns > m_calls.tree[longest].total.ns)) {
            longest = node;
        }
    }
    reveal(longest);
}

QRectF FlameGraph::boxOf(std::string_view function) const {
    return boxWhere([&](std::size_t node) { return host::isCalled(frameOf(node).source, function); });
}

QString FlameGraph::labelOf(std::size_t node) const {
    return node == 0 ? tr("All, %1").arg(durationText(m_calls.tree.front().total.ns))
                     : oneLine(host::titleOf(frameOf(node).source));
}

QStringList FlameGraph::detailsOf(std::size_t node) const {
    const host::Times& times = m_calls.tree[node].total;
    QStringList lines;
    if (times.waitingNs > 0) {
        lines << tr("The thread waits for %1 of that").arg(durationText(times.waitingNs));
    }
    if (times.idleNs > 0) {
        lines << tr("The GPU is idle for %1 of that").arg(durationText(times.idleNs));
    }
    return lines;
}

/// The user's own code stands out from the libraries', and code that runs from code that waits.
QColor FlameGraph::colourOf(std::size_t node) const {
    constexpr QRgb kRunningColour = 0xf07a1a;
    const ThemeColours& theme = Theme::colours();
    const host::Frame& frame = frameOf(node);
    const host::Times& times = m_calls.tree[node].total;
    const QColor hue = times.waitingNs > times.ns / 2 ? theme.accent : QColor(kRunningColour);
    const float shade = static_cast<float>(qHash(qs(frame.source.function), 0) % 4) * 0.03F;
    return blend(theme.base, hue, (frame.isUsers || isSearching() ? 0.42F : 0.14F) + shade);
}

} // namespace wg::ui
