#include "ui/kernel/roofline_chart.h"

#include "core/analysis/kernel/quantity.h"
#include "ui/common/charts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <qcustomplot.h>

namespace wg::ui {
namespace {

/// Keeps the scales finite whatever a file says.
double plottable(double value) {
    return std::clamp(value, 1e-9, 1e18);
}

QString flopsText(double flopsPerS) {
    return qs(formatQuantity(flopsPerS, "FLOP/s"));
}

/// By level. Colour tells the precisions apart.
constexpr auto kShapes =
    std::to_array({QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare, QCPScatterStyle::ssTriangle});
constexpr auto kSigns = std::to_array<const char*>({"●", "■", "▲"});

double intensityOf(const Roofline::Precision& precision, const Roofline::Level& level) {
    return plottable(precision.flopsPerS / level.bytesPerS);
}

struct View {
    QCPRange x, y;
    /// The highest compute roof and the steepest memory roof, or 0.
    double top = 0;
    double steepest = 0;
};

/// With every point, and every corner where two roofs meet.
View viewOf(const Roofline& roofline) {
    const Roofline::Precision& first = roofline.precisions.front();
    const double firstX = intensityOf(first, roofline.levels.front());
    View view{.x = {firstX, firstX}, .y = {plottable(first.flopsPerS), plottable(first.flopsPerS)}};
    for (const Roofline::Precision& precision : roofline.precisions) {
        const double peak = plottable(precision.peakFlopsPerS.value_or(precision.flopsPerS));
        view.y.expand(QCPRange(plottable(precision.flopsPerS), peak));
        view.top = std::max(view.top, precision.peakFlopsPerS ? peak : 0);
        for (const Roofline::Level& level : roofline.levels) {
            const double slope = plottable(level.peakBytesPerS.value_or(level.bytesPerS));
            view.x.expand(QCPRange(intensityOf(precision, level), plottable(peak / slope)));
            view.steepest = std::max(view.steepest, level.peakBytesPerS ? slope : 0);
        }
    }
    view.x = {view.x.lower / 20, view.x.upper * 12};
    view.y = {view.y.lower / 30, view.y.upper * 4};
    return view;
}

void addRoof(QCustomPlot& plot, QPointF from, QPointF to, const QColor& colour) {
    QCPGraph* roof = plot.addGraph();
    roof->setPen(QPen(colour, 1.5));
    roof->addData({from.x(), to.x()}, {from.y(), to.y()});
}

void addMemoryRoofs(QCustomPlot& plot, const Roofline& roofline, const View& view) {
    const QColor colour = Theme::colours().faintText;
    QStringList key;
    const double top = view.top > 0 ? view.top : view.y.upper;
    for (std::size_t number = 0; number < roofline.levels.size(); ++number) {
        const Roofline::Level& level = roofline.levels[number];
        if (!level.peakBytesPerS) {
            continue;
        }
        const double slope = plottable(*level.peakBytesPerS);
        addRoof(plot, {view.x.lower, view.x.lower * slope}, {top / slope, top}, colour);
        // The roofs lie too close for their names, so each bears its sign, and the corner above them has the key.
        const double height = std::max(view.y.lower, view.x.lower * slope) * 2;
        QCPGraph* sign = plot.addGraph();
        sign->setScatterStyle({kShapes.at(number), colour, colour, 7});
        sign->addData(height / slope, height);
        key.prepend(QString(" %1 %2 %3").arg(kSigns.at(number), qs(level.name), qs(formatQuantity(slope, "byte/s"))));
    }
    addChartLabel(plot, {view.x.lower, view.y.upper}, key.join('\n'), colour, Qt::AlignLeft | Qt::AlignTop);
}

void addPrecision(QCustomPlot& plot, const Roofline& roofline, const Roofline::Precision& precision, const View& view,
                  const QColor& colour) {
    if (precision.peakFlopsPerS) {
        const double peak = plottable(*precision.peakFlopsPerS);
        addRoof(plot, {view.steepest > 0 ? peak / view.steepest : view.x.lower, peak}, {view.x.upper, peak}, colour);
        addChartLabel(plot, {view.x.upper, peak},
                      oneLine(precision.name) + ' ' + qs(formatQuantity(peak, precision.unit() + "/s")), colour,
                      Qt::AlignRight | Qt::AlignBottom);
    }
    for (std::size_t number = 0; number < roofline.levels.size(); ++number) {
        QCPGraph* dot = plot.addGraph();
        dot->setScatterStyle({kShapes.at(number), Theme::colours().base, colour, 10});
        dot->addData(intensityOf(precision, roofline.levels[number]), plottable(precision.flopsPerS));
    }
}

} // namespace

RooflineChart::RooflineChart() : m_caption(plainLabel({}, "faint")) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_plot = addChart(*layout, tr("FLOP/s against arithmetic intensity (FLOP per byte)"), 16);
    m_caption->setWordWrap(true);
    layout->addWidget(m_caption);
}

void RooflineChart::plot(const Roofline& roofline) {
    const ThemeColours& theme = Theme::colours();
    restyle(*m_plot);
    const View view = viewOf(roofline);
    addMemoryRoofs(*m_plot, roofline, view);
    const std::array colours{theme.accent, theme.warning, theme.error, theme.text};
    QStringList caption;
    for (std::size_t number = 0; const Roofline::Precision& precision : roofline.precisions) {
        addPrecision(*m_plot, roofline, precision, view, colours.at(number++ % colours.size()));
        caption << oneLine(describePlace(roofline, precision));
    }
    if (roofline.hasRatedPeaks) {
        caption << tr("Peaks that were not measured come from the GPU's specifications.");
    }
    if (roofline.lacksTensorWork) {
        caption << tr("The tensor cores were used, but their operations were not counted.");
    }
    m_caption->setText(caption.join(' '));
    m_plot->setAccessibleDescription(m_caption->text());
    scaleByDecades(*m_plot->xAxis, view.x, [](double value) { return QString::number(value); });
    scaleByDecades(*m_plot->yAxis, view.y, [](double value) { return flopsText(value).chopped(6).remove(' '); });
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

} // namespace wg::ui
