#include "ui/kernel/memory_diagram.h"

#include "core/analysis/kernel/quantity.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QPainter>

#include <span>

namespace wg::ui {
namespace {

constexpr double kBoxLines = 1.6;
constexpr double kLinkLines = 1.7;

QString sizeText(MaybeReal bytes) {
    return qs(formatQuantity(bytes, "byte"));
}

void paintArrow(QPainter& painter, QPointF from, QPointF to, double widthPx) {
    const double headPx = to.y() > from.y() ? 7 : -7;
    const double neckY = to.y() - headPx;
    const double half = widthPx / 2;
    painter.drawPolygon(QPolygonF({{from.x() - half, from.y()},
                                   {from.x() - half, neckY},
                                   {from.x() - half - 4, neckY},
                                   to,
                                   {from.x() + half + 4, neckY},
                                   {from.x() + half, neckY},
                                   {from.x() + half, from.y()}}));
}

} // namespace

MemoryDiagram::MemoryDiagram() {
    setAccessibleName(tr("Memory hierarchy"));
    setToolTip(
        asTooltip(tr("Bytes moved by one launch. The hit rate is the share of requests that a cache served itself.")));
}

void MemoryDiagram::setTraffic(const MemoryTraffic& traffic) {
    const auto hits = [](MaybeReal percent) { return percent ? tr("%1% hits").arg(*percent, 0, 'f', 0) : QString(); };
    QStringList others;
    if (traffic.localBytes > 0) {
        others << tr("local %1").arg(sizeText(traffic.localBytes));
    }
    if (traffic.sharedPasses > 0) {
        others << tr("shared passes %1").arg(qs(formatQuantity(traffic.sharedPasses, "")));
    }
    m_levels = {
        {tr("Kernel"), others.join(", "), traffic.globalLoadBytes, traffic.globalStoreBytes},
        {tr("L1 cache"), hits(traffic.l1HitPercent), traffic.l2ReadBytes, traffic.l2WriteBytes},
        {tr("L2 cache"), hits(traffic.l2HitPercent), traffic.dramReadBytes, traffic.dramWriteBytes, traffic.dramBytes},
        {tr("Device memory")}};
    QStringList spoken;
    for (const Level& level : std::span(m_levels).first(3)) {
        spoken << tr("%1 %2 reads %3 and writes %4")
                      .arg(level.title, level.note, sizeText(level.upBytes), sizeText(level.downBytes));
    }
    setAccessibleDescription(spoken.join("; "));
    setFixedHeight(qCeil(fontMetrics().height() * (4 * kBoxLines + 3 * kLinkLines)) + 2);
    update();
}

void MemoryDiagram::paintLink(QPainter& painter, const QRectF& gap, const Level& level, double mostBytes) const {
    const ThemeColours& theme = Theme::colours();
    const bool hasOnlySum = level.bothBytes && !level.upBytes && !level.downBytes;
    for (const bool isUp : {true, false}) {
        const MaybeReal bytes = hasOnlySum ? level.bothBytes : isUp ? level.upBytes : level.downBytes;
        const double x = gap.center().x() + (isUp ? -13 : 13);
        painter.setPen(Qt::NoPen);
        painter.setBrush(bytes > 0 ? theme.accent : theme.line);
        paintArrow(painter, {x, isUp ? gap.bottom() : gap.top()}, {x, isUp ? gap.top() : gap.bottom()},
                   2 + 10 * std::clamp(bytes.value_or(0) / mostBytes, 0.0, 1.0));
        painter.setPen(bytes ? theme.text : theme.faintText);
        const QString text = hasOnlySum ? (isUp ? tr("%1 in total").arg(sizeText(bytes)) : QString())
                             : !bytes   ? tr("not measured")
                                        : (isUp ? tr("%1 read") : tr("%1 written")).arg(sizeText(bytes));
        const double insetPx = gap.width() / 2 + 27;
        painter.drawText(isUp ? gap.adjusted(0, 0, -insetPx, 0) : gap.adjusted(insetPx, 0, 0, 0), text,
                         QTextOption(Qt::AlignVCenter | (isUp ? Qt::AlignRight : Qt::AlignLeft)));
    }
}

void MemoryDiagram::paintEvent(QPaintEvent* /*event*/) {
    const ThemeColours& theme = Theme::colours();
    double mostBytes = 1;
    for (const Level& level : m_levels) {
        mostBytes = std::max({mostBytes, level.upBytes.value_or(0), level.downBytes.value_or(0)});
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double linkPx = fontMetrics().height() * kLinkLines;
    for (QRectF box(0.5, 0.5, width() - 1, fontMetrics().height() * kBoxLines); const Level& level : m_levels) {
        painter.setPen(theme.line);
        painter.setBrush(theme.window);
        painter.drawRoundedRect(box, 5, 5);
        const QRectF inside = box.adjusted(8, 0, -8, 0);
        painter.setPen(theme.text);
        painter.drawText(inside, Qt::AlignVCenter, level.title);
        painter.drawText(
            inside, Qt::AlignVCenter | Qt::AlignRight,
            fontMetrics().elidedText(level.note, Qt::ElideRight,
                                     qRound(inside.width()) - fontMetrics().horizontalAdvance(level.title + "  ")));
        if (&level != &m_levels.back()) {
            paintLink(painter, {box.left(), box.bottom() + 2, box.width(), linkPx - 4}, level, mostBytes);
        }
        box.translate(0, box.height() + linkPx);
    }
}

} // namespace wg::ui
