#include "ui/findings/breakdown_bar.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/base/progress.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <fmt/core.h>

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <numeric>

namespace wg::ui {
namespace {

constexpr int kBarHeightPx = 14;
constexpr int kSwatchPx = 10;
constexpr double kLeastKeyedShare = 0.005;

} // namespace

BreakdownBar::BreakdownBar() {
    setAccessibleName(tr("Where the time went"));
}

void BreakdownBar::setBreakdown(const bottlenecks::Breakdown& breakdown, const QString& whole) {
    m_whole = whole;
    m_breakdown = breakdown;
    arrange();
}

void BreakdownBar::arrange() {
    const std::int64_t wallNs = std::accumulate(m_breakdown.begin(), m_breakdown.end(), std::int64_t{0}, saturatingAdd);
    m_parts.clear();
    QStringList spoken;
    QRectF bar(0, fontMetrics().height() + 2, 0, kBarHeightPx);
    QRectF key(0, bar.bottom() + 3, 0, fontMetrics().height() + 2);
    for (std::size_t number = 0; number < bottlenecks::kCauseCount; ++number) {
        const auto cause = static_cast<bottlenecks::Cause>(number);
        const double share = shareOf(m_breakdown[number], wallNs);
        // Rounded as in the headline.
        const QString label = qs(fmt::format("{} {:.0f}%", bottlenecks::termsOf(cause).title, share * 100));
        bar = {bar.right(), bar.top(), share * width(), bar.height()};
        if (share > kLeastKeyedShare) {
            key = {key.right(), key.top(), fontMetrics().horizontalAdvance(label) + kSwatchPx + 16.0, key.height()};
            key.moveTo(key.right() > width() && key.left() > 0 ? QPointF(0, key.bottom()) : key.topLeft());
            spoken << label;
        }
        m_parts.push_back({cause, label, bar, share > kLeastKeyedShare ? key : QRectF()});
    }
    setAccessibleDescription(spoken.join("; "));
    setFixedHeight(static_cast<int>(key.bottom()));
    update();
}

void BreakdownBar::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

void BreakdownBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(Theme::colours().faintText);
    painter.drawText(rect(), Qt::AlignTop | Qt::AlignLeft, tr("Share of %1").arg(m_whole));
    painter.setPen(Theme::colours().text);
    for (const Part& part : m_parts) {
        const QColor colour(bottlenecks::termsOf(part.cause).colour);
        painter.fillRect(part.bar, colour);
        if (!part.key.isEmpty()) {
            painter.fillRect(QRectF(part.key.left(), part.key.center().y() - kSwatchPx / 2.0, kSwatchPx, kSwatchPx),
                             colour);
            painter.drawText(part.key.adjusted(kSwatchPx + 4, 0, 0, 0), Qt::AlignVCenter, part.label);
        }
    }
}

const BreakdownBar::Part* BreakdownBar::partAt(QPointF point) const {
    const auto found = std::ranges::find_if(
        m_parts, [point](const Part& part) { return part.bar.contains(point) || part.key.contains(point); });
    return found != m_parts.end() ? &*found : nullptr;
}

void BreakdownBar::mouseReleaseEvent(QMouseEvent* event) {
    if (const Part* part = partAt(event->position())) {
        Q_EMIT causeChosen(part->cause);
    }
}

bool BreakdownBar::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        const Part* part = partAt(help.pos());
        const QString text = part == nullptr
                                 ? QString()
                                 : asTooltip(qs(bottlenecks::termsOf(part->cause).title) + ": " +
                                             durationText(m_breakdown[indexOf(part->cause)]) +
                                             (bottlenecks::isIdle(part->cause)
                                                  ? '\n' + tr("The GPU is idle. Click to highlight these gaps.")
                                                  : ""));
        QToolTip::showText(help.globalPos(), text, this);
        return true;
    }
    return QWidget::event(event);
}

} // namespace wg::ui
