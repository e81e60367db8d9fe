#include "ui/kernel/occupancy_charts.h"

#include "ui/common/charts.h"
#include "ui/common/theme.h"

#include <qcustomplot.h>

namespace wg::ui {

OccupancyCharts::OccupancyCharts() {
    constexpr int kChartLines = 5;
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_charts = {
        Chart{addChart(*layout, tr("Threads per block"), kChartLines), &BlockNeeds::threads, 1, tr("%1 threads: %2%")},
        {addChart(*layout, tr("Registers per thread"), kChartLines), &BlockNeeds::threadRegisters, 1,
         tr("%1 registers: %2%")},
        {addChart(*layout, tr("Shared memory per block, in KiB"), kChartLines), &BlockNeeds::sharedBytes, 1024,
         tr("%1 KiB: %2%")}};
    for (const Chart& chart : m_charts) {
        connect(chart.plot, &QCustomPlot::mouseMove, this, [&chart](QMouseEvent* event) {
            const double wanted = chart.plot->xAxis->pixelToCoord(event->position().x()) * chart.unit;
            const OccupancyPoint point = std::ranges::min(chart.curve, {}, [&](const OccupancyPoint& other) {
                return std::abs(static_cast<double>(other.value) - wanted);
            });
            QToolTip::showText(
                event->globalPosition().toPoint(),
                chart.reading.arg(static_cast<double>(point.value) / chart.unit).arg(point.share * 100, 0, 'f', 0),
                chart.plot);
        });
    }
}

void OccupancyCharts::plot(const LaunchFit& fit) {
    for (Chart& chart : m_charts) {
        plotCurve(chart, fit);
    }
}

void OccupancyCharts::plotCurve(Chart& chart, const LaunchFit& fit) {
    const ThemeColours& theme = Theme::colours();
    QCustomPlot& plot = *chart.plot;
    restyle(plot);
    chart.curve = occupancyCurve(*fit.sm, fit.block, chart.varied);
    QCPGraph* curve = plot.addGraph();
    curve->setLineStyle(QCPGraph::lsStepRight);
    curve->setPen(QPen(theme.accent, 1.5));
    curve->setBrush(blend(theme.base, theme.accent, 0.12F));
    for (const OccupancyPoint& point : chart.curve) {
        curve->addData(static_cast<double>(point.value) / chart.unit, point.share * 100);
    }
    QCPGraph* now = plot.addGraph();
    now->setScatterStyle({QCPScatterStyle::ssDisc, theme.text, 7});
    now->addData(static_cast<double>(fit.block.*chart.varied) / chart.unit, fit.occupancy->share * 100);

    const auto percents = QSharedPointer<QCPAxisTickerText>::create();
    percents->addTicks({0, 50, 100}, {"0", "50%", "100%"});
    plot.yAxis->setTicker(percents);
    plot.yAxis->setRange(0, 110);
    const double last = static_cast<double>(chart.curve.back().value) / chart.unit;
    const auto steps = QSharedPointer<QCPAxisTickerFixed>::create();
    steps->setTickStep(std::exp2(std::round(std::log2(last / 4))));
    plot.xAxis->setTicker(steps);
    plot.xAxis->setRange(-last * 0.02, last * 1.02);
    plot.replot(QCustomPlot::rpQueuedReplot);
}

} // namespace wg::ui
