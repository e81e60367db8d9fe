#include "ui/ranks/rank_lines.h"

#include "core/analysis/collectives/wording.h"
#include "core/base/progress.h"
#include "core/timeline/ruler.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/call_painter.h"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace wg::ui {

RankLines::RankLines(JobMapsPtr maps) : RankRows(std::move(maps)), m_view(this->maps().job.steady) {
    setAccessibleName(tr("Calls of the ranks"));
}

void RankLines::showStretch(TimeSpan view) {
    constexpr std::int64_t kViewPerMargin = 25;
    const std::int64_t marginNs = view.durationNs() / kViewPerMargin + 1;
    m_view = {std::max<std::int64_t>(view.startNs - marginNs, 0), view.endNs + marginNs};
    viewport()->update();
}

void RankLines::light(const collectives::Collective* collective) {
    m_lit = collective;
    viewport()->update();
}

void RankLines::paintHeading(QPainter& painter, const QRect& box) const {
    constexpr int kLabelSpacingPx = 110;
    const Ruler ruler = rulerOf(m_view, shareOf(m_view.durationNs(), box.width()) * kLabelSpacingPx);
    painter.drawText(QRect(0, 0, box.left() - 4, box.height()), Qt::AlignRight | Qt::AlignVCenter, qs(ruler.base));
    for (const Tick& tick : ruler.ticks) {
        if (!tick.label.empty() && tick.ns >= m_view.startNs) {
            const double x = box.left() + box.width() * shareOf(tick.ns - m_view.startNs, m_view.durationNs());
            painter.fillRect(QRectF(x, 2, 1, box.height() - 2), Theme::colours().line);
            painter.drawText(QRectF(x + 4, 0, kLabelSpacingPx, box.height()), Qt::AlignVCenter, qs(tick.label));
        }
    }
}

void RankLines::paintLine(QPainter& painter, const QRect& box, int number) const {
    constexpr float kRecordedTint = 0.25F;
    const collectives::RankIndex rank = row(number).rank;
    const CallPainter calls(painter, maps(), box, m_view);
    for (const collectives::Trace& trace : maps().job.ranks[rank].traces) {
        if (trace.span.touches(m_view)) {
            painter.fillRect(calls.boxOf(trace.span),
                             blend(Theme::colours().base, Theme::colours().accent, kRecordedTint));
        }
    }
    calls.paintCalls(rank);
    if (m_lit != nullptr) {
        if (const auto member = std::ranges::find(m_lit->members, rank, &collectives::Member::rank);
            member != m_lit->members.end()) {
            calls.paintSelected(*m_lit, *member);
        }
    }
}

const collectives::Collective* RankLines::collectiveAt(QPoint point) const {
    constexpr int kSlackPx = 2;
    const std::optional<int> number = rowAt(point);
    const QRect line = lineOf(0);
    if (!number || point.x() < line.left()) {
        return nullptr;
    }
    const auto nsAt = [&](int x) {
        return m_view.startNs + static_cast<std::int64_t>(static_cast<double>(m_view.durationNs()) *
                                                          shareOf(x - line.left(), line.width()));
    };
    const TimeSpan near{nsAt(point.x() - kSlackPx), nsAt(point.x() + kSlackPx) + 1};
    const collectives::RankIndex rank = row(*number).rank;
    const ScratchVector<collectives::Call>& calls = maps().job.ranks[rank].calls;
    const auto call =
        std::ranges::find_if(calls, [&](const collectives::Call& each) { return each.span.touches(near); });
    return call != calls.end() ? maps().collectiveOfCall[rank][call - calls.begin()] : nullptr;
}

QString RankLines::tooltipAt(QPoint point) const {
    const collectives::Collective* collective = collectiveAt(point);
    return collective != nullptr ? oneLine(describeCollective(maps().job, *collective)) : QString();
}

void RankLines::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<int> number = rowAt(event->pos()); number && event->button() == Qt::LeftButton) {
        Q_EMIT clicked(row(*number).rank, collectiveAt(event->pos()));
    }
}

void RankLines::mouseDoubleClickEvent(QMouseEvent* event) {
    if (rowAt(event->pos())) {
        Q_EMIT activated();
    }
}

} // namespace wg::ui
