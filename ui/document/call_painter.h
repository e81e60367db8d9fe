#pragma once

#include "ui/document/job_maps.h"

#include <QRectF>

class QPainter;
class QWidget;

namespace wg::ui {

/// Says what the colours mean.
QWidget* makeCallKey();

/// Draws communication on a line of time, alike for the timeline and for a job that was not merged.
class CallPainter {
public:
    /// `box` is one rank's line, and shows `view`.
    CallPainter(QPainter& painter, const JobMaps& maps, const QRectF& box, TimeSpan view)
        : m_painter(painter), m_maps(maps), m_box(box), m_view(view) {}

    /// Each as its wait and its transfer.
    void paintCalls(collectives::RankIndex rank) const;
    /// Outlines a rank's part in a collective, and says so if it came last.
    void paintSelected(const collectives::Collective& collective, collectives::Member member) const;
    [[nodiscard]] QRectF boxOf(TimeSpan span) const;

private:
    QPainter& m_painter;
    const JobMaps& m_maps;
    QRectF m_box;
    TimeSpan m_view;
};

} // namespace wg::ui
