#pragma once

#include "core/analysis/kernel/occupancy.h"

#include <QWidget>

class QCustomPlot;

namespace wg::ui {

/// What occupancy would be with another block size, register count or amount of shared memory.
class OccupancyCharts : public QWidget {
    Q_OBJECT

public:
    OccupancyCharts();

    /// `fit` must have an occupancy.
    void plot(const LaunchFit& fit);

private:
    struct Chart {
        QCustomPlot* plot = nullptr;
        std::int64_t BlockNeeds::*varied = nullptr;
        /// Of the axis: shared memory is in KiB.
        double unit = 1;
        /// Takes a value and an occupancy.
        QString reading;
        std::vector<OccupancyPoint> curve;
    };

    static void plotCurve(Chart& chart, const LaunchFit& fit);

    std::array<Chart, 3> m_charts;
};

} // namespace wg::ui
