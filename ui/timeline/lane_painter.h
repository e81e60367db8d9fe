#pragma once

#include "ui/timeline/bar_labels.h"
#include "ui/timeline/timeline_scene.h"

namespace wg::ui {

/// Draws the bars of one lane. It writes pixels itself: a `fillRect` for each column is ten times slower.
class LanePainter {
public:
    explicit LanePainter(TimelineScene& scene);

    /// `box` is the lane and `clip` what may be touched, both in device pixels.
    void paint(QImage& image, LaneId lane, const QRect& box, const QRect& clip, QRgb background);
    void drawLabels(QPainter& painter) { m_labels.flush(painter); }

private:
    void addLabels(const Row& row, const QRect& box, QRgb background);

    TimelineScene& m_scene;
    BarLabels m_labels;
    LaneRaster m_raster;
    /// For each column: its colour, and the first line that has it.
    std::vector<QRgb> m_colours;
    std::vector<int> m_tops;
};

} // namespace wg::ui
