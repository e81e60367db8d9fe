#include "ui/preview/preview_painter.h"

#include "core/model/kernel_names.h"
#include "ui/common/event_colours.h"
#include "ui/common/fitted_label.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/timeline/ruler_painter.h"

#include <cmath>

namespace wg::ui {
namespace {

constexpr int kTitleIndentPx = 12;
/// The least height of a cell that is not empty, as a share of the lane's.
constexpr float kLowestCellShare = 0.17F;
constexpr int kLabelledFromPx = 34;
constexpr int kSeparatedFromPx = 4;

} // namespace

QString labelOf(const Name& name) {
    return oneLine(name.kind == EventKind::Kernel ? bareKernelName(name.full) : name.full);
}

PreviewPainter::PreviewPainter(QPainter& painter, const PreviewPicture& picture, const Viewport& viewport,
                               const QRect& plot)
    : m_painter(painter), m_picture(picture), m_viewport(viewport), m_plot(plot) {
    std::ranges::transform(picture.names, std::back_inserter(m_colours), colourOf);
}

void PreviewPainter::paint(std::span<const PreviewLine> lines, int scrollPx) {
    const ThemeColours& theme = Theme::colours();
    const Ruler ruler = rulerFor(m_viewport, m_plot.top());
    paintRuler(m_painter, ruler, m_plot, {}, [this](std::int64_t ns) { return xOf(ns); });
    const QRect area(0, m_plot.top(), m_plot.right() + 1, m_plot.height());
    const QColor faintLine = blend(theme.base, theme.line, 0.4F);
    m_painter.setClipRect(area);
    m_painter.fillRect(area, theme.base);
    for (const Tick& tick : ruler.ticks) {
        if (!tick.label.empty()) {
            m_painter.fillRect(xOf(tick.ns), area.top(), 1, area.height(), faintLine);
        }
    }
    int bottomPx = area.top();
    for (const PreviewLine& line : lines) {
        const QRect box(0, area.top() + line.topPx - scrollPx, area.width(), line.heightPx);
        bottomPx = box.bottom() + 1;
        if (box.intersects(area)) {
            m_painter.setClipRect(area);
            paintTitle(line, box);
            m_painter.fillRect(0, box.bottom(), box.width(), 1, faintLine);
            if (line.row != nullptr) {
                m_painter.setClipRect(m_plot);
                paintUnread(box.adjusted(m_plot.left(), 0, 0, -1));
                paintCells(line, box.adjusted(m_plot.left(), 1, 0, -2));
            }
        }
    }
    m_painter.setClipRect(area);
    if (!m_picture.status.isWhole) {
        paintUnread(QRect(QPoint(m_plot.left(), bottomPx), m_plot.bottomRight()));
        m_painter.setPen(theme.faintText);
        m_painter.drawText(QRect(kTitleIndentPx, bottomPx, m_plot.left(), m_plot.top()), Qt::AlignVCenter,
                           tr("More rows may follow"));
    }
    m_painter.setClipping(false);
    m_painter.fillRect(m_plot.left() - 1, 0, 1, m_plot.bottom() + 1, theme.line);
}

void PreviewPainter::paintUnread(const QRect& area) {
    if (!area.isValid()) {
        return;
    }
    const QBrush hatching(blend(Theme::colours().base, Theme::colours().faintText, 0.45F), Qt::BDiagPattern);
    if (!m_picture.status.isWhole) {
        m_painter.fillRect(area, hatching);
        return;
    }
    // The view may have moved on from the picture.
    if (const int leftPx = xOf(m_picture.span.startNs); m_picture.span.startNs > 0 && leftPx > area.left()) {
        m_painter.fillRect(QRect(area.topLeft(), QPoint(leftPx, area.bottom())), hatching);
    }
    if (const int rightPx = xOf(m_picture.span.endNs);
        m_picture.span.endNs < m_picture.status.wallNs && rightPx < area.right()) {
        m_painter.fillRect(QRect(QPoint(rightPx, area.top()), area.bottomRight()), hatching);
    }
}

void PreviewPainter::paintTitle(const PreviewLine& line, const QRect& box) {
    if (line.depth == 0) {
        m_painter.fillRect(box, Theme::colours().window);
    }
    const QFont plain = m_painter.font();
    QFont font = plain;
    font.setWeight(line.depth == 0 ? QFont::DemiBold : QFont::Normal);
    m_painter.setFont(font);
    m_painter.setPen(Theme::colours().text);
    const int leftPx = (line.depth + 1) * kTitleIndentPx;
    const QRect text(leftPx, box.top(), m_plot.left() - leftPx - 8, std::min(box.height(), m_plot.top()) - 1);
    m_painter.drawText(text, Qt::AlignVCenter,
                       m_painter.fontMetrics().elidedText(line.title, Qt::ElideRight, text.width()));
    m_painter.setFont(plain);
}

void PreviewPainter::paintCells(const PreviewLine& line, const QRect& box) {
    const auto lanes = static_cast<float>(line.lanes);
    const auto yOf = [&](float lane) { return box.top() + qRound(lane / lanes * static_cast<float>(box.height())); };
    const int gapPx = line.row->areCellsEvents && yOf(1) - yOf(0) > 3 ? 1 : 0;
    for (const PreviewCell& cell : line.row->cells) {
        const int leftPx = xOf(cell.span.startNs);
        int widthPx = std::max(xOf(cell.span.endNs) - leftPx, 1);
        widthPx -= line.row->areCellsEvents && widthPx >= kSeparatedFromPx ? 1 : 0;
        const QColor& colour = m_colours[indexOf(cell.name)];
        const auto first = static_cast<float>(cell.lane);
        const float depth = std::min(isInstant(line.row->kind) ? 1 : cell.depth, lanes - first);
        if (depth < 0) {
            continue;
        }
        // Whole lanes from the top, and what is left rises from the bottom of the next.
        const float next = first + std::floor(depth);
        const QRect whole(leftPx, yOf(first), widthPx, yOf(next) - yOf(first) - gapPx);
        if (whole.isValid()) {
            m_painter.fillRect(whole, colour);
        }
        if (const float rest = first + depth - next; next < lanes && (rest > 0.01F || next == 0)) {
            const int heightPx = std::max(yOf(next + 1) - yOf(next + 1 - std::max(rest, kLowestCellShare)), 1);
            m_painter.fillRect(leftPx, yOf(next + 1) - heightPx, widthPx, heightPx, colour);
        }
        if (line.row->areCellsEvents) {
            paintLabel(cell, whole & m_plot.adjusted(0, -box.height(), 0, box.height()));
        }
    }
}

void PreviewPainter::paintLabel(const PreviewCell& cell, const QRect& bar) {
    if (bar.width() < kLabelledFromPx || bar.height() < m_painter.fontMetrics().height()) {
        return;
    }
    const QString label = labelOf(m_picture.names[indexOf(cell.name)]);
    m_painter.setPen(isLight(m_colours[indexOf(cell.name)].rgb()) ? Qt::black : Qt::white);
    m_painter.drawText(bar, Qt::AlignCenter, fittedLabel(m_painter.fontMetrics(), label, bar.width() - 6));
}

} // namespace wg::ui
