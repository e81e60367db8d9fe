#include "ui/timeline/timeline_view.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/timeline/analysis_painter.h"
#include "ui/timeline/overlay_painter.h"
#include "ui/timeline/row_shares.h"
#include "ui/timeline/row_titles.h"
#include "ui/timeline/timeline_steps.h"

#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>

namespace wg::ui {
namespace {

constexpr double kDragFromPx = 4;
constexpr double kEdgeSlackPx = 3;

} // namespace

TimelineView::TimelineView(TimelineScene& scene) : m_scene(scene), m_rowsPainter(scene), m_matches(scene.document()) {
    setAccessibleName(tr("Timeline"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A bar that came and went would change the scale whenever a group is opened.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setMinimumHeight(scene.lineHeightPx() * 5);
    verticalScrollBar()->setSingleStep(scene.lineHeightPx());
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);

    connect(&scene, &TimelineScene::changed, this, &TimelineView::onSceneChanged);
    connect(&Theme::current(), &Theme::changed, this, &TimelineView::onSceneChanged);
    connect(&m_matches, &MatchMarks::changed, viewport(), qOverload<>(&QWidget::update));
    for (const auto signal : {&Document::selectionChanged, &Document::rangeChanged, &Document::bookmarksChanged,
                              &Document::failedCallsChanged}) {
        connect(&scene.document(), signal, viewport(), qOverload<>(&QWidget::update));
    }
}

void TimelineView::onSceneChanged() {
    const int scrollPx = m_scene.rows().scrollPx();
    verticalScrollBar()->setPageStep(m_scene.plot().height());
    verticalScrollBar()->setMaximum(m_scene.rows().maxScrollPx());
    verticalScrollBar()->setValue(scrollPx);
    m_isPictureStale = true;
    viewport()->update();
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
    m_scene.resize(viewport()->size(), devicePixelRatioF());
}

void TimelineView::scrollContentsBy(int /*dx*/, int /*dy*/) {
    if (const int px = verticalScrollBar()->value(); px != m_scene.rows().scrollPx()) {
        m_scene.editRows([px](RowLayout& rows) { rows.scrollTo(px); });
    }
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    if (m_scene.pixelRatio() != devicePixelRatioF()) {
        resizeEvent(nullptr);
    }
    if (std::exchange(m_isPictureStale, false)) {
        m_rowsPainter.paint(m_picture);
    }
    QPainter painter(viewport());
    painter.drawImage(0, 0, m_picture);

    OverlayPainter overlay(m_scene, painter);
    const Document& document = m_scene.document();
    overlay.paintMatches(m_matches.timesFor(m_scene.viewport()));
    overlay.paintFailures(document.failedCalls());
    if (document.range()) {
        overlay.paintRange(*document.range());
    }
    for (const Bookmark& bookmark : document.bookmarks()) {
        overlay.paintRange(bookmark.span, oneLine(bookmark.name));
    }
    if (document.selection()) {
        overlay.paintSelection(*document.selection());
    }
    if (const std::optional<Hit> hit = m_pointer && !m_press ? m_scene.hit(*m_pointer) : std::nullopt) {
        overlay.paintHover(*hit, *m_pointer);
    } else if (const IdleColumn idle =
                   m_pointer && !m_press ? AnalysisPainter(m_scene).idleAt(*m_pointer) : IdleColumn();
               idle.gap != nullptr) {
        overlay.paintCard(AnalysisPainter(m_scene).describe(idle), *m_pointer);
    }
}

double TimelineView::focusX() const {
    const QRectF plot = m_scene.plot();
    if (m_pointer && m_pointer->x() >= plot.left()) {
        return m_pointer->x();
    }
    if (const std::optional<TimeSpan> span = m_scene.selectedSpan()) {
        const double x = (m_scene.xOf(span->startNs) + m_scene.xOf(span->endNs)) / 2;
        return x >= plot.left() && x < plot.right() ? x : plot.center().x();
    }
    return plot.center().x();
}

std::optional<std::int64_t> TimelineView::oppositeRangeEdge(double x) const {
    const std::optional<TimeSpan> range = m_scene.document().range();
    if (range && std::abs(x - m_scene.xOf(range->endNs)) <= kEdgeSlackPx) {
        return range->startNs;
    }
    if (range && std::abs(x - m_scene.xOf(range->startNs)) <= kEdgeSlackPx) {
        return range->endNs;
    }
    return std::nullopt;
}

TimelineView::Press TimelineView::pressAt(const QMouseEvent& event) const {
    const double x = event.position().x();
    const double edgeX = m_scene.plot().left() - kEdgeSlackPx;
    const bool pans = event.button() != Qt::LeftButton || event.modifiers().testFlag(Qt::ShiftModifier);
    const Drag drag = pans                                 ? Drag::Pan
                      : std::abs(x - edgeX) < kEdgeSlackPx ? Drag::HeaderEdge
                      : x > edgeX                          ? Drag::Measure
                                                           : Drag::None;
    return {event.position(), drag, oppositeRangeEdge(x).value_or(m_scene.nsAt(x))};
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) {
        m_scene.undoZoom();
    } else if (event->button() == Qt::ForwardButton) {
        m_scene.redoZoom();
    } else {
        m_press = pressAt(*event);
    }
}

void TimelineView::drag(QPointF position) {
    if (m_press->drag == Drag::Measure) {
        const std::int64_t ns = m_scene.nsAt(std::max<double>(position.x(), m_scene.plot().left()));
        m_scene.document().selectRange(TimeSpan{std::min(ns, m_press->anchorNs), std::max(ns, m_press->anchorNs)});
    } else if (m_press->drag == Drag::HeaderEdge) {
        m_scene.setHeaderWidth(qRound(position.x() + kEdgeSlackPx));
    } else if (m_press->drag == Drag::Pan) {
        const QPoint step = (m_press->position - position).toPoint();
        m_press->position -= step;
        m_scene.pan(step.x());
        verticalScrollBar()->setValue(verticalScrollBar()->value() + step.y());
        viewport()->setCursor(Qt::ClosedHandCursor);
    }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    m_pointer = position;
    if (m_press && event->buttons() != Qt::NoButton) {
        m_press->hasMoved = m_press->hasMoved || (position - m_press->position).manhattanLength() > kDragFromPx;
        if (m_press->hasMoved) {
            drag(position);
        }
        return;
    }
    m_press.reset();
    const bool isOnEdge = std::abs(position.x() - m_scene.plot().left() + kEdgeSlackPx) < kEdgeSlackPx ||
                          (position.x() > m_scene.plot().left() && oppositeRangeEdge(position.x()));
    viewport()->setCursor(isOnEdge ? Qt::SplitHCursor : Qt::ArrowCursor);
    viewport()->update();
}

void TimelineView::click(QPointF position) {
    Document& document = m_scene.document();
    const std::optional<PlacedRow> row = m_scene.rowAt(position);
    if (row) {
        m_scene.setCurrentNode(row->node);
    }
    if (const bottlenecks::Gap* gap = m_scene.hit(position) ? nullptr : AnalysisPainter(m_scene).idleAt(position).gap) {
        using bottlenecks::Cause;
        const bool isOfHost =
            gap->cause == Cause::HostCode || gap->cause == Cause::StartUp || gap->cause == Cause::Teardown;
        // Selecting may replace the analysis that holds the gap.
        document.selectRange(gap->span);
        if (isOfHost) {
            Q_EMIT document.hostGapSelected();
        }
        return;
    }
    if (row && (position.x() < m_scene.plot().left() || row->lanes == 0)) {
        if (m_scene.rows().canFold(row->node)) {
            m_scene.editRows([&](RowLayout& rows) { rows.setExpanded(row->node, !rows.isExpanded(row->node)); });
        }
        return;
    }
    const std::optional<Hit> hit = m_scene.hit(position);
    if (!hit) {
        document.deselectEvent();
        document.selectRange(std::nullopt);
    } else if (document.session().index.row(hit->lane.row).kind == RowKind::DeviceBusy) {
        document.selectRange(hit->bar.span);
    } else {
        document.selectEvent(hit->bar.event, Reveal::No);
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Press> press = std::exchange(m_press, std::nullopt);
    viewport()->setCursor(Qt::ArrowCursor);
    viewport()->update();
    if (!press || press->hasMoved) {
        return;
    }
    if (event->button() == Qt::LeftButton) {
        click(press->position);
    } else if (event->button() == Qt::RightButton) {
        if (const std::optional<PlacedRow> row = m_scene.rowAt(press->position)) {
            m_scene.setCurrentNode(row->node);
        }
        // So that the menu is about the kernel under the pointer.
        if (const std::optional<Hit> hit = m_scene.hit(press->position);
            hit && hit->bar.kind == EventKind::Kernel &&
            m_scene.document().session().index.row(hit->lane.row).kind != RowKind::DeviceBusy) {
            m_scene.document().selectEvent(hit->bar.event, Reveal::No);
        }
        Q_EMIT menuRequested(event->globalPosition().toPoint());
    }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const std::optional<Hit> hit = m_scene.hit(event->position()); hit && event->button() == Qt::LeftButton) {
        m_scene.frame(hit->bar.span);
    }
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (const WheelStep step = stepOf(*event); step.zoomFactor) {
        m_scene.zoom(*step.zoomFactor, std::max<double>(event->position().x(), m_scene.plot().left()));
    } else if (step.panViews) {
        m_scene.pan(*step.panViews * m_scene.plot().width());
    } else {
        QAbstractScrollArea::wheelEvent(event);
    }
}

void TimelineView::showTooltip(const QPoint& position) {
    const std::optional<PlacedRow> row = position.x() < m_scene.plot().left() ? m_scene.rowAt(position) : std::nullopt;
    QStringList lines;
    if (row) {
        const TreeNode& node = m_scene.rows().nodes()[row->node];
        lines << RowTitles::tooltip(m_scene.document().session(), node)
              << RowShares::explanation(m_scene.document(), node);
        if (const std::size_t leftOut = m_scene.rows().leftOutOf(row->node); leftOut > 0) {
            lines << RowTitles::foldedNote(node, leftOut);
        }
    } else if (position.y() < m_scene.plot().top()) {
        lines << AnalysisPainter(m_scene).describeRuler(position);
    }
    lines.removeAll(QString());
    QToolTip::showText(viewport()->mapToGlobal(position), lines.isEmpty() ? QString() : asTooltip(lines.join('\n')),
                       viewport());
}

bool TimelineView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
        viewport()->update();
    } else if (event->type() == QEvent::ToolTip) {
        showTooltip(static_cast<QHelpEvent*>(event)->pos());
        return true;
    } else if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            m_scene.zoom(std::exp(gesture->value()), gesture->position().x());
            return true;
        }
    }
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace wg::ui
