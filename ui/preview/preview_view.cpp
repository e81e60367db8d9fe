#include "ui/preview/preview_view.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"
#include "ui/preview/preview_painter.h"
#include "ui/timeline/timeline_scene.h"
#include "ui/timeline/timeline_steps.h"

#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace wg::ui {

PreviewView::PreviewView(std::shared_ptr<const ImportPreview> preview)
    : m_preview(std::move(preview)), m_lineHeightPx(QFontMetrics(timelineFont()).height() + 6) {
    setAccessibleName(tr("First picture"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    verticalScrollBar()->setSingleStep(m_lineHeightPx);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    addKeys();
    connect(&Theme::current(), &Theme::changed, viewport(), qOverload<>(&QWidget::update));
    connect(&m_jobs, &JobQueue::failed, this, [this] { m_isFetching = false; });
}

void PreviewView::addKeys() {
    const auto add = [this](const QList<QKeySequence>& keys, const std::function<void()>& act) {
        QAction* action = addAction(QString(), this, act);
        action->setShortcuts(keys);
    };
    const auto zoomBy = [this](double factor) {
        return [this, factor] {
            zoom(factor, m_pointer && m_pointer->x() >= plot().left() ? m_pointer->x() : plot().center().x());
        };
    };
    add({Qt::Key_W, Qt::Key_Plus, Qt::Key_Equal}, zoomBy(kZoomPerKey));
    add({Qt::Key_S, Qt::Key_Minus}, zoomBy(1 / kZoomPerKey));
    add({Qt::Key_A, Qt::Key_Left}, [this] { pan(-kViewsPerPan * plot().width()); });
    add({Qt::Key_D, Qt::Key_Right}, [this] { pan(kViewsPerPan * plot().width()); });
    add({Qt::Key_0}, [this] {
        m_viewport.show({0, m_picture.status.wallNs});
        onMoved();
    });
}

QRect PreviewView::plot() const {
    const int leftPx = std::min(QFontMetrics(timelineFont()).horizontalAdvance('0') * 34, viewport()->width() / 2);
    return viewport()->rect().adjusted(leftPx, m_lineHeightPx + 3, 0, 0);
}

std::optional<TimeSpan> PreviewView::chosenSpan() const {
    const std::int64_t shiftNs = m_preview->status().anchorNs - m_picture.status.anchorNs;
    const TimeSpan span{m_viewport.nsAt(Viewport::kMarginPx) + shiftNs,
                        m_viewport.nsAt(m_viewport.widthPx() - Viewport::kMarginPx) + shiftNs};
    return m_showsAll ? std::nullopt : std::optional(span);
}

void PreviewView::refresh() {
    m_isOutdated = std::exchange(m_isFetching, true);
    if (m_isOutdated) {
        return;
    }
    const std::int64_t anchorNs = m_picture.status.anchorNs;
    const TimeSpan span{m_viewport.span().startNs - anchorNs, m_viewport.span().endNs - anchorNs};
    m_jobs.post(
        [preview = m_preview, view = m_showsAll ? std::nullopt : std::optional(span),
         widthPx = m_viewport.widthPx()](const std::stop_token& /*stop*/) { return preview->picture(view, widthPx); },
        [this](PreviewPicture picture) {
            m_isFetching = false;
            adopt(std::move(picture));
            if (m_isOutdated) {
                refresh();
            }
        });
}

void PreviewView::adopt(PreviewPicture picture) {
    Viewport next(picture.status.wallNs, m_viewport.widthPx());
    if (!m_showsAll) {
        next.follow(m_viewport, picture.status.anchorNs - m_picture.status.anchorNs);
        next.pan(0);
    }
    m_viewport = next;
    m_picture = std::move(picture);
    m_lines = linesOf(m_picture, m_lineHeightPx);
    fitScrollBar();
    viewport()->update();
    Q_EMIT pictureChanged();
}

void PreviewView::fitScrollBar() {
    const int heightPx = m_lines.empty() ? 0 : m_lines.back().topPx + m_lines.back().heightPx + 2 * m_lineHeightPx;
    verticalScrollBar()->setPageStep(plot().height());
    verticalScrollBar()->setMaximum(std::max(heightPx - plot().height(), 0));
}

void PreviewView::zoom(double factor, double aboutX) {
    m_viewport.zoom(factor, std::max(aboutX - plot().left(), 0.0));
    onMoved();
}

void PreviewView::pan(double distancePx) {
    m_viewport.pan(distancePx);
    onMoved();
}

void PreviewView::onMoved() {
    m_showsAll = m_viewport.span() == TimeSpan{0, m_picture.status.wallNs + 1};
    viewport()->update();
    refresh();
}

void PreviewView::resizeEvent(QResizeEvent* /*event*/) {
    m_viewport.resize(plot().width());
    fitScrollBar();
    if (m_picture.status.events > 0) {
        refresh();
    }
}

void PreviewView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.setFont(timelineFont());
    PreviewPainter(painter, m_picture, m_viewport, plot()).paint(m_lines, verticalScrollBar()->value());
}

void PreviewView::mousePressEvent(QMouseEvent* event) {
    m_pointer = event->position().toPoint();
}

void PreviewView::mouseMoveEvent(QMouseEvent* event) {
    const QPoint position = event->position().toPoint();
    const QPoint step = std::exchange(m_pointer, position).value_or(position) - position;
    if (event->buttons() != Qt::NoButton) {
        pan(step.x());
        verticalScrollBar()->setValue(verticalScrollBar()->value() + step.y());
    }
}

void PreviewView::wheelEvent(QWheelEvent* event) {
    if (const WheelStep step = stepOf(*event); step.zoomFactor) {
        zoom(*step.zoomFactor, event->position().x());
    } else if (step.panViews) {
        pan(*step.panViews * plot().width());
    } else {
        QAbstractScrollArea::wheelEvent(event);
    }
}

QString PreviewView::tooltipAt(QPoint point) const {
    const int yPx = point.y() - plot().top() + verticalScrollBar()->value();
    const auto line =
        std::ranges::find_if(m_lines, [yPx](const PreviewLine& each) { return yPx < each.topPx + each.heightPx; });
    if (point.y() < plot().top() || line == m_lines.end()) {
        return {};
    }
    if (point.x() < plot().left() || line->row == nullptr) {
        return line->title;
    }
    const int column = point.x() - plot().left();
    const std::uint32_t lane =
        static_cast<std::uint32_t>(yPx - line->topPx) * line->lanes / static_cast<std::uint32_t>(line->heightPx);
    const bool areEvents = line->row->areCellsEvents;
    const auto cell = std::ranges::find_if(line->row->cells, [&](const PreviewCell& each) {
        return m_viewport.columnOf(each.span.startNs) <= column && column <= m_viewport.columnOf(each.span.endNs) &&
               (!areEvents || each.lane == lane);
    });
    if (cell == line->row->cells.end()) {
        return m_picture.status.isWhole ? QString() : tr("Nothing has been read here yet");
    }
    const Name& name = m_picture.names[indexOf(cell->name)];
    const QString label = name.full.empty() ? Wording::kind(name.kind) : labelOf(name);
    const QString when =
        tr("%1 starting at %2").arg(durationText(cell->span.durationNs()), timeText(cell->span.startNs));
    return areEvents ? label + '\n' + when
                     : tr("In the %1\nEvents that start: %2\nEvents running at once, on average: %3\nLongest event: %4")
                           .arg(when, countText(cell->starts), QString::number(cell->depth, 'f', 2), label);
}

bool PreviewView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
    } else if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = tooltipAt(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : asTooltip(text), viewport());
        return true;
    } else if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoom(std::exp(gesture->value()), gesture->position().x());
            return true;
        }
    }
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace wg::ui
