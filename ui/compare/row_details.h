#pragma once

#include "core/analysis/compare/comparison.h"
#include "core/analysis/compare/histograms.h"
#include "ui/common/job_queue.h"

#include <QScrollArea>

class QCustomPlot;

namespace wg::ui {

class FactSheet;

/// One row of a comparison in full, with the durations of both sides laid over each other.
class RowDetails : public QScrollArea {
    Q_OBJECT

public:
    RowDetails();

    /// With no row it says how to get one.
    void showRow(const Comparison& comparison, const ChangeRow* row);

private:
    void plot(const Histograms& histograms);

    FactSheet* m_title;
    QWidget* m_chartBox;
    QCustomPlot* m_chart = nullptr;
    FactSheet* m_facts;
    JobQueue m_jobs;
};

} // namespace wg::ui
