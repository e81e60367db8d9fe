#include "ui/timeline/rows_painter.h"

#include "ui/common/fitted_label.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/timeline/analysis_painter.h"
#include "ui/timeline/row_shares.h"
#include "ui/timeline/row_titles.h"
#include "ui/timeline/ruler_painter.h"

namespace wg::ui {
namespace {

constexpr int kIndentPx = 12;

void paintChevron(QPainter& painter, QPointF centre, bool isOpen) {
    const QPolygonF points =
        isOpen ? QPolygonF({{-3.5, -1.5}, {0, 2}, {3.5, -1.5}}) : QPolygonF({{-1.5, -3.5}, {2, 0}, {-1.5, 3.5}});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(Theme::colours().faintText, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(points.translated(centre));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

QRect inDevicePixels(const QRect& rect, double ratio) {
    return {QPoint(qRound(rect.left() * ratio), qRound(rect.top() * ratio)),
            QPoint(qRound((rect.right() + 1) * ratio) - 1, qRound((rect.bottom() + 1) * ratio) - 1)};
}

} // namespace

void RowsPainter::paint(QImage& image) {
    if (const QSize size = m_scene.size() * m_scene.pixelRatio(); image.size() != size) {
        image = QImage(size, QImage::Format_RGB32);
    }
    image.setDevicePixelRatio(m_scene.pixelRatio());
    const Ruler ruler = rulerFor(m_scene.viewport(), m_scene.pixelRatio() * m_scene.lineHeightPx());

    QPainter painter(&image);
    painter.setFont(m_scene.font());
    const QString caption =
        m_scene.caption().isEmpty() ? AnalysisPainter(m_scene).iterationsInView() : m_scene.caption();
    paintRuler(painter, ruler, m_scene.plot(), caption, [this](std::int64_t ns) { return m_scene.xOf(ns); });
    AnalysisPainter(m_scene).paintFirstFinding(painter);
    paintRows(painter, image, ruler, false);
    paintRows(painter, image, ruler, true);
    AnalysisPainter(m_scene).paintVeil(painter);
    AnalysisPainter(m_scene).paintLitCollective(painter);
    painter.setClipping(false);
    if (m_scene.rows().nodes().empty()) {
        painter.setPen(Theme::colours().faintText);
        painter.drawText(m_scene.plot(), Qt::AlignCenter, tr("This session has no events."));
    }
    painter.fillRect(m_scene.plot().left() - 1, 0, 1, m_scene.size().height(), Theme::colours().line);
    m_scene.tiles().fetchMissing();
}

void RowsPainter::paintRows(QPainter& painter, QImage& image, const Ruler& ruler, bool arePinned) {
    const ThemeColours& theme = Theme::colours();
    const QRect plot = m_scene.plot();
    const int pinnedPx = m_scene.rows().pinnedHeightPx();
    const QRect area(0, plot.top() + (arePinned ? 0 : pinnedPx), m_scene.size().width(),
                     arePinned ? pinnedPx : plot.height() - pinnedPx);
    const QColor faintLine = blend(theme.base, theme.line, 0.4F);
    painter.setClipRect(area);
    painter.fillRect(area, theme.base);
    for (const Tick& tick : ruler.ticks) {
        if (!tick.label.empty()) {
            painter.fillRect(QRectF(m_scene.xOf(tick.ns), area.top(), 1, area.height()), faintLine);
        }
    }
    for (const PlacedRow& row : m_scene.rows().rowsInView()) {
        if (row.isPinned != arePinned) {
            continue;
        }
        const bool isTopGroup = m_scene.rows().nodes()[row.node].depth == 0;
        const QRect box(0, plot.top() + row.topPx, area.width(), row.heightPx);
        if (isTopGroup) {
            painter.fillRect(box, theme.window);
        }
        if (row.node == m_scene.currentNode()) {
            painter.fillRect(0, box.top(), plot.left(), box.height(), blend(theme.base, theme.selection, 0.7F));
        }
        painter.fillRect(0, box.bottom(), box.width(), 1, faintLine);
        paintTitle(painter, row);
        if (m_scene.rows().nodes()[row.node].kind == NodeKind::Idle) {
            AnalysisPainter(m_scene).paintIdleRow(painter, row);
        }
        paintLanes(image, row, area & plot, (isTopGroup ? theme.window : theme.base).rgb());
        if (m_scene.rows().nodes()[row.node].kind == NodeKind::Rank) {
            AnalysisPainter(m_scene).paintRankRow(painter, row);
        } else if (m_scene.rows().nodes()[row.node].kind == NodeKind::Device) {
            AnalysisPainter(m_scene).paintDeviceRow(painter, row);
        }
    }
    m_lanes.drawLabels(painter);
    painter.setFont(m_scene.font());
    if (arePinned) {
        painter.fillRect(0, area.bottom(), area.width(), 1, theme.faintText);
    }
}

void RowsPainter::paintLanes(QImage& image, const PlacedRow& row, const QRect& clip, QRgb background) {
    const double ratio = m_scene.pixelRatio();
    const QRect deviceClip = inDevicePixels(clip, ratio) & image.rect();
    if (const std::optional<RowId> backdrop = m_scene.rows().nodes()[row.node].backdrop) {
        const QRect box(clip.left(), m_scene.plot().top() + row.topPx + 1, clip.width(), row.laneHeightPx - 1);
        m_lanes.paint(image, {*backdrop, 0}, inDevicePixels(box, ratio), deviceClip, background);
    }
    const int firstTopPx = m_scene.plot().top() + row.laneTopPx(0);
    const auto firstInView = static_cast<std::uint32_t>(std::max(clip.top() - firstTopPx, 0) / row.laneHeightPx);
    for (std::uint32_t lane = std::max(firstInView, row.firstLane); row.draws(lane); ++lane) {
        const int gapPx = row.laneHeightPx > 3 ? 1 : 0;
        const QRect box(clip.left(), m_scene.plot().top() + row.laneTopPx(lane), clip.width(),
                        row.laneHeightPx - gapPx);
        if (box.top() > clip.bottom()) {
            break;
        }
        m_lanes.paint(image, {*m_scene.rows().nodes()[row.node].row, lane}, inDevicePixels(box, ratio), deviceClip,
                      background);
    }
}

QStringList RowsPainter::titleNotes(const PlacedRow& row) const {
    const TreeNode& node = m_scene.rows().nodes()[row.node];
    const std::size_t leftOut = m_scene.rows().leftOutOf(row.node);
    if (node.kind == NodeKind::Kernels && leftOut < node.children) {
        return {tr("% of all kernel time"), tr("% of kernel time")};
    }
    if (leftOut > 0 && leftOut < node.children) {
        return {tr("%1 more").arg(countText(static_cast<std::int64_t>(leftOut)))};
    }
    const Row* drawn = node.row ? &m_scene.document().session().index.row(*node.row) : nullptr;
    if (drawn == nullptr || row.lanes == drawn->lanes) {
        return RowShares::notes(m_scene.document(), node);
    }
    const QString all = countText(drawn->lanes);
    if (!isNesting(drawn->kind)) {
        return {tr("%1 of %2 lanes").arg(countText(row.lanes), all)};
    }
    const QString first = countText(row.firstLane + 1);
    const QString levels = row.lanes > 1 ? first + "–" + countText(row.firstLane + row.lanes) : first;
    return {(row.lanes > 1 ? tr("levels %1 of %2") : tr("level %1 of %2")).arg(levels, all),
            tr("%1 of %2").arg(levels, all)};
}

void RowsPainter::paintTitle(QPainter& painter, const PlacedRow& row) const {
    const ThemeColours& theme = Theme::colours();
    const Session& session = m_scene.document().session();
    const RowLayout& rows = m_scene.rows();
    const TreeNode& node = rows.nodes()[row.node];
    const QRect plot = m_scene.plot();
    const int heightPx = m_scene.lineHeightPx() + 2;
    // The title of a tall row stays in view for as long as the row does.
    const int topPx =
        std::min(std::max(row.topPx, row.isPinned ? 0 : rows.pinnedHeightPx()), row.bottomPx() - heightPx - 1);
    QRect box(6 + (row.isPinned ? 0 : node.depth) * kIndentPx, plot.top() + topPx, 0, heightPx);
    if (rows.canFold(row.node)) {
        paintChevron(painter, {box.left() + 5.0, box.center().y() + 1.0}, rows.isExpanded(row.node));
    }
    box.setLeft(box.left() + kIndentPx + 3);
    box.setRight(plot.left() - 8);

    painter.setPen(theme.faintText);
    if (!node.row && node.kind != NodeKind::Rank && node.children > 0 && rows.leftOutOf(row.node) == node.children) {
        painter.drawText(QRect(plot.left() + 8, box.top(), plot.width(), heightPx), Qt::AlignVCenter,
                         RowTitles::foldedNote(node, node.children));
    }
    const QString title = row.isPinned ? RowTitles::fullTitle(session, node) : RowTitles::title(session, node);
    if (const QStringList notes = titleNotes(row); !notes.isEmpty()) {
        const auto widthPxOf = [&](const QString& text) { return painter.fontMetrics().horizontalAdvance(text) + 6; };
        const QString& note = *std::find_if(notes.begin(), notes.end() - 1, [&](const QString& each) {
            return widthPxOf(each) + widthPxOf(title) <= box.width();
        });
        // In a narrow header, the title matters more.
        if (widthPxOf(note) <= box.width() * 3 / 4) {
            painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, note);
            box.setRight(box.right() - widthPxOf(note));
        }
    }
    QFont font = m_scene.font();
    font.setWeight(node.depth == 0 ? QFont::DemiBold : QFont::Normal);
    painter.setFont(font);
    painter.setPen(theme.text);
    const QFontMetrics metrics = painter.fontMetrics();
    if (node.kind == NodeKind::Row && node.share) {
        painter.drawText(box, Qt::AlignVCenter, fittedLabel(metrics, title, box.width()));
    } else {
        const Qt::TextElideMode elision = node.kind == NodeKind::Device ? Qt::ElideRight : Qt::ElideMiddle;
        painter.drawText(box, Qt::AlignVCenter, metrics.elidedText(title, elision, box.width()));
    }
    painter.setFont(m_scene.font());
}

} // namespace wg::ui
