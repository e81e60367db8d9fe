#pragma once

#include "core/timeline/idle_columns.h"
#include "ui/document/call_painter.h"
#include "ui/timeline/timeline_scene.h"

#include <QCoreApplication>

class QPainter;

namespace wg::ui {

/// Draws what the analysis adds to a timeline: why each GPU was idle, and what is lit.
class AnalysisPainter {
    Q_DECLARE_TR_FUNCTIONS(AnalysisPainter)

public:
    explicit AnalysisPainter(TimelineScene& scene) : m_scene(scene) {}

    void paintIdleRow(QPainter& painter, const PlacedRow& row) const;
    /// Between its busy bars, the causes, unless their own row is listed.
    void paintDeviceRow(QPainter& painter, const PlacedRow& row) const;
    /// A line along the ruler, wherever the first finding applies.
    void paintFirstFinding(QPainter& painter) const;
    /// Over the finished rows.
    void paintVeil(QPainter& painter) const;
    /// The waits and transfers of a folded rank.
    void paintRankRow(QPainter& painter, const PlacedRow& row) const;
    /// On each of its ranks, with the last one marked.
    void paintLitCollective(QPainter& painter) const;

    /// On a device's own row or its row of causes. `gap` is null anywhere else.
    [[nodiscard]] IdleColumn idleAt(QPointF point) const;
    /// The lines of the card that hovering shows.
    [[nodiscard]] QStringList describe(const IdleColumn& column) const;
    /// "Iteration 3 of 6". Empty if none is in view.
    [[nodiscard]] QString iterationsInView() const;
    /// The tooltip at a point of the ruler or its caption, or nothing.
    [[nodiscard]] QString describeRuler(QPoint point) const;

private:
    enum class GapsFrom : std::uint8_t { Bottom, Top };

    void paintGaps(QPainter& painter, const PlacedRow& row, const std::vector<IdleColumn>& columns,
                   GapsFrom edge) const;
    void labelGaps(QPainter& painter, const QRectF& box, const std::vector<IdleColumn>& columns) const;
    /// Null while there is none, or while something else is highlighted.
    [[nodiscard]] const Finding* markedFinding() const;
    /// A row's first lane.
    [[nodiscard]] QRectF lineOf(const PlacedRow& row) const;
    [[nodiscard]] CallPainter callPainterOf(QPainter& painter, const PlacedRow& row) const;
    [[nodiscard]] std::vector<IdleColumn> columnsOf(const TreeNode& node) const;
    [[nodiscard]] QString labelOf(const bottlenecks::Gap& gap) const;

    TimelineScene& m_scene;
};

} // namespace wg::ui
