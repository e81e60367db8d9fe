#include "ui/common/flame_view.h"

#include "core/base/progress.h"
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

} // namespace

FlameView::FlameView() {
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    connect(&Theme::current(), &Theme::changed, viewport(), qOverload<>(&QWidget::update));
}

void FlameView::showNodes(std::vector<FlameNode> nodes) {
    m_nodes = std::move(nodes);
    m_chosen = 0;
    zoomTo(0);
}

void FlameView::search(const QString& text) {
    m_search = text;
    viewport()->update();
}

void FlameView::zoomTo(std::size_t node) {
    m_zoomed = node;
    layOut();
}

void FlameView::layOut() {
    const double widthPx = viewport()->width();
    m_boxes.clear();
    for (std::size_t node = m_zoomed; node != 0;) {
        node = m_nodes[node].parent;
        m_boxes.push_back({node, 0, widthPx});
    }
    std::size_t next = m_boxes.size();
    m_boxes.push_back({m_zoomed, 0, widthPx});
    for (; next < m_boxes.size(); ++next) {
        double leftPx = m_boxes[next].leftPx;
        for (const std::size_t child : m_nodes[m_boxes[next].node].children) {
            const double childPx = widthPx * shareOf(m_nodes[child].ns, m_nodes[m_zoomed].ns);
            if (childPx >= kNarrowestBoxPx) {
                m_boxes.push_back({child, std::exchange(leftPx, leftPx + childPx), childPx});
            }
        }
    }
    const int heightPx = static_cast<int>(m_nodes[m_boxes.back().node].depth + 1) * rowHeightPx();
    verticalScrollBar()->setRange(0, std::max(heightPx - viewport()->height(), 0));
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(rowHeightPx());
    viewport()->update();
}

QRectF FlameView::rectOf(const Box& box) const {
    return {box.leftPx, static_cast<double>(m_nodes[box.node].depth) * rowHeightPx() - verticalScrollBar()->value(),
            box.widthPx, static_cast<double>(rowHeightPx())};
}

const FlameView::Box* FlameView::boxAt(QPointF point) const {
    const auto found = std::ranges::find_if(m_boxes, [&](const Box& box) { return rectOf(box).contains(point); });
    return found == m_boxes.end() ? nullptr : &*found;
}

QRectF FlameView::boxWhere(const std::function<bool(std::size_t)>& isWanted) const {
    const auto found =
        std::ranges::find_if(m_boxes, [&](const Box& box) { return box.node != 0 && isWanted(box.node); });
    return found == m_boxes.end() ? QRectF() : rectOf(*found);
}

QString FlameView::tooltipOf(std::size_t node) const {
    const std::int64_t ns = m_nodes[node].ns;
    QStringList lines{
        labelOf(node),
        tr("%1, %2 of the time in this graph").arg(durationText(ns), shareText(shareOf(ns, m_nodes.front().ns)))};
    return (lines << detailsOf(node) << tr("Double-click to zoom")).join('\n');
}

void FlameView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), Theme::colours().base);
    painter.setPen(Theme::colours().text);
    for (const Box& box : m_boxes) {
        const QRectF rect = rectOf(box).adjusted(0, 0, box.widthPx > 3 ? -1 : 0, -1);
        if (!rect.intersects(viewport()->rect())) {
            continue;
        }
        const bool isDimmed = box.node == 0 || !labelOf(box.node).contains(m_search, Qt::CaseInsensitive);
        painter.fillRect(rect, isDimmed ? blend(Theme::colours().base, Theme::colours().faintText, 0.1F)
                                        : colourOf(box.node));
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

void FlameView::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void FlameView::mark(std::size_t node) {
    m_chosen = node;
    viewport()->update();
}

void FlameView::reveal(std::size_t node) {
    constexpr double kLeastReadableShare = 0.25;
    zoomTo(shareOf(m_nodes[node].ns, m_nodes.front().ns) < kLeastReadableShare ? node : 0);
    mark(node);
    scrollToChosen();
}

void FlameView::choose(std::size_t node) {
    mark(node);
    if (node != 0) {
        Q_EMIT nodeChosen(node);
    }
}

void FlameView::mousePressEvent(QMouseEvent* event) {
    if (const Box* box = boxAt(event->position())) {
        choose(box->node);
    }
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event) {
    const Box* box = boxAt(event->position());
    zoomTo(box != nullptr ? box->node : 0);
}

void FlameView::keyPressEvent(QKeyEvent* event) {
    const FlameNode& node = m_nodes[m_chosen];
    const std::vector<std::size_t>& siblings = m_nodes[node.parent].children;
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
    scrollToChosen();
}

void FlameView::scrollToChosen() {
    const int topPx = static_cast<int>(m_nodes[m_chosen].depth) * rowHeightPx();
    verticalScrollBar()->setValue(
        std::min(std::max(verticalScrollBar()->value(), topPx + rowHeightPx() - viewport()->height()), topPx));
}

bool FlameView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const auto& help = *static_cast<QHelpEvent*>(event);
    const Box* box = boxAt(help.pos());
    QToolTip::showText(help.globalPos(), box != nullptr ? asTooltip(tooltipOf(box->node)) : QString(), viewport());
    return true;
}

} // namespace wg::ui
