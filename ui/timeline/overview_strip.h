#pragma once

#include "ui/timeline/match_marks.h"
#include "ui/timeline/timeline_scene.h"

#include <QWidget>

namespace wg::ui {

/// The whole session at a glance: how busy the GPUs are, and which part the timeline shows. Dragging inside that part
/// moves it; dragging elsewhere chooses a new one.
class OverviewStrip : public QWidget {
    Q_OBJECT

public:
    explicit OverviewStrip(TimelineScene& scene);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    struct Press {
        double x = 0;
        /// From the pointer to the middle of the window, if that was grabbed.
        std::optional<double> grabOffsetPx;
        double lastX = 0;
    };

    [[nodiscard]] Viewport wholeSession() const;
    [[nodiscard]] std::int64_t nsAt(double x) const;
    [[nodiscard]] QRectF boxOf(TimeSpan span) const;
    void drawLoad();

    TimelineScene& m_scene;
    std::vector<RowId> m_busyRows;
    /// Its own, so that browsing never evicts these tiles.
    TileCache m_tiles;
    MatchMarks m_matches;
    QImage m_load;
    std::optional<Press> m_press;
};

} // namespace wg::ui
