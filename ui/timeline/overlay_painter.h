#pragma once

#include "ui/timeline/timeline_scene.h"

#include <QCoreApplication>
#include <QPainter>

namespace wg::ui {

/// Draws what is selected or pointed at, over the finished picture of the rows.
class OverlayPainter {
    Q_DECLARE_TR_FUNCTIONS(OverlayPainter)

public:
    OverlayPainter(const TimelineScene& scene, QPainter& painter);

    void paintRange(TimeSpan range, const QString& name = {});
    void paintMatches(std::span<const std::int64_t> times);
    /// A flag on the ruler for each, and a frame on its row. They come in time order.
    void paintFailures(std::span<const StoredEvent> calls);
    /// Outlines the event on each of its rows, and joins a call to its GPU work.
    void paintSelection(const EventDetails& selection);
    void paintHover(const Hit& hit, QPointF pointer);
    void paintCard(QStringList lines, QPointF pointer);

    /// The lines of the card that hovering shows.
    static QStringList describe(const Session& session, const Hit& hit);

private:
    void outline(LaneId lane, TimeSpan span, const QPen& pen);
    [[nodiscard]] std::optional<QRectF> anchorOf(std::span<const Placement> places) const;
    void paintArrow(const QRectF& from, const QRectF& to);

    const TimelineScene& m_scene;
    QPainter& m_painter;
};

} // namespace wg::ui
