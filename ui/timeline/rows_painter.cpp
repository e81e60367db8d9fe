#include "ui/timeline/rows_painter.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/timeline/analysis_painter.h"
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
    paintRuler(painter, ruler, m_scene.plot(), m_scene.caption(), [this](std::int64_t ns) { return m_scene.xOf(ns); });
    paintRows(painter, image, ruler, false);
    paintRows(painter, image, ruler, true);
    AnalysisPainter(m_scene).paintVeil(painter);
    AnalysisPainter(m_scene).paintLitCollective(painter);
    painter.setClipping(false);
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
    for (auto lane = static_cast<std::uint32_t>(std::max(clip.top() - firstTopPx, 0) / row.laneHeightPx);
         lane < row.lanes; ++lane) {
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

QString RowsPainter::titleNote(const PlacedRow& row) const {
    const TreeNode& node = m_scene.rows().nodes()[row.node];
    const std::uint32_t lanes = node.row ? m_scene.document().session().index.row(*node.row).lanes : 0;
    if (row.lanes < lanes) {
        return tr("%1 of %2 lanes").arg(countText(row.lanes), countText(lanes));
    }
    return node.share ? shareText(*node.share) : QString();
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
    if (!node.row && !rows.isExpanded(row.node)) {
        painter.drawText(QRect(plot.left() + 8, box.top(), plot.width(), heightPx), Qt::AlignVCenter,
                         RowTitles::foldedNote(node));
    }
    if (const QString note = titleNote(row); !note.isEmpty()) {
        painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, note);
        box.setRight(box.right() - painter.fontMetrics().horizontalAdvance(note) - 6);
    }
    QFont font = m_scene.font();
    font.setWeight(node.depth == 0 ? QFont::DemiBold : QFont::Normal);
    painter.setFont(font);
    painter.setPen(theme.text);
    const QString title = row.isPinned ? RowTitles::fullTitle(session, node) : RowTitles::title(session, node);
    const Qt::TextElideMode elision = node.kind == NodeKind::Device ? Qt::ElideRight : Qt::ElideMiddle;
    painter.drawText(box, Qt::AlignVCenter, painter.fontMetrics().elidedText(title, elision, box.width()));
    painter.setFont(m_scene.font());
}

} // namespace wg::ui
