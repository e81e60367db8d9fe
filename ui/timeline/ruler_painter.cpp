#include "ui/timeline/ruler_painter.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace wg::ui {

Ruler rulerFor(const Viewport& viewport, double lineHeightPx) {
    constexpr int kLabelSpacingLines = 5;
    return rulerOf(viewport.span(), viewport.nsPerPx() * lineHeightPx * kLabelSpacingLines);
}

void paintRuler(QPainter& painter, const Ruler& ruler, const QRect& plot, const QString& caption,
                const std::function<double(std::int64_t ns)>& xOf) {
    const ThemeColours& theme = Theme::colours();
    painter.fillRect(0, 0, plot.right() + 1, plot.top(), theme.base);
    painter.fillRect(0, plot.top() - 1, plot.right() + 1, 1, theme.line);
    painter.setPen(theme.text);
    painter.drawText(QRect(0, 0, plot.left() - 8, plot.top() - 3), Qt::AlignRight | Qt::AlignVCenter, qs(ruler.base));
    const QRect captionBox(6, 0, plot.left() - 22 - painter.fontMetrics().horizontalAdvance(qs(ruler.base)),
                           plot.top() - 3);
    painter.setPen(theme.accent);
    painter.drawText(captionBox, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(caption, Qt::ElideRight, captionBox.width()));
    painter.setClipRect(plot.left(), 0, plot.width(), plot.top());
    painter.setPen(theme.faintText);
    for (const Tick& tick : ruler.ticks) {
        const double x = xOf(tick.ns);
        const int lengthPx = tick.label.empty() ? 4 : plot.top() - 5;
        painter.fillRect(QRectF(x, plot.top() - lengthPx, 1, lengthPx), theme.line);
        if (!tick.label.empty() && x + 5 + painter.fontMetrics().horizontalAdvance(qs(tick.label)) <= plot.right()) {
            painter.drawText(QPointF(x + 5, plot.top() - 9), qs(tick.label));
        }
    }
}

} // namespace wg::ui
