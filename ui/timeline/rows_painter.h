#pragma once

#include "core/timeline/ruler.h"
#include "ui/timeline/lane_painter.h"

#include <QCoreApplication>

namespace wg::ui {

/// Draws all of the timeline that does not follow the pointer: ruler, row titles and bars.
class RowsPainter {
    Q_DECLARE_TR_FUNCTIONS(RowsPainter)

public:
    explicit RowsPainter(TimelineScene& scene) : m_scene(scene), m_lanes(scene) {}

    /// Resizes `image` to the scene if need be.
    void paint(QImage& image);

private:
    void paintRows(QPainter& painter, QImage& image, const Ruler& ruler, bool arePinned);
    void paintLanes(QImage& image, const PlacedRow& row, const QRect& clip, QRgb background);
    void paintTitle(QPainter& painter, const PlacedRow& row) const;
    /// The same note in ever fewer words.
    [[nodiscard]] QStringList titleNotes(const PlacedRow& row) const;

    TimelineScene& m_scene;
    LanePainter m_lanes;
};

} // namespace wg::ui
