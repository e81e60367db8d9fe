#include "ui/kernel/duration_charts.h"

#include "ui/common/charts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <qcustomplot.h>

namespace wg::ui {
namespace {

constexpr int kChartLines = 7;

QPointF pointOf(TimeSpan span) {
    return {static_cast<double>(span.startNs), static_cast<double>(span.durationNs())};
}

} // namespace

DurationCharts::DurationCharts() {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_histogram = addChart(*layout, tr("Launches by duration"), kChartLines);
    m_overTime = addChart(*layout, tr("Duration over time"), kChartLines);
    setCursor(Qt::PointingHandCursor);
    connect(m_histogram, &QCustomPlot::mouseRelease, this,
            [this](QMouseEvent* event) { chooseInHistogram(event->position()); });
    connect(m_overTime, &QCustomPlot::mouseRelease, this,
            [this](QMouseEvent* event) { chooseOverTime(event->position()); });
}

void DurationCharts::plot(const KernelProfile& profile, const QColor& colour, std::optional<TimeSpan> selected) {
    m_profile = profile;
    plotHistogram(colour, selected);
    plotOverTime(colour, selected);
    m_histogram->replot();
    m_overTime->replot();
}

void DurationCharts::plotHistogram(const QColor& colour, std::optional<TimeSpan> selected) {
    restyle(*m_histogram);
    scaleAsDuration(*m_histogram->xAxis, m_profile.isLogarithmic);
    const auto mostLaunches =
        static_cast<double>(std::ranges::max(m_profile.histogram, {}, &HistogramBin::launches).launches);
    // Rectangles rather than QCPBars, whose bars all have one width.
    for (const HistogramBin& bin : m_profile.histogram) {
        if (bin.launches > 0) {
            auto* box = new QCPItemRect(m_histogram);
            // A lone outlier is what people look for, so it stays visible.
            box->topLeft->setCoords(bin.fromNs, std::max(static_cast<double>(bin.launches), mostLaunches / 30));
            box->bottomRight->setCoords(bin.toNs, 0);
            box->setBrush(colour);
            box->setPen(QPen(Theme::colours().base, 0.5));
        }
    }
    if (selected) {
        auto* line = new QCPItemStraightLine(m_histogram);
        line->point1->setCoords(pointOf(*selected).y(), 0);
        line->point2->setCoords(pointOf(*selected).y(), 1);
        line->setPen(QPen(Theme::colours().text));
    }
    tickWholeNumbers(*m_histogram->yAxis, 3);
    m_histogram->yAxis->setRange(0, mostLaunches * 1.08);
    m_histogram->xAxis->setRange(m_profile.histogram.front().fromNs, m_profile.histogram.back().toNs);
}

void DurationCharts::plotOverTime(const QColor& colour, std::optional<TimeSpan> selected) {
    restyle(*m_overTime);
    scaleAsDuration(*m_overTime->xAxis, false);
    scaleAsDuration(*m_overTime->yAxis, m_profile.isLogarithmic);
    const auto addDots = [this](const QCPScatterStyle& style) {
        QCPGraph* graph = m_overTime->addGraph();
        graph->setLineStyle(QCPGraph::lsNone);
        graph->setAdaptiveSampling(false);
        graph->setScatterStyle(style);
        return graph;
    };
    QCPGraph* launches = addDots({QCPScatterStyle::ssDisc, colour, m_profile.overTime.size() > 200 ? 2.0 : 4.0});
    for (const Bar& bar : m_profile.overTime) {
        launches->addData(pointOf(bar.span).x(), pointOf(bar.span).y());
    }
    if (selected) {
        addDots({QCPScatterStyle::ssCircle, Theme::colours().text, 9})
            ->addData(pointOf(*selected).x(), pointOf(*selected).y());
    }
    m_overTime->xAxis->rescale();
    m_overTime->xAxis->scaleRange(1.06);
    const double longestNs = m_profile.histogram.back().toNs;
    m_overTime->yAxis->setRange(m_profile.isLogarithmic ? m_profile.histogram.front().fromNs / 1.5 : 0,
                                longestNs * (m_profile.isLogarithmic ? 1.5 : 1.12));
}

void DurationCharts::chooseInHistogram(QPointF position) {
    const auto distancePx = [&](const HistogramBin& bin) {
        const double middlePx =
            (m_histogram->xAxis->coordToPixel(bin.fromNs) + m_histogram->xAxis->coordToPixel(bin.toNs)) / 2;
        return std::pair(bin.launches == 0, std::abs(middlePx - position.x()));
    };
    Q_EMIT launchChosen(std::ranges::min(m_profile.histogram, {}, distancePx).example);
}

void DurationCharts::chooseOverTime(QPointF position) {
    const auto distancePx = [&](const Bar& bar) {
        return QLineF(position, m_overTime->graph(0)->coordsToPixels(pointOf(bar.span).x(), pointOf(bar.span).y()))
            .length();
    };
    if (!m_profile.overTime.empty()) {
        Q_EMIT launchChosen(std::ranges::min(m_profile.overTime, {}, distancePx).event);
    }
}

} // namespace wg::ui
