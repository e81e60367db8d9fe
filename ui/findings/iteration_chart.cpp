#include "ui/findings/iteration_chart.h"

#include "core/analysis/bottlenecks/wording.h"
#include "ui/common/change_colours.h"
#include "ui/common/charts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <qcustomplot.h>

namespace wg::ui {

IterationChart::IterationChart() : m_summary(plainLabel({}, "faint")), m_chart(makeChart()) {
    setProperty("role", "page");
    m_summary->setAccessibleName(tr("Iterations"));
    m_summary->setWordWrap(true);
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_chart->setAccessibleName(tr("Iteration times"));
    m_chart->setCursor(Qt::PointingHandCursor);
    m_chart->setFocusPolicy(Qt::NoFocus);
    m_chart->axisRect()->setMinimumMargins({0, 8, 8, 0});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 4, 4, 0);
    layout->addWidget(m_summary);
    layout->addWidget(m_chart, 1);
    connect(m_chart, &QCustomPlot::mouseRelease, this, [this](QMouseEvent* event) {
        const double number = m_chart->xAxis->pixelToCoord(event->position().x()) - 1;
        Q_EMIT iterationChosen(std::ranges::min(m_iterations, {}, [number](const bottlenecks::Iteration& iteration) {
                                   return std::abs(static_cast<double>(iteration.number) - number);
                               }).span);
    });
}

void IterationChart::plot(const bottlenecks::IterationTimes& iterations) {
    m_iterations = iterations.listed;
    m_summary->setText(wrappable(oneLine(bottlenecks::describe(iterations))));
    restyle(*m_chart);
    scaleAsDuration(*m_chart->yAxis, false);
    const double dotPx = m_iterations.size() > 200 ? 3 : 6;
    for (const QCPScatterStyle& style :
         {QCPScatterStyle(QCPScatterStyle::ssDisc, Theme::colours().accent, dotPx),
          QCPScatterStyle(QCPScatterStyle::ssCircle, Theme::colours().text, 8),
          QCPScatterStyle(QCPScatterStyle::ssTriangle, worseColour(), worseColour(), 8)}) {
        QCPGraph* graph = m_chart->addGraph();
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setScatterStyle(style);
    }
    m_chart->graph(0)->removeFromLegend();
    m_chart->graph(1)->setName(tr("Warm-up"));
    m_chart->graph(2)->setName(tr("Outlier"));
    std::int64_t longestNs = 1;
    for (const bottlenecks::Iteration& iteration : m_iterations) {
        m_chart->graph(static_cast<int>(iteration.kind))
            ->addData(static_cast<double>(iteration.number + 1), static_cast<double>(iteration.span.durationNs()));
        longestNs = std::max(longestNs, iteration.span.durationNs());
    }
    showKey(*m_chart, iterations.warmUps + iterations.outliers > 0);
    tickWholeNumbers(*m_chart->xAxis, 6);
    m_chart->xAxis->setRange(0.5, static_cast<double>(iterations.count) + 0.5);
    m_chart->yAxis->setRange(0, static_cast<double>(longestNs) * 1.3);
    m_chart->replot();
}

} // namespace wg::ui
