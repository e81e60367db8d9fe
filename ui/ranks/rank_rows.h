#pragma once

#include "ui/document/job_maps.h"

#include <QAbstractScrollArea>

namespace wg::ui {

/// A line for each rank, in the order of a heat map, with its title to the left and a heading above.
class RankRows : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit RankRows(JobMapsPtr maps);

    void showMeasure(collectives::Measure measure);
    /// These come first, in this order.
    void lead(std::span<const collectives::RankIndex> ranks);
    /// Marks its line, and brings that into view.
    void setCurrentRank(collectives::RankIndex rank);
    /// In the viewport.
    [[nodiscard]] QRect lineOf(int row) const;

protected:
    [[nodiscard]] const JobMaps& maps() const { return *m_maps; }
    [[nodiscard]] const collectives::HeatMap& heatMap() const { return m_maps->heatMaps.at(indexOf(m_measure)); }
    [[nodiscard]] std::optional<int> currentRow() const;
    [[nodiscard]] std::optional<int> rowAt(QPoint point) const;
    [[nodiscard]] const collectives::HeatMap::Row& row(int number) const {
        return *m_rows.at(static_cast<std::size_t>(number));
    }

    virtual void paintHeading(QPainter& painter, const QRect& box) const = 0;
    virtual void paintLine(QPainter& painter, const QRect& box, int number) const = 0;
    [[nodiscard]] virtual QString tooltipAt(QPoint point) const = 0;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    [[nodiscard]] int headingPx() const { return fontMetrics().height() + 4; }
    [[nodiscard]] int rowPx() const;

    JobMapsPtr m_maps;
    collectives::Measure m_measure = collectives::Measure::Lateness;
    std::vector<const collectives::HeatMap::Row*> m_rows;
    std::optional<collectives::RankIndex> m_currentRank;
    int m_titlePx = 0;
};

} // namespace wg::ui
