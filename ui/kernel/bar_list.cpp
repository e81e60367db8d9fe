#include "ui/kernel/bar_list.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace wg::ui {

BarList::BarList(const QString& name) {
    setAccessibleName(name);
}

void BarList::setBars(std::vector<Bar> bars) {
    m_bars = std::move(bars);
    QStringList spoken;
    for (const Bar& bar : m_bars) {
        spoken << QString("%1 %2%").arg(bar.title, QString::number(bar.percent, 'f', 0));
    }
    setAccessibleDescription(spoken.join("; "));
    setFixedHeight(rowHeightPx() * static_cast<int>(m_bars.size()));
    update();
}

void BarList::paintEvent(QPaintEvent* /*event*/) {
    const ThemeColours& theme = Theme::colours();
    const int numberPx = fontMetrics().horizontalAdvance(" 100%");
    const int titlePx = (width() - numberPx) * 58 / 100;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (QRect row(0, 0, width(), rowHeightPx()); const Bar& bar : m_bars) {
        const int indentPx = bar.isDetail ? 10 : 0;
        painter.setPen(bar.isDetail ? theme.faintText : theme.text);
        painter.drawText(row.adjusted(indentPx, 0, 0, 0), Qt::AlignVCenter,
                         fontMetrics().elidedText(bar.title, Qt::ElideRight, titlePx - indentPx - 4));
        painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, QString::number(bar.percent, 'f', 0) + '%');
        const double thicknessPx = bar.isDetail ? 5 : 9;
        QRectF track(titlePx, QRectF(row).center().y() - thicknessPx / 2, width() - titlePx - numberPx - 2,
                     thicknessPx);
        painter.setPen(Qt::NoPen);
        painter.setBrush(blend(theme.base, theme.line, 0.6F));
        painter.drawRoundedRect(track, 2, 2);
        track.setWidth(track.width() * std::clamp(bar.percent / 100, 0.0, 1.0));
        painter.setBrush(blend(theme.base, theme.accent, bar.isDetail ? 0.55F : 1));
        painter.drawRoundedRect(track, 2, 2);
        row.translate(0, row.height());
    }
}

bool BarList::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        const auto row = static_cast<std::size_t>(help.pos().y() / rowHeightPx());
        QToolTip::showText(help.globalPos(), row < m_bars.size() ? asTooltip(m_bars[row].tooltip) : QString(), this);
        return true;
    }
    return QWidget::event(event);
}

} // namespace wg::ui
