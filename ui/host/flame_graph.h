#pragma once

#include "ui/host/call_tree_model.h"

#include <QAbstractScrollArea>

namespace wg::ui {

/// Callers above what they call, each as wide as its time.
class FlameGraph : public QAbstractScrollArea {
    Q_OBJECT

public:
    FlameGraph();

    void showCalls(ShownCalls calls);
    /// Dims the functions that do not have this text in their name or place.
    void search(const QString& text);
    /// In the viewport. Empty if no function of that name is drawn.
    [[nodiscard]] QRectF boxOf(std::string_view function) const;

Q_SIGNALS:
    void frameChosen(const wg::SourceFrame& frame);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Box {
        std::uint32_t node = 0;
        double leftPx = 0;
        double widthPx = 0;
    };

    void layOut();
    void choose(std::uint32_t node);
    void zoomTo(std::uint32_t node);
    [[nodiscard]] int rowHeightPx() const { return fontMetrics().height() + 3; }
    [[nodiscard]] QRectF rectOf(const Box& box) const;
    [[nodiscard]] const Box* boxAt(QPointF point) const;
    [[nodiscard]] QString labelOf(std::uint32_t node) const;
    [[nodiscard]] QString tooltipOf(std::uint32_t node) const;
    [[nodiscard]] QColor colourOf(std::uint32_t node) const;

    ShownCalls m_calls;
    /// Only those that are wide enough to see.
    std::vector<Box> m_boxes;
    std::uint32_t m_zoomed = 0;
    std::uint32_t m_chosen = 0;
    QString m_search;
};

} // namespace wg::ui
