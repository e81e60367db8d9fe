#include "ui/common/charts.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <qcustomplot.h>

namespace wg::ui {
namespace {

class DurationTicker : public QCPAxisTicker {
public:
    explicit DurationTicker(bool isLogarithmic) : m_isLogarithmic(isLogarithmic) { setTickCount(3); }

protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        if (!m_isLogarithmic) {
            return QCPAxisTicker::createTickVector(step, range);
        }
        // QCPAxisTickerLog turns to even steps over few decades, which crowds the labels at one end.
        QVector<double> ticks;
        const double decades = std::log10(range.upper / range.lower);
        for (auto power = static_cast<int>(std::log10(range.lower)); std::pow(10, power) < range.upper;
             power += qCeil(decades / 4)) {
            ticks << std::pow(10, power);
            if (decades < 2) {
                ticks << 3 * std::pow(10, power);
            }
        }
        return ticks;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        for (const auto& [unitNs, symbol] : {std::pair(1e9, "s"), {1e6, "ms"}, {1e3, "µs"}}) {
            if (std::abs(tick) >= unitNs) {
                return QString::number(tick / unitNs, 'g', 7) + ' ' + symbol;
            }
        }
        return tick == 0 ? "0" : QString::number(tick) + " ns";
    }

private:
    bool m_isLogarithmic;
};

} // namespace

void scaleAsDuration(QCPAxis& axis, bool isLogarithmic) {
    axis.setScaleType(isLogarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis.setTicker(QSharedPointer<DurationTicker>::create(isLogarithmic));
}

void scaleByDecades(QCPAxis& axis, QCPRange range, const std::function<QString(double)>& labelOf) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const int step = std::max(qCeil(std::log10(range.upper / range.lower) / 5), 1);
    for (int power = qCeil(std::log10(range.lower)); std::pow(10, power) <= range.upper; power += step) {
        ticker->addTick(std::pow(10, power), labelOf(std::pow(10, power)));
    }
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(ticker);
    axis.setRange(range);
}

void addChartLabel(QCustomPlot& chart, QPointF at, const QString& text, const QColor& colour, Qt::Alignment anchor) {
    auto* label = new QCPItemText(&chart);
    label->position->setCoords(at);
    label->setPositionAlignment(anchor);
    label->setTextAlignment(anchor);
    label->setPadding({6, 1, 6, 1});
    label->setFont(chart.xAxis->tickLabelFont());
    label->setColor(colour);
    label->setText(text);
}

void showKey(QCustomPlot& chart, bool isShown) {
    chart.legend->setVisible(isShown);
    chart.legend->setFont(chart.xAxis->tickLabelFont());
    chart.legend->setTextColor(Theme::colours().text);
    chart.legend->setBrush(Qt::NoBrush);
    chart.legend->setBorderPen(Qt::NoPen);
    chart.legend->setIconSize(12, 10);
    chart.legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    chart.legend->setMargins({});
    chart.axisRect()->insetLayout()->setMargins({});
}

void tickWholeNumbers(QCPAxis& axis, int ticks) {
    const auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
    ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    ticker->setTickCount(ticks);
    axis.setTicker(ticker);
}

void restyle(QCustomPlot& chart) {
    const ThemeColours& theme = Theme::colours();
    QFont font = chart.font();
    font.setPointSizeF(font.pointSizeF() * 0.85);
    chart.clearPlottables();
    chart.clearItems();
    chart.setBackground(theme.base);
    for (QCPAxis* axis : {chart.xAxis, chart.yAxis}) {
        axis->setBasePen(QPen(theme.line));
        axis->setTickPen(QPen(theme.line));
        axis->setSubTicks(false);
        axis->setTickLabelFont(font);
        axis->setTickLabelColor(theme.faintText);
        axis->grid()->setPen(QPen(blend(theme.base, theme.line, 0.5F)));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
}

QCustomPlot* makeChart() {
    auto* chart = new QCustomPlot;
    // It complains of having no pixels, as it would in a panel that was never shown.
    chart->setMinimumSize(1, 1);
    return chart;
}

QCustomPlot* addChart(QBoxLayout& layout, const QString& title, int lines) {
    QCustomPlot* chart = makeChart();
    chart->setAccessibleName(title);
    chart->setFixedHeight(chart->fontMetrics().height() * lines);
    chart->setFocusPolicy(Qt::NoFocus);
    chart->axisRect()->setMinimumMargins({0, 8, 22, 0});
    layout.addWidget(plainLabel(title, "faint"));
    layout.addWidget(chart);
    return chart;
}

} // namespace wg::ui
