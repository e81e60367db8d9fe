#include "ui/compare/waterfall_chart.h"

#include "core/analysis/compare/wording.h"
#include "ui/common/change_colours.h"
#include "ui/common/text.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace wg::ui {
namespace {

constexpr int kMarginPx = 8;

} // namespace

WaterfallChart::WaterfallChart() {
    setAccessibleName(tr("Waterfall"));
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.92);
    setFont(smaller);
}

void WaterfallChart::setComparison(const Comparison& comparison) {
    const Waterfall& waterfall = comparison.waterfall;
    const bool isWall = comparison.sides->hasTimelines();
    std::int64_t ns = waterfall.endsNs[kBase];
    m_lines = {{isWall ? tr("Base wall time") : tr("Base kernel time"), durationText(ns), ns, ns, {}, true}};
    for (const WaterfallStep& step : waterfall.steps) {
        m_lines.push_back({oneLine(step.label), qs(formatDelta(static_cast<double>(step.deltaNs))), ns,
                           ns + step.deltaNs, step.row, false, comparison.isReal(step)});
        ns += step.deltaNs;
    }
    m_lines.push_back({isWall ? tr("New wall time") : tr("New kernel time"), durationText(ns), ns, ns, {}, true});
    QStringList spoken;
    for (const Line& line : m_lines) {
        spoken << line.label + ' ' + line.value;
    }
    setAccessibleDescription(spoken.join("; "));
    setMinimumHeight(lineHeightPx() * static_cast<int>(m_lines.size()) + 2 * kMarginPx);
    update();
}

void WaterfallChart::paintEvent(QPaintEvent* /*event*/) {
    const ThemeColours& theme = Theme::colours();
    QPainter painter(this);
    painter.fillRect(rect(), theme.base);
    const auto [least, most] = std::ranges::minmax_element(m_lines, {}, &Line::toNs);
    // Small steps would vanish on an axis from zero. The ends then fade out, to show that it is cut.
    const double leftNs =
        std::max(static_cast<double>(least->toNs) - static_cast<double>(most->toNs - least->toNs), 0.0);
    const bool isCut = leftNs > 0 && most->toNs > least->toNs;
    const int valuePx = fontMetrics().horizontalAdvance(" −000.0 ms ");
    const int labelPx = (width() - valuePx) * 42 / 100;
    const int plotLeftPx = kMarginPx + labelPx + valuePx + 6;
    const auto xOf = [&, mostNs = static_cast<double>(most->toNs)](std::int64_t ns) {
        const double fromNs = isCut ? leftNs : 0;
        return plotLeftPx +
               (static_cast<double>(ns) - fromNs) / std::max(mostNs - fromNs, 1.0) * (width() - kMarginPx - plotLeftPx);
    };
    for (QRect box(kMarginPx, kMarginPx, labelPx + valuePx, lineHeightPx()); const Line& line : m_lines) {
        const QColor colour =
            line.isEnd ? theme.text : colourOfChange(static_cast<double>(line.toNs - line.fromNs), line.isReal);
        painter.setPen(line.isEnd || line.isReal ? theme.text : theme.faintText);
        painter.drawText(box, Qt::AlignVCenter, fontMetrics().elidedText(line.label, Qt::ElideMiddle, labelPx));
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignVCenter | Qt::AlignRight, line.value);
        const double left = line.isEnd ? plotLeftPx : xOf(std::min(line.fromNs, line.toNs));
        const QRectF bar(left, box.top() + 3, std::max(xOf(std::max(line.fromNs, line.toNs)) - left, 1.0),
                         box.height() - 6);
        QLinearGradient fade(plotLeftPx, 0, plotLeftPx + 30, 0);
        fade.setColorAt(1, blend(theme.base, theme.text, 0.35F));
        fade.setColorAt(0, isCut ? theme.base : fade.stops().back().second);
        painter.fillRect(bar, line.isEnd ? QBrush(fade) : QBrush(colour));
        if (&line != &m_lines.back()) {
            painter.fillRect(QRectF(xOf(line.toNs) - 0.5, bar.bottom(), 1, 6), theme.faintText);
        }
        box.translate(0, box.height());
    }
}

const WaterfallChart::Line* WaterfallChart::lineAt(int yPx) const {
    const auto number = static_cast<std::size_t>((yPx - kMarginPx) / lineHeightPx());
    return number < m_lines.size() ? &m_lines[number] : nullptr;
}

void WaterfallChart::mouseReleaseEvent(QMouseEvent* event) {
    if (const Line* line = lineAt(event->pos().y()); line != nullptr && line->row) {
        Q_EMIT rowChosen(*line->row);
    }
}

bool WaterfallChart::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        const Line* line = lineAt(help.pos().y());
        QToolTip::showText(
            help.globalPos(),
            line == nullptr || !line->row
                ? QString()
                : asTooltip(
                      line->label + '\n' +
                      tr("How much it changed the GPU's busy time. Where work overlaps, that time is split evenly.")),
            this);
        return true;
    }
    return QWidget::event(event);
}

} // namespace wg::ui
