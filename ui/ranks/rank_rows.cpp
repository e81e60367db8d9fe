#include "ui/ranks/rank_rows.h"

#include "core/analysis/collectives/wording.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>

namespace wg::ui {
namespace {

constexpr int kTitleMarginPx = 8;

} // namespace

RankRows::RankRows(JobMapsPtr maps) : m_maps(std::move(maps)) {
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (collectives::RankIndex rank = 0; rank < m_maps->job.ranks.size(); ++rank) {
        m_titlePx =
            std::max(m_titlePx, fontMetrics().horizontalAdvance(qs(rankTitle(m_maps->job, rank))) + 2 * kTitleMarginPx);
    }
    lead({});
    connect(&Theme::current(), &Theme::changed, viewport(), qOverload<>(&QWidget::update));
}

int RankRows::rowPx() const {
    const int leastPx = fontMetrics().height();
    const int count = std::max(static_cast<int>(heatMap().rows.size()), 1);
    return std::clamp((viewport()->height() - headingPx()) / count, leastPx, 2 * leastPx);
}

QRect RankRows::lineOf(int row) const {
    return {m_titlePx, headingPx() + (row - verticalScrollBar()->value()) * rowPx(),
            viewport()->width() - m_titlePx - kTitleMarginPx, rowPx() - 1};
}

std::optional<int> RankRows::rowAt(QPoint point) const {
    const int number = (point.y() - headingPx()) / rowPx() + verticalScrollBar()->value();
    return point.y() >= headingPx() && number < std::ssize(heatMap().rows) ? std::optional(number) : std::nullopt;
}

std::optional<int> RankRows::currentRow() const {
    const auto found = std::ranges::find(m_rows, m_currentRank, &collectives::HeatMap::Row::rank);
    return found != m_rows.end() ? std::optional(static_cast<int>(found - m_rows.begin())) : std::nullopt;
}

void RankRows::showMeasure(collectives::Measure measure) {
    m_measure = measure;
    lead({});
}

void RankRows::lead(std::span<const collectives::RankIndex> ranks) {
    std::vector<std::size_t> places(m_maps->job.ranks.size(), ranks.size());
    for (std::size_t place = 0; const collectives::RankIndex rank : ranks) {
        places[rank] = place++;
    }
    m_rows.clear();
    for (const collectives::HeatMap::Row& each : heatMap().rows) {
        m_rows.push_back(&each);
    }
    std::ranges::stable_sort(m_rows, {},
                             [&places](const collectives::HeatMap::Row* each) { return places[each->rank]; });
    verticalScrollBar()->setValue(0);
    viewport()->update();
}

void RankRows::setCurrentRank(collectives::RankIndex rank) {
    m_currentRank = rank;
    QScrollBar& bar = *verticalScrollBar();
    const int number = currentRow().value_or(0);
    bar.setValue(std::clamp(bar.value(), number - bar.pageStep() + 1, number));
    viewport()->update();
}

void RankRows::resizeEvent(QResizeEvent* /*event*/) {
    const int shown = std::max((viewport()->height() - headingPx()) / rowPx(), 1);
    verticalScrollBar()->setPageStep(shown);
    verticalScrollBar()->setRange(0, std::max(static_cast<int>(heatMap().rows.size()) - shown, 0));
}

void RankRows::paintEvent(QPaintEvent* /*event*/) {
    const ThemeColours& theme = Theme::colours();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme.base);
    painter.setPen(theme.faintText);
    paintHeading(painter, {m_titlePx, 0, lineOf(0).width(), headingPx()});
    for (int number = verticalScrollBar()->value();
         number < std::ssize(heatMap().rows) && lineOf(number).top() < viewport()->height(); ++number) {
        const QRect line = lineOf(number);
        const QRect title(0, line.top(), m_titlePx, line.height());
        if (row(number).rank == m_currentRank) {
            painter.fillRect(title, theme.selection);
        }
        painter.setPen(theme.text);
        painter.drawText(title.adjusted(kTitleMarginPx, 0, 0, 0), Qt::AlignVCenter,
                         qs(rankTitle(m_maps->job, row(number).rank)));
        paintLine(painter, line, number);
    }
}

bool RankRows::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = tooltipAt(help->pos());
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : asTooltip(text), this);
    return true;
}

} // namespace wg::ui
