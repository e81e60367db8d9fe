#pragma once

#include "core/analysis/compare/comparison.h"

#include <QWidget>

namespace wg::ui {

/// From the base's time to the new one's, a line a step.
class WaterfallChart : public QWidget {
    Q_OBJECT

public:
    WaterfallChart();

    void setComparison(const Comparison& comparison);

Q_SIGNALS:
    void rowChosen(std::size_t row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    struct Line {
        QString label;
        QString value;
        std::int64_t fromNs = 0;
        std::int64_t toNs = 0;
        std::optional<std::size_t> row;
        bool isEnd = false;
        bool isReal = false;
    };

    [[nodiscard]] int lineHeightPx() const { return fontMetrics().height() + 2; }
    [[nodiscard]] const Line* lineAt(int yPx) const;

    std::vector<Line> m_lines;
};

} // namespace wg::ui
