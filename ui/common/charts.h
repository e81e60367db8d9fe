#pragma once

#include <QString>

class QBoxLayout;
class QCPAxis;
class QCustomPlot;

// What the charts have in common.
namespace wg::ui {

/// Adds a chart of this many lines of text in height, under its title.
QCustomPlot* addChart(QBoxLayout& layout, const QString& title, int lines);
/// Empties it, and gives it the theme's look.
void restyle(QCustomPlot& chart);
/// Names its graphs in one line at the top right.
void showKey(QCustomPlot& chart, bool isShown);
void tickWholeNumbers(QCPAxis& axis, int ticks);
/// Labels ticks as durations, in the unit that suits each.
void scaleAsDuration(QCPAxis& axis, bool isLogarithmic);

} // namespace wg::ui
