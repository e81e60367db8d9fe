#pragma once

#include "ui/common/column_model.h"
#include "ui/document/job_maps.h"

#include <QWidget>

class QBoxLayout;
class QComboBox;
class QLabel;
class QTableView;

namespace wg::ui {

class HeatView;

/// The heat map of a job's ranks, beside the table of its collectives.
class RanksView : public QWidget {
    Q_OBJECT

public:
    /// `clocks` is what the job was opened with.
    RanksView(JobMapsPtr maps, collectives::Clocks clocks);

    [[nodiscard]] HeatView& heatView() const { return *m_heat; }
    [[nodiscard]] QTableView& table() const { return *m_table; }
    void addToBar(QWidget* widget);
    void selectCollective(const collectives::Collective* collective);

Q_SIGNALS:
    void measureChosen(wg::collectives::Measure measure);
    /// Null for none.
    void collectiveChosen(const wg::collectives::Collective* collective);
    void clocksChosen(wg::collectives::Clocks clocks);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fitColumns();
    void fillBar(collectives::Clocks clocks);
    void showMeasure();
    /// Brings the first collective of a rank within a stretch to the top of the table.
    void scrollTo(collectives::RankIndex rank, TimeSpan span);

    JobMapsPtr m_maps;
    QBoxLayout* m_bar;
    QComboBox* m_measure;
    QLabel* m_least;
    QLabel* m_scale;
    QLabel* m_most;
    HeatView* m_heat;
    QTableView* m_table;
    ColumnModel<const collectives::Collective*> m_collectives;
    std::vector<int> m_columnWidthsPx;
};

} // namespace wg::ui
