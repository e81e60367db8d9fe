#pragma once

#include "ui/timeline/match_marks.h"
#include "ui/timeline/rows_painter.h"

#include <QAbstractScrollArea>

namespace wg::ui {

/// Shows a scene and handles the mouse. Keys are in `TimelineActions`.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(TimelineScene& scene);

    [[nodiscard]] TimelineScene& scene() const { return m_scene; }
    /// Where keys zoom about and mark: the pointer if it is over the plot, else the selection, else the middle.
    [[nodiscard]] double focusX() const;

Q_SIGNALS:
    void menuRequested(QPoint globalPosition);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    enum class Drag : std::uint8_t { None, Measure, Pan, HeaderEdge };
    struct Press {
        QPointF position;
        Drag drag = Drag::None;
        /// The end of the measured range that stays.
        std::int64_t anchorNs = 0;
        bool hasMoved = false;
    };

    [[nodiscard]] Press pressAt(const QMouseEvent& event) const;
    /// If `x` is on an edge of the measured range, its other edge.
    [[nodiscard]] std::optional<std::int64_t> oppositeRangeEdge(double x) const;
    void drag(QPointF position);
    void click(QPointF position);
    void onSceneChanged();
    void showTooltip(const QPoint& position);

    TimelineScene& m_scene;
    RowsPainter m_rowsPainter;
    MatchMarks m_matches;
    QImage m_picture;
    bool m_isPictureStale = true;
    std::optional<QPointF> m_pointer;
    std::optional<Press> m_press;
};

} // namespace wg::ui
