#pragma once

#include "ui/ranks/rank_rows.h"

namespace wg::ui {

/// Ranks by steps, each cell coloured by a measure.
class HeatView : public RankRows {
    Q_OBJECT

public:
    explicit HeatView(JobMapsPtr maps);

    [[nodiscard]] QRectF cellOf(int row, int column) const;
    /// From 0 to 1.
    static QColor colourOf(double heat);
    /// As a click on the strongest cell of the first row would.
    void chooseOutlier();

Q_SIGNALS:
    void cellChosen(wg::collectives::RankIndex rank, wg::TimeSpan span);
    /// By a double click or Enter.
    void cellActivated();

protected:
    void paintHeading(QPainter& painter, const QRect& box) const override;
    void paintLine(QPainter& painter, const QRect& box, int number) const override;
    [[nodiscard]] QString tooltipAt(QPoint point) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] int columnCount() const { return static_cast<int>(heatMap().columns.size()); }
    [[nodiscard]] std::optional<int> columnAt(QPoint point) const;
    void choose(int number, int column);

    int m_column = 0;
};

} // namespace wg::ui
