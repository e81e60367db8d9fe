#pragma once

#include "core/analysis/bottlenecks/analysis.h"

#include <QFrame>

class QCustomPlot;
class QLabel;

namespace wg::ui {

/// The time of each iteration, with warm-up and outliers marked.
class IterationChart : public QFrame {
    Q_OBJECT

public:
    IterationChart();

    void plot(const bottlenecks::IterationTimes& iterations);

Q_SIGNALS:
    void iterationChosen(wg::TimeSpan span);

private:
    std::vector<bottlenecks::Iteration> m_iterations;
    QLabel* m_summary;
    QCustomPlot* m_chart;
};

} // namespace wg::ui
