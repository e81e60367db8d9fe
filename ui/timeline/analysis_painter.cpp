#include "ui/timeline/analysis_painter.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/timeline/opening_stretch.h"
#include "ui/common/event_colours.h"
#include "ui/common/fitted_label.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/explainer.h"

#include <QPainter>

namespace wg::ui {
namespace {

constexpr double kGapLabelledFromPx = 48;
constexpr double kLabelledIdleShare = 0.9;
constexpr double kGapFloorShare = 0.12;
constexpr int kFindingLinePx = 3;
constexpr float kVeilOpacity = 0.8F;

bool isOf(const collectives::Rank& rank, ProcessId process) {
    return std::ranges::count(rank.traces, process, &collectives::Trace::process) > 0;
}

} // namespace

std::vector<IdleColumn> AnalysisPainter::columnsOf(const TreeNode& node) const {
    const Explainer* explainer = m_scene.document().explainer();
    const bottlenecks::DeviceTime* device = explainer != nullptr ? explainer->deviceOf(node.track) : nullptr;
    const std::optional<RowId> busy = node.kind == NodeKind::Idle ? m_scene.rows().nodes()[*node.parent].row : node.row;
    if (device == nullptr || !busy) {
        return {};
    }
    std::vector<IdleColumn> columns = idleColumns(device->gaps, m_scene.viewport());
    LaneRaster raster;
    m_scene.tiles().rasterise({*busy, 0}, m_scene.viewport(), raster);
    sharpenMergedGaps(columns, raster.columns());
    return columns;
}

QString AnalysisPainter::labelOf(const bottlenecks::Gap& gap) const {
    return gap.name ? oneLine(bottlenecks::titleOf(*m_scene.document().explainer()->analysis(),
                                                   m_scene.document().catalog(), gap.name))
                    : qs(bottlenecks::termsOf(gap.cause).title);
}

QRectF AnalysisPainter::lineOf(const PlacedRow& row) const {
    return QRect(m_scene.plot().left(), m_scene.plot().top() + row.topPx + 1, m_scene.plot().width(),
                 row.laneHeightPx - 1);
}

CallPainter AnalysisPainter::callPainterOf(QPainter& painter, const PlacedRow& row) const {
    // The view has a margin beyond the session's ends.
    const TimeSpan view = m_scene.viewport().span();
    QRectF box = lineOf(row);
    box.setLeft(m_scene.xOf(view.startNs));
    box.setRight(m_scene.xOf(view.endNs));
    return {painter, *m_scene.document().job(), box, view};
}

void AnalysisPainter::paintRankRow(QPainter& painter, const PlacedRow& row) const {
    const JobMapsPtr& maps = m_scene.document().job();
    const ProcessId process = m_scene.document().catalog().track(m_scene.rows().nodes()[row.node].track).process;
    for (collectives::RankIndex rank = 0; maps && rank < maps->job.ranks.size(); ++rank) {
        if (isOf(maps->job.ranks[rank], process)) {
            callPainterOf(painter, row).paintCalls(rank);
        }
    }
}

void AnalysisPainter::paintLitCollective(QPainter& painter) const {
    const Document& document = m_scene.document();
    const collectives::Collective* lit =
        document.explainer() != nullptr ? document.explainer()->litCollective() : nullptr;
    if (lit == nullptr) {
        return;
    }
    const JobMaps& maps = *document.job();
    for (const PlacedRow& row : m_scene.rows().rowsInView()) {
        const TreeNode& node = m_scene.rows().nodes()[row.node];
        const Track& track = document.catalog().track(node.track);
        painter.setClipRect(m_scene.plot().adjusted(0, row.isPinned ? 0 : m_scene.rows().pinnedHeightPx(), 0, 0));
        for (const collectives::Member member : lit->members) {
            const TrackId own = maps.job.callOf(member).track;
            const bool isOnItsGpu =
                node.kind == NodeKind::Device && document.catalog().track(own).device == track.device;
            const bool isInItsRow = node.kind == NodeKind::Row && node.track == own && !track.device;
            if (isOf(maps.job.ranks[member.rank], track.process) &&
                (node.kind == NodeKind::Rank || isOnItsGpu || isInItsRow)) {
                callPainterOf(painter, row).paintSelected(*lit, member);
            }
        }
    }
}

void AnalysisPainter::paintIdleRow(QPainter& painter, const PlacedRow& row) const {
    const QRectF box = lineOf(row);
    const std::vector<IdleColumn> columns = columnsOf(m_scene.rows().nodes()[row.node]);
    if (columns.empty()) {
        painter.setPen(Theme::colours().faintText);
        painter.drawText(box.adjusted(8, 0, 0, 0), Qt::AlignVCenter,
                         m_scene.document().explainer()->state() == Explainer::State::Running
                             ? tr("Analysing…")
                             : tr("The analysis has nothing for this GPU. See Findings."));
    }
    paintGaps(painter, row, columns, GapsFrom::Bottom);
}

void AnalysisPainter::paintDeviceRow(QPainter& painter, const PlacedRow& row) const {
    const RowLayout& rows = m_scene.rows();
    const std::size_t first = row.node + 1;
    if (rows.nodes()[row.node].children > 0 && rows.nodes()[first].kind == NodeKind::Idle && !rows.isListed(first) &&
        !rows.isHidden(first)) {
        paintGaps(painter, row, columnsOf(rows.nodes()[row.node]), GapsFrom::Top);
    }
}

const Finding* AnalysisPainter::markedFinding() const {
    const Document& document = m_scene.document();
    const Explainer* explainer = document.explainer();
    if (explainer == nullptr || explainer->shown() == nullptr || explainer->shown()->findings.empty() ||
        document.hasHighlight() || !explainer->highlights().empty()) {
        return nullptr;
    }
    return &explainer->shown()->findings.front();
}

void AnalysisPainter::paintFirstFinding(QPainter& painter) const {
    const Finding* finding = markedFinding();
    if (finding == nullptr) {
        return;
    }
    const std::vector<bool> isMarked = touchedColumns(finding->spans, m_scene.viewport());
    const QRect plot = m_scene.plot();
    for (auto first = std::ranges::find(isMarked, true); first != isMarked.end();) {
        const auto end = std::find(first, isMarked.end(), false);
        painter.fillRect(QRectF(plot.left() + static_cast<double>(first - isMarked.begin()) / m_scene.pixelRatio(),
                                plot.top() - kFindingLinePx, static_cast<double>(end - first) / m_scene.pixelRatio(),
                                kFindingLinePx),
                         Theme::colours().warning);
        first = std::find(end, isMarked.end(), true);
    }
}

QString AnalysisPainter::iterationsInView() const {
    const Explainer* explainer = m_scene.document().explainer();
    if (explainer == nullptr || explainer->analysis() == nullptr) {
        return {};
    }
    const bottlenecks::IterationTimes& all = explainer->analysis()->iterations;
    const std::span<const bottlenecks::Iteration> shown = iterationsIn(all.listed, m_scene.viewport().span());
    if (shown.empty() || all.count < 2) {
        return {};
    }
    const QString first = countText(shown.front().number + 1);
    if (std::ssize(all.listed) < all.count) {
        // Their neighbours are not listed, and may be in view too.
        return shown.size() == 1 ? tr("At iteration %1").arg(first) : QString();
    }
    return shown.size() == 1
               ? tr("Iteration %1 of %2").arg(first, countText(all.count))
               : tr("Iterations %1–%2 of %3").arg(first, countText(shown.back().number + 1), countText(all.count));
}

QString AnalysisPainter::describeRuler(QPoint point) const {
    if (point.x() < m_scene.plot().left()) {
        return iterationsInView().isEmpty() ? QString()
                                            : tr("Press > for the next iteration, and < for the previous one");
    }
    const Finding* finding = markedFinding();
    return finding != nullptr ? tr("The line along the ruler marks the first finding:\n%1").arg(oneLine(finding->title))
                              : QString();
}

void AnalysisPainter::paintGaps(QPainter& painter, const PlacedRow& row, const std::vector<IdleColumn>& columns,
                                GapsFrom edge) const {
    const QRectF box = lineOf(row);
    for (auto first = columns.begin(); first != columns.end();) {
        const auto end = std::find_if(first, columns.end(), [&](const IdleColumn& each) {
            return each.gap != first->gap || each.idleShare != first->idleShare;
        });
        if (const bottlenecks::Gap* gap = first->gap) {
            const QRgb colour = bottlenecks::termsOf(gap->cause).colour;
            const double floorShare = edge == GapsFrom::Bottom ? kGapFloorShare : 0;
            const double heightPx = std::round(box.height() * std::lerp(floorShare, 1.0, first->idleShare));
            const QRectF bar(box.left() + static_cast<double>(first - columns.begin()) / m_scene.pixelRatio(),
                             edge == GapsFrom::Bottom ? box.bottom() - heightPx : box.top(),
                             static_cast<double>(end - first) / m_scene.pixelRatio(), heightPx);
            painter.fillRect(bar, QColor(colour));
        }
        first = end;
    }
    labelGaps(painter, box, columns);
}

void AnalysisPainter::labelGaps(QPainter& painter, const QRectF& box, const std::vector<IdleColumn>& columns) const {
    const auto isFull = [](const IdleColumn& column) { return column.idleShare >= kLabelledIdleShare; };
    for (auto first = std::ranges::find_if(columns, isFull); first != columns.end();) {
        const bottlenecks::Gap& gap = *first->gap;
        // Neighbours that say the same share one label.
        const auto end = std::find_if(first, columns.end(), [&](const IdleColumn& each) {
            return !isFull(each) || each.gap->cause != gap.cause || each.gap->name != gap.name;
        });
        const QRectF bar(box.left() + static_cast<double>(first - columns.begin()) / m_scene.pixelRatio(), box.top(),
                         static_cast<double>(end - first) / m_scene.pixelRatio(), box.height());
        if (bar.width() >= kGapLabelledFromPx) {
            painter.setPen(isLight(bottlenecks::termsOf(gap.cause).colour) ? Qt::black : Qt::white);
            painter.drawText(
                bar.adjusted(3, 0, 0, 0), Qt::AlignVCenter,
                fittedLabel(painter.fontMetrics(), labelOf(gap), static_cast<int>(bar.width()) - 4, Qt::ElideRight));
        }
        first = std::find_if(end, columns.end(), isFull);
    }
}

void AnalysisPainter::paintVeil(QPainter& painter) const {
    const Explainer* explainer = m_scene.document().explainer();
    if (explainer == nullptr || explainer->highlights().empty()) {
        return;
    }
    const Catalog& catalog = m_scene.document().catalog();
    const QRect plot = m_scene.plot();
    QColor veil = Theme::colours().base;
    veil.setAlphaF(kVeilOpacity);
    std::map<const bottlenecks::Highlight*, std::vector<bool>> litColumns{
        {nullptr, touchedColumns({}, m_scene.viewport())}};
    for (const PlacedRow& row : m_scene.rows().rowsInView()) {
        const TreeNode& node = m_scene.rows().nodes()[row.node];
        const Track& track = catalog.track(node.track);
        const auto found = std::ranges::find_if(explainer->highlights(), [&](const bottlenecks::Highlight& highlight) {
            const Track& own = catalog.track(highlight.track.value_or(node.track));
            return own.process == track.process &&
                   (node.kind == NodeKind::Rank ||
                    (own.device == track.device && (track.device || own.thread == track.thread)));
        });
        const bottlenecks::Highlight* highlight = found != explainer->highlights().end() ? &*found : nullptr;
        if (!litColumns.contains(highlight)) {
            litColumns[highlight] = touchedColumns(highlight->spans, m_scene.viewport());
        }
        const std::vector<bool>& isLit = litColumns[highlight];
        painter.setClipRect(plot.adjusted(0, row.isPinned ? 0 : m_scene.rows().pinnedHeightPx(), 0, 0));
        for (auto first = std::ranges::find(isLit, false);
             first != isLit.end() && (node.row || node.kind == NodeKind::Idle || node.kind == NodeKind::Rank);) {
            const auto end = std::find(first, isLit.end(), true);
            painter.fillRect(QRectF(plot.left() + static_cast<double>(first - isLit.begin()) / m_scene.pixelRatio(),
                                    plot.top() + row.topPx, static_cast<double>(end - first) / m_scene.pixelRatio(),
                                    row.heightPx - 1),
                             veil);
            first = std::find(end, isLit.end(), false);
        }
    }
}

IdleColumn AnalysisPainter::idleAt(QPointF point) const {
    const std::optional<PlacedRow> row = point.x() >= m_scene.plot().left() ? m_scene.rowAt(point) : std::nullopt;
    const TreeNode* node = row ? &m_scene.rows().nodes()[row->node] : nullptr;
    if (node == nullptr || (node->kind != NodeKind::Idle && node->kind != NodeKind::Device)) {
        return {};
    }
    const std::vector<IdleColumn> columns = columnsOf(*node);
    const auto x = static_cast<std::size_t>((point.x() - m_scene.plot().left()) * m_scene.pixelRatio());
    return x < columns.size() ? columns[x] : IdleColumn();
}

QStringList AnalysisPainter::describe(const IdleColumn& column) const {
    const bottlenecks::Gap& gap = *column.gap;
    if (gap.cause == bottlenecks::Cause::NotRecorded) {
        return {labelOf(gap), tr("The GPU may have been busy here")};
    }
    QStringList lines{tr("Idle: %1").arg(qs(bottlenecks::termsOf(gap.cause).title))};
    if (gap.name) {
        lines << tr("The host was in %1").arg(labelOf(gap));
    }
    if (!gap.isSeveral) {
        lines << tr("Lasts %1, starting at %2").arg(durationText(gap.idleNs), timeText(gap.span.startNs));
    }
    if (gap.isSeveral || column.idleShare < 1) {
        lines << tr("This is the main cause under this pixel, where the GPU is idle for %1 of the time")
                     .arg(shareText(column.idleShare));
    }
    return lines;
}

} // namespace wg::ui
