#include "ui/host/flame_graph.h"

#include "core/analysis/host/wording.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace wg::ui {
namespace {

constexpr double kNarrowestBoxPx = 0.75;
constexpr double kNarrowestLabelPx = 24;
constexpr QRgb kRunningColour = 0xf07a1a;

} // namespace

FlameGraph::FlameGraph() {
    setAccessibleName(tr("Flame graph"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    connect(&Theme::current(), &Theme::changed, viewport(), qOverload<>(&QWidget::update));
}

void FlameGraph::showCalls(ShownCalls calls) {
    m_calls = std::move(calls);
    m_chosen = 0;
    zoomTo(0);
}

void FlameGraph::search(const QString& text) {
    m_search = text;
    viewport()->update();
}

void FlameGraph::zoomTo(std::uint32_t node) {
    m_zoomed = node;
    layOut();
}

void FlameGraph::layOut() {
    const host::CallTree& tree = m_calls.tree;
    const double widthPx = viewport()->width();
    m_boxes.clear();
    for (std::uint32_t node = m_zoomed; node != 0;) {
        node = tree[node].parent;
        m_boxes.push_back({node, 0, widthPx});
    }
    std::size_t next = m_boxes.size();
    m_boxes.push_back({m_zoomed, 0, widthPx});
    for (; next < m_boxes.size(); ++next) {
        double leftPx = m_boxes[next].leftPx;
        for (const std::uint32_t child : tree[m_boxes[next].node].children) {
            const double childPx = widthPx * shareOf(tree[child].total.ns, tree[m_zoomed].total.ns);
            if (childPx >= kNarrowestBoxPx) {
                m_boxes.push_back({child, std::exchange(leftPx, leftPx + childPx), childPx});
            }
        }
    }
    const int heightPx = static_cast<int>(tree[m_boxes.back().node].depth + 1) * rowHeightPx();
    verticalScrollBar()->setRange(0, std::max(heightPx - viewport()->height(), 0));
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(rowHeightPx());
    viewport()->update();
}

QRectF FlameGraph::rectOf(const Box& box) const {
    return {box.leftPx,
            static_cast<double>(m_calls.tree[box.node].depth) * rowHeightPx() - verticalScrollBar()->value(),
            box.widthPx, static_cast<double>(rowHeightPx())};
}

const FlameGraph::Box* FlameGraph::boxAt(QPointF point) const {
    const auto found = std::ranges::find_if(m_boxes, [&](const Box& box) { return rectOf(box).contains(point); });
    return found == m_boxes.end() ? nullptr : &*found;
}

QRectF FlameGraph::boxOf(std::string_view function) const {
    const auto found = std::ranges::find_if(m_boxes, [&](const Box& box) {
        return box.node != 0 && host::isCalled(m_calls.frameOf(box.node).source, function);
    });
    return found == m_boxes.end() ? QRectF() : rectOf(*found);
}

QString FlameGraph::labelOf(std::uint32_t node) const {
    return node == 0 ? tr("All, %1").arg(durationText(m_calls.tree.front().total.ns))
                     : oneLine(host::titleOf(m_calls.frameOf(node).source));
}

QString FlameGraph::tooltipOf(std::uint32_t node) const {
    const host::Times& times = m_calls.tree[node].total;
    QStringList lines{labelOf(node),
                      tr("%1, %2 of all that is shown")
                          .arg(durationText(times.ns), shareText(shareOf(times.ns, m_calls.tree.front().total.ns)))};
    if (times.waitingNs > 0) {
        lines << tr("The thread waits for %1 of that").arg(durationText(times.waitingNs));
    }
    if (times.idleNs > 0) {
        lines << tr("The GPU is idle for %1 of that").arg(durationText(times.idleNs));
    }
    return (lines << tr("Double-click to zoom")).join('\n');
}

/// The user's own code stands out from the libraries', and code that runs from code that waits.
QColor FlameGraph::colourOf(std::uint32_t node) const {
    const ThemeColours& theme = Theme::colours();
    if (node == 0 || !labelOf(node).contains(m_search, Qt::CaseInsensitive)) {
        return blend(theme.base, theme.faintText, 0.1F);
    }
    const host::Frame& frame = m_calls.frameOf(node);
    const host::Times& times = m_calls.tree[node].total;
    const QColor hue = times.waitingNs > times.ns / 2 ? theme.accent : QColor(kRunningColour);
    const float shade = static_cast<float>(qHash(qs(frame.source.function), 0) % 4) * 0.03F;
    return blend(theme.base, hue, (frame.isUsers || !m_search.isEmpty() ? 0.42F : 0.14F) + shade);
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), Theme::colours().base);
    painter.setPen(Theme::colours().text);
    for (const Box& box : m_boxes) {
        const QRectF rect = rectOf(box).adjusted(0, 0, box.widthPx > 3 ? -1 : 0, -1);
        if (!rect.intersects(viewport()->rect())) {
            continue;
        }
        painter.fillRect(rect, colourOf(box.node));
        if (rect.width() >= kNarrowestLabelPx) {
            const QRectF room = rect.adjusted(4, 0, -2, 0);
            painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                             fontMetrics().elidedText(labelOf(box.node), Qt::ElideRight, qRound(room.width())));
        }
        if (box.node == m_chosen && m_chosen != 0) {
            painter.drawRect(rect.adjusted(0, 0, -1, -1));
        }
    }
}

void FlameGraph::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void FlameGraph::choose(std::uint32_t node) {
    m_chosen = node;
    viewport()->update();
    if (node != 0) {
        Q_EMIT frameChosen(m_calls.frameOf(node).source);
    }
}

void FlameGraph::mousePressEvent(QMouseEvent* event) {
    if (const Box* box = boxAt(event->position())) {
        choose(box->node);
    }
}

void FlameGraph::mouseDoubleClickEvent(QMouseEvent* event) {
    const Box* box = boxAt(event->position());
    zoomTo(box != nullptr ? box->node : 0);
}

void FlameGraph::keyPressEvent(QKeyEvent* event) {
    const host::CallNode& node = m_calls.tree[m_chosen];
    const std::vector<std::uint32_t>& siblings = m_calls.tree[node.parent].children;
    const auto own = std::ranges::find(siblings, m_chosen);
    switch (event->key()) {
    case Qt::Key_Up: choose(node.parent); break;
    case Qt::Key_Down: choose(node.children.empty() ? m_chosen : node.children.front()); break;
    case Qt::Key_Left: choose(own == siblings.end() || own == siblings.begin() ? m_chosen : *std::prev(own)); break;
    case Qt::Key_Right: choose(siblings.end() - own < 2 ? m_chosen : *std::next(own)); break;
    case Qt::Key_Return: zoomTo(m_chosen); return;
    case Qt::Key_Backspace: zoomTo(0); return;
    default: QAbstractScrollArea::keyPressEvent(event); return;
    }
    const int topPx = static_cast<int>(m_calls.tree[m_chosen].depth) * rowHeightPx();
    verticalScrollBar()->setValue(
        std::min(std::max(verticalScrollBar()->value(), topPx + rowHeightPx() - viewport()->height()), topPx));
}

bool FlameGraph::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const auto& help = *static_cast<QHelpEvent*>(event);
    const Box* box = boxAt(help.pos());
    QToolTip::showText(help.globalPos(), box != nullptr ? asTooltip(tooltipOf(box->node)) : QString(), viewport());
    return true;
}

} // namespace wg::ui
