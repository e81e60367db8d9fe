#pragma once

#include <QPointF>
#include <QString>

#include <functional>

class QBoxLayout;
class QColor;
class QCPAxis;
class QCPRange;
class QCustomPlot;

// What the charts have in common.
namespace wg::ui {

QCustomPlot* makeChart();
/// Adds a chart of this many lines of text in height, under its title.
QCustomPlot* addChart(QBoxLayout& layout, const QString& title, int lines);
/// Empties it, and gives it the theme's look.
void restyle(QCustomPlot& chart);
/// Names its graphs in one line at the top right.
void showKey(QCustomPlot& chart, bool isShown);
/// `anchor` is the point of the text that lies at these coordinates.
void addChartLabel(QCustomPlot& chart, QPointF at, const QString& text, const QColor& colour, Qt::Alignment anchor);
/// Logarithmic, with a label at each power of ten that there is room for.
void scaleByDecades(QCPAxis& axis, QCPRange range, const std::function<QString(double)>& labelOf);
void tickWholeNumbers(QCPAxis& axis, int ticks);
/// Labels ticks as durations, in the unit that suits each.
void scaleAsDuration(QCPAxis& axis, bool isLogarithmic);

} // namespace wg::ui
