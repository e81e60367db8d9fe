#include "ui/timeline/overlay_painter.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QPainterPath>

namespace wg::ui {
namespace {

constexpr double kCardPaddingPx = 8;
constexpr int kWidestCardPx = 520;

} // namespace

OverlayPainter::OverlayPainter(const TimelineScene& scene, QPainter& painter) : m_scene(scene), m_painter(painter) {
    m_painter.setFont(scene.font());
    m_painter.setRenderHint(QPainter::Antialiasing);
}

void OverlayPainter::paintRange(TimeSpan range, const QString& name) {
    const TimeSpan view = m_scene.viewport().span();
    if (range.endNs < view.startNs || range.startNs > view.endNs) {
        return;
    }
    const ThemeColours& theme = Theme::colours();
    const QColor colour = name.isEmpty() ? theme.accent : theme.warning;
    const QRect plot = m_scene.plot();
    const QRectF band(QPointF(m_scene.xOf(range.startNs), 0), QPointF(m_scene.xOf(range.endNs), plot.bottom() + 1));
    m_painter.setClipRect(plot.left(), 0, plot.width(), plot.bottom() + 1);
    QColor tint = colour;
    tint.setAlpha(name.isEmpty() ? 30 : 14);
    m_painter.fillRect(band, tint);
    for (const double x : {band.left(), band.right()}) {
        m_painter.fillRect(QRectF(x, 0, 1, band.height()), colour);
    }
    QStringList parts;
    if (!name.isEmpty()) {
        parts << m_painter.fontMetrics().elidedText(name, Qt::ElideRight, kWidestCardPx / 2);
    }
    if (name.isEmpty() || range.durationNs() > 0) {
        parts << durationText(range.durationNs());
    }
    const QString text = parts.join(" · ");
    QRectF tag(0, 2, m_painter.fontMetrics().horizontalAdvance(text) + 14, plot.top() - 5);
    tag.moveLeft(
        std::max<double>(std::min(band.center().x() - tag.width() / 2, plot.right() - tag.width()), plot.left()));
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(colour);
    m_painter.drawRoundedRect(tag, 4, 4);
    m_painter.setPen(theme.base);
    m_painter.drawText(tag, Qt::AlignCenter, text);
}

void OverlayPainter::paintMatches(std::span<const std::int64_t> times) {
    constexpr int kHeightPx = 5;
    const QRect plot = m_scene.plot();
    m_painter.setClipRect(plot.left(), 0, plot.width(), plot.top());
    for (const std::int64_t ns : times) {
        m_painter.fillRect(QRectF(m_scene.xOf(ns), plot.top() - kHeightPx, 1, kHeightPx), Theme::colours().warning);
    }
}

void OverlayPainter::paintFailures(std::span<const StoredEvent> calls) {
    constexpr double kFlagPx = 5;
    const QRect plot = m_scene.plot();
    const QColor colour = Theme::colours().error;
    const std::vector<PlacedRow> rows = calls.empty() ? std::vector<PlacedRow>() : m_scene.rows().rowsInView();
    double lastX = -kFlagPx;
    for (const StoredEvent& call : calls) {
        const double x = std::max<double>(m_scene.xOf(call.span.startNs), plot.left());
        if (!call.span.touches(m_scene.viewport().span()) || x < lastX + kFlagPx) {
            continue;
        }
        lastX = x;
        const double top = plot.top();
        m_painter.setClipRect(plot.left(), 0, plot.width(), plot.bottom() + 1);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(colour);
        m_painter.drawPolygon(
            QPolygonF({{x - kFlagPx, top - 2 * kFlagPx}, {x + kFlagPx, top - 2 * kFlagPx}, {x, top}}));
        for (const PlacedRow& placed : rows) {
            const TreeNode& node = m_scene.rows().nodes()[placed.node];
            if (node.row && node.track == call.track &&
                m_scene.document().session().index.row(*node.row).kind == traitsOf(call.kind).row) {
                outline({*node.row, 0}, call.span, QPen(colour, 2));
            }
        }
    }
}

void OverlayPainter::outline(LaneId lane, TimeSpan span, const QPen& pen) {
    const TimeSpan view = m_scene.viewport().span();
    if (span.endNs < view.startNs || span.startNs > view.endNs) {
        return;
    }
    m_painter.setPen(pen);
    m_painter.setBrush(Qt::NoBrush);
    for (const PlacedRow& row : m_scene.rows().rowsInView()) {
        if (row.node == m_scene.rows().nodeOf(lane.row) && row.draws(lane.lane)) {
            m_painter.setClipRect(m_scene.plot().adjusted(0, row.isPinned ? 0 : m_scene.rows().pinnedHeightPx(), 0, 0));
            m_painter.drawRect(m_scene.boxOf(row, lane.lane, span).adjusted(-0.5, 0, 0.5, 0));
        }
    }
}

std::optional<QRectF> OverlayPainter::anchorOf(std::span<const Placement> places) const {
    const std::optional<Placement> place = m_scene.bestPlace(places);
    const std::optional<PlacedRow> row =
        place ? m_scene.rows().place(m_scene.rows().nodeOf(place->lane.row)) : std::nullopt;
    return row ? std::optional(m_scene.boxOf(*row, place->lane.lane, place->span)) : std::nullopt;
}

void OverlayPainter::paintArrow(const QRectF& from, const QRectF& to) {
    // Ends that are off screen sit at the edge; with both on one side there is nothing to show.
    const QRectF plot = m_scene.plot();
    if (std::max(from.left(), to.left()) < plot.left() || std::min(from.left(), to.left()) > plot.right()) {
        return;
    }
    const double down = to.top() >= from.top() ? 1 : -1;
    const QPointF start(from.left() + std::min(from.width() / 2, 6.0), down > 0 ? from.bottom() : from.top());
    const QPointF tip(to.left() + std::min(to.width() / 2, 6.0), down > 0 ? to.top() : to.bottom());
    const QPointF neck = tip - QPointF(0, 7 * down);
    const QPointF bend(0, (neck.y() - start.y()) / 2);
    QPainterPath curve(start);
    curve.cubicTo(start + bend, neck - bend, neck);
    m_painter.setClipRect(plot);
    m_painter.strokePath(curve, QPen(Theme::colours().base, 3.5));
    m_painter.strokePath(curve, QPen(Theme::colours().text, 1.5));
    m_painter.setPen(Qt::NoPen);
    m_painter.setBrush(Theme::colours().text);
    m_painter.drawPolygon(QPolygonF({tip, neck - QPointF(4, 0), neck + QPointF(4, 0)}));
    m_painter.drawEllipse(start, 2.5, 2.5);
}

void OverlayPainter::paintSelection(const EventDetails& selection) {
    const QColor colour = Theme::colours().text;
    const std::optional<QRectF> own = anchorOf(selection.places);
    for (const PlacedEvent& partner :
         std::span(selection.partners).first(std::min(selection.partners.size(), kMaxPlacedPartners))) {
        for (const Placement& place : partner.places) {
            outline(place.lane, place.span, QPen(colour, 1));
        }
        if (const std::optional<QRectF> other = anchorOf(partner.places); own && other) {
            const bool isCall = !isGpuWork(selection.event.kind) && isGpuWork(partner.event.kind);
            paintArrow(isCall ? *own : *other, isCall ? *other : *own);
        }
    }
    for (const LinkedEvent& linked : selection.links) {
        for (const Placement& place : linked.places) {
            outline(place.lane, place.span, QPen(colour, 1));
        }
        if (const std::optional<QRectF> other = anchorOf(linked.places); own && other) {
            paintArrow(linked.isSource ? *other : *own, linked.isSource ? *own : *other);
        }
    }
    for (const Placement& place : selection.places) {
        outline(place.lane, place.span, QPen(colour, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    }
    // A range's first place is on its thread, and the others are over its GPU work.
    for (std::size_t other = 1; !selection.projections.empty() && other < selection.places.size(); ++other) {
        const std::optional<QRectF> from = anchorOf({selection.places.data(), 1});
        if (const std::optional<QRectF> to = anchorOf({&selection.places[other], 1}); from && to) {
            paintArrow(*from, *to);
        }
    }
}

QStringList OverlayPainter::describe(const Session& session, const Hit& hit) {
    const bool isBusyRow = session.index.row(hit.lane.row).kind == RowKind::DeviceBusy;
    const QString duration = durationText(hit.bar.span.durationNs());
    if (isBusyRow) {
        return {hit.busyShare < 1
                    ? tr("The GPU is busy for %1 of the time under this pixel").arg(shareText(hit.busyShare))
                    : tr("The GPU is busy for %1 without a gap").arg(duration)};
    }
    QStringList lines{oneLine(session.catalog.name(hit.bar.name).brief)};
    if (hit.bar.kind == EventKind::Counter) {
        return lines << Wording::reading(hit.bar.reading(), session.catalog.name(hit.bar.name))
                     << (hit.events > 1 ? tr("The highest of %1 readings under this pixel").arg(countText(hit.events))
                                        : timeText(hit.bar.span.startNs));
    }
    lines << (!lasts(hit.bar.kind, hit.bar.span) ? Wording::kind(hit.bar.kind)
                                                 : Wording::kind(hit.bar.kind) + " · " + duration)
          << tr("Starts at %1").arg(timeText(hit.bar.span.startNs));
    if (session.index.row(hit.lane.row).kind == RowKind::GpuRanges) {
        lines[1] = tr("The GPU work that this range launched takes %1 from start to end").arg(duration);
    }
    if (hit.events > 1 && isInstant(hit.bar.kind)) {
        lines << tr("The first of %1 events under this pixel").arg(countText(hit.events));
    } else if (hit.events > 1) {
        lines << tr("The longest of %1 events under this pixel, which fill %2 of its time")
                     .arg(countText(hit.events), shareText(hit.busyShare));
    }
    return lines;
}

void OverlayPainter::paintHover(const Hit& hit, QPointF pointer) {
    outline(hit.lane, hit.bar.span, QPen(Theme::colours().text, 1));
    paintCard(describe(m_scene.document().session(), hit), pointer);
}

void OverlayPainter::paintCard(QStringList lines, QPointF pointer) {
    const ThemeColours& theme = Theme::colours();

    QFont bold = m_scene.font();
    bold.setWeight(QFont::DemiBold);
    const QFontMetrics metrics(bold);

    int widthPx = 0;
    for (QString& line : lines) {
        line = metrics.elidedText(line, Qt::ElideMiddle, kWidestCardPx);
        widthPx = std::max(widthPx, metrics.horizontalAdvance(line));
    }
    QRectF card(pointer + QPointF(14, 18),
                QSizeF(widthPx + 2 * kCardPaddingPx,
                       static_cast<double>(lines.size() * m_scene.lineHeightPx()) + kCardPaddingPx));
    card.moveRight(std::min<double>(card.right(), m_scene.size().width() - 4));
    if (card.bottom() > m_scene.size().height()) {
        card.moveBottom(pointer.y() - 12);
    }
    m_painter.setClipping(false);
    m_painter.setPen(blend(theme.line, theme.text, 0.2F));
    m_painter.setBrush(theme.window);
    m_painter.drawRoundedRect(card.toRect().toRectF().translated(0.5, 0.5), 5, 5);
    QRectF line(card.left() + kCardPaddingPx, card.top() + kCardPaddingPx / 2, card.width(), m_scene.lineHeightPx());
    for (qsizetype number = 0; number < lines.size(); ++number, line.translate(0, line.height())) {
        m_painter.setFont(number == 0 ? bold : m_scene.font());
        m_painter.setPen(number < 2 ? theme.text : theme.faintText);
        m_painter.drawText(line, Qt::AlignVCenter, lines[number]);
    }
}

} // namespace wg::ui
