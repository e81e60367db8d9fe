#pragma once

#include <QAbstractScrollArea>

namespace wg::ui {

/// The first is the root. Parents come before their children.
struct FlameNode {
    std::size_t parent = 0;
    std::size_t depth = 0;
    std::int64_t ns = 0;
    /// The largest first.
    std::vector<std::size_t> children;
};

/// A tree with each node above its children, and as wide as its time.
class FlameView : public QAbstractScrollArea {
    Q_OBJECT

public:
    FlameView();

    /// Dims the nodes that do not have this text in their label.
    void search(const QString& text);
    /// Outlines it as the chosen one, without a signal.
    void mark(std::size_t node);
    /// In the viewport. Empty if no such node is drawn.
    [[nodiscard]] QRectF boxWhere(const std::function<bool(std::size_t)>& isWanted) const;

Q_SIGNALS:
    void nodeChosen(std::size_t node);

protected:
    void showNodes(std::vector<FlameNode> nodes);
    /// Marks it and brings it into view. It zooms in on one that is too narrow to be read.
    void reveal(std::size_t node);
    [[nodiscard]] bool isSearching() const { return !m_search.isEmpty(); }

    [[nodiscard]] virtual QString labelOf(std::size_t node) const = 0;
    /// What its tooltip says after its label and its time.
    [[nodiscard]] virtual QStringList detailsOf(std::size_t node) const = 0;
    /// Not for the root, nor for a node that is dimmed.
    [[nodiscard]] virtual QColor colourOf(std::size_t node) const = 0;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Box {
        std::size_t node = 0;
        double leftPx = 0;
        double widthPx = 0;
    };

    void layOut();
    void choose(std::size_t node);
    void zoomTo(std::size_t node);
    void scrollToChosen();
    [[nodiscard]] int rowHeightPx() const { return fontMetrics().height() + 3; }
    [[nodiscard]] QRectF rectOf(const Box& box) const;
    [[nodiscard]] const Box* boxAt(QPointF point) const;
    [[nodiscard]] QString tooltipOf(std::size_t node) const;

    std::vector<FlameNode> m_nodes{FlameNode()};
    /// Only those that are wide enough to see.
    std::vector<Box> m_boxes;
    std::size_t m_zoomed = 0;
    std::size_t m_chosen = 0;
    QString m_search;
};

} // namespace wg::ui
