#include "ui/operators/memory_chart.h"

#include "ui/common/charts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <qcustomplot.h>

namespace wg::ui {
namespace {

void scaleAsBytes(QCPAxis& axis, double mostBytes) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const auto stepBytes = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(mostBytes / 4 + 1)));
    for (std::int64_t bytes = 0; static_cast<double>(bytes) <= mostBytes; bytes += stepBytes) {
        ticker->addTick(static_cast<double>(bytes), bytesText(bytes));
    }
    axis.setTicker(ticker);
    axis.setRange(0, mostBytes);
}

} // namespace

MemoryChart::MemoryChart() : m_plot(makeChart()) {
    m_plot->setAccessibleName(tr("Memory over time"));
    m_plot->setToolTip(
        tr("Click to go to that moment on the timeline. Drag across a range to see what is allocated at its peak."));
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setCursor(Qt::PointingHandCursor);
    m_plot->setSelectionRectMode(QCP::srmCustom);
    m_plot->axisRect()->setMinimumMargins({0, 6, 16, 0});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    connect(m_plot, &QCustomPlot::mousePress, this,
            [this](const QMouseEvent* event) { m_pressedPx = event->position().x(); });
    connect(m_plot, &QCustomPlot::mouseRelease, this, [this](const QMouseEvent* event) {
        const double xPx = event->position().x();
        if (std::abs(xPx - m_pressedPx) < QApplication::startDragDistance()) {
            Q_EMIT momentChosen(timeAt(xPx));
        } else {
            Q_EMIT stretchChosen({timeAt(std::min(xPx, m_pressedPx)), timeAt(std::max(xPx, m_pressedPx))});
        }
    });
}

std::int64_t MemoryChart::timeAt(double xPx) const {
    return std::llround(std::clamp(m_plot->xAxis->pixelToCoord(xPx), 0.0, static_cast<double>(kMaxSessionNs) / 2));
}

void MemoryChart::plot(const operators::MemoryPool& pool, std::optional<TimeSpan> stretch) {
    const ThemeColours& theme = Theme::colours();
    restyle(*m_plot);
    m_plot->selectionRect()->setPen(QPen(theme.accent));
    const auto addSeries = [this](const QString& name, const QColor& colour, float fill) {
        QCPGraph* graph = m_plot->addGraph();
        graph->setName(name);
        graph->setLineStyle(QCPGraph::lsStepLeft);
        graph->setPen(QPen(colour));
        graph->setBrush(blend(Theme::colours().base, colour, fill));
        return graph;
    };
    QCPGraph* reserved = pool.mostReservedBytes ? addSeries(tr("Reserved"), theme.faintText, 0.1F) : nullptr;
    QCPGraph* allocated = addSeries(tr("Allocated"), theme.accent, 0.35F);
    const TimeSpan span = stretch.value_or(TimeSpan{pool.points.front().ns, pool.points.back().ns});
    const double marginNs = std::max(static_cast<double>(span.durationNs()) / 100, 1.0);
    const QCPRange times(static_cast<double>(span.startNs) - marginNs, static_cast<double>(span.endNs) + marginNs);
    const auto add = [&](double ns, const operators::MemoryPoint& point) {
        allocated->addData(ns, static_cast<double>(point.allocatedBytes));
        if (reserved != nullptr && point.reservedBytes) {
            reserved->addData(ns, static_cast<double>(*point.reservedBytes));
        }
    };
    for (const operators::MemoryPoint& point : pool.points) {
        add(static_cast<double>(point.ns), point);
    }
    add(std::max(times.upper, static_cast<double>(pool.points.back().ns)), pool.points.back());
    QCPGraph* peak = m_plot->addGraph();
    peak->setName(tr("Peak"));
    peak->setLineStyle(QCPGraph::lsNone);
    peak->setScatterStyle({QCPScatterStyle::ssCircle, theme.base, theme.warning, 9});
    peak->addData(static_cast<double>(pool.peak.ns), static_cast<double>(pool.peak.allocatedBytes));
    showKey(*m_plot, true);
    scaleAsDuration(*m_plot->xAxis, false);
    m_plot->xAxis->setRange(times);
    // With room for the key.
    scaleAsBytes(*m_plot->yAxis,
                 static_cast<double>(std::max(pool.peak.allocatedBytes, pool.mostReservedBytes.value_or(1))) * 1.22);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

} // namespace wg::ui
