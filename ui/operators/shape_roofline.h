#pragma once

#include "ui/operators/tree_model.h"

#include <QWidget>

class QCustomPlot;
class QLabel;

namespace wg::ui {

/// Each shape of each operator by its FLOP/s and its FLOPs for each byte, under the GPU's roofs.
class ShapeRoofline : public QWidget {
    Q_OBJECT

public:
    ShapeRoofline();

    /// The tree's last level is the shape. Returns false if no row has a known cost.
    bool plot(const ShownTree& shown);
    /// Outlines that shape, or the largest of that operator, without a signal.
    void mark(std::size_t node);
    /// In this widget. Empty if that row is no point.
    [[nodiscard]] std::optional<QPoint> pointOf(std::size_t node) const;

Q_SIGNALS:
    void nodeChosen(std::size_t node);
    void nodeActivated(std::size_t node);

private:
    struct Point {
        std::size_t node = 0;
        double flopsPerByte = 0;
        double flopsPerS = 0;
    };

    void redraw();
    void addRoofs(double bytesPerS);
    void addPoints();
    void choose(const Point& point);
    [[nodiscard]] QPointF pixelOf(const Point& point) const;
    [[nodiscard]] const Point* pointNear(QPointF pixel) const;

    QCustomPlot* m_plot;
    QLabel* m_caption;
    ShownTree m_shown;
    /// The most time first.
    std::vector<Point> m_points;
    std::size_t m_chosen = 0;
};

} // namespace wg::ui
