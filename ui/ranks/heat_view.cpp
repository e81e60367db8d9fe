#include "ui/ranks/heat_view.h"

#include "core/analysis/collectives/wording.h"
#include "core/base/progress.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace wg::ui {

HeatView::HeatView(JobMapsPtr maps) : RankRows(std::move(maps)) {
    setAccessibleName(tr("Heat map of the ranks"));
}

QColor HeatView::colourOf(double heat) {
    constexpr QRgb kWarm = 0xF2B04B;
    constexpr QRgb kHot = 0xC4281B;
    constexpr float kColdTint = 0.07F;
    const auto share = static_cast<float>(heat * 2);
    const QColor cold = blend(Theme::colours().base, Theme::colours().text, kColdTint);
    return share < 1 ? blend(cold, kWarm, share) : blend(kWarm, kHot, share - 1);
}

QRectF HeatView::cellOf(int row, int column) const {
    const QRect line = lineOf(row);
    const auto xOf = [&](int edge) { return line.left() + std::round(line.width() * shareOf(edge, columnCount())); };
    return {xOf(column), static_cast<double>(line.top()), xOf(column + 1) - xOf(column),
            static_cast<double>(line.height())};
}

std::optional<int> HeatView::columnAt(QPoint point) const {
    const QRect line = lineOf(0);
    return point.x() >= line.left() && point.x() <= line.right() && columnCount() > 0
               ? std::optional((point.x() - line.left()) * columnCount() / line.width())
               : std::nullopt;
}

void HeatView::paintHeading(QPainter& painter, const QRect& box) const {
    constexpr int kLabelGapPx = 12;
    painter.drawText(QRect(0, 0, box.left() - kLabelGapPx / 2, box.height()), Qt::AlignRight | Qt::AlignVCenter,
                     heatMap().isBySteps ? tr("Step") : tr("Call"));
    if (columnCount() == 0) {
        return;
    }
    const int widestPx = painter.fontMetrics().horizontalAdvance(countText(heatMap().columns.back().first));
    const int columnsPerLabel = (widestPx + kLabelGapPx) * columnCount() / std::max(box.width(), 1) + 1;
    for (int column = 0; column < columnCount(); column += columnsPerLabel) {
        const QString label = countText(heatMap().columns[static_cast<std::size_t>(column)].first);
        const double left = cellOf(0, column).left();
        const int widthPx = painter.fontMetrics().horizontalAdvance(label);
        if (left + widthPx <= viewport()->width()) {
            painter.drawText(QRectF(left + 1, 0, widthPx, box.height()), Qt::AlignVCenter, label);
        }
    }
}

void HeatView::paintLine(QPainter& painter, const QRect& /*box*/, int number) const {
    constexpr double kPartedFromPx = 6;
    for (int column = 0; const MaybeInt& cellNs : row(number).cellsNs) {
        const QRectF cell = cellOf(number, column++);
        if (cellNs) {
            painter.fillRect(cell.adjusted(0, 0, cell.width() >= kPartedFromPx ? -1 : 0, 0),
                             colourOf(shareOf(*cellNs - heatMap().leastNs, heatMap().mostNs - heatMap().leastNs)));
        }
    }
    if (currentRow() == number) {
        painter.setPen(QPen(Theme::colours().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.drawRect(cellOf(number, m_column).adjusted(1, 1, -1, -1));
    }
}

QString HeatView::tooltipAt(QPoint point) const {
    const std::optional<int> number = rowAt(point);
    const std::optional<int> column = columnAt(point);
    if (!number) {
        return {};
    }
    const collectives::HeatMap::Row& line = row(*number);
    const std::string& host = maps().job.ranks[line.rank].host;
    const QString rank = qs(rankTitle(maps().job, line.rank)) + (host.empty() ? "" : tr(" on %1").arg(oneLine(host)));
    if (!column) {
        return tr("%1: %2 in total").arg(rank, durationText(line.totalNs));
    }
    const collectives::HeatMap::Column& step = heatMap().columns[static_cast<std::size_t>(*column)];
    const MaybeInt cellNs = line.cellsNs[static_cast<std::size_t>(*column)];
    return tr("%1, %2 %3: %4")
        .arg(rank, heatMap().isBySteps ? tr("step") : tr("call"),
             step.first == step.last ? countText(step.first)
                                     : tr("%1 to %2").arg(countText(step.first), countText(step.last)),
             cellNs ? durationText(*cellNs) : tr("no matched call"));
}

void HeatView::choose(int number, int column) {
    if (heatMap().rows.empty() || columnCount() == 0) {
        return;
    }
    const collectives::RankIndex rank = row(std::clamp(number, 0, static_cast<int>(heatMap().rows.size()) - 1)).rank;
    m_column = std::clamp(column, 0, columnCount() - 1);
    setCurrentRank(rank);
    Q_EMIT cellChosen(rank, heatMap().columns[static_cast<std::size_t>(m_column)].span);
}

void HeatView::chooseOutlier() {
    if (!heatMap().rows.empty()) {
        choose(0, static_cast<int>(std::ranges::max_element(row(0).cellsNs) - row(0).cellsNs.begin()));
    }
}

void HeatView::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<int> number = rowAt(event->pos()); number && event->button() == Qt::LeftButton) {
        choose(*number, columnAt(event->pos()).value_or(m_column));
    }
}

void HeatView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (rowAt(event->pos())) {
        Q_EMIT cellActivated();
    }
}

void HeatView::keyPressEvent(QKeyEvent* event) {
    const std::optional<int> number = currentRow();
    switch (event->key()) {
    case Qt::Key_Left: choose(number.value_or(0), m_column - 1); break;
    case Qt::Key_Right: choose(number.value_or(0), m_column + 1); break;
    case Qt::Key_Up: choose(number.value_or(0) - 1, m_column); break;
    case Qt::Key_Down: choose(number.value_or(-1) + 1, m_column); break;
    case Qt::Key_Return:
    case Qt::Key_Enter: Q_EMIT cellActivated(); break;
    default: RankRows::keyPressEvent(event);
    }
}

} // namespace wg::ui
