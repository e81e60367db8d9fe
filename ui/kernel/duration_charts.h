#pragma once

#include "core/analysis/kernel/kernel_profile.h"

#include <QWidget>

class QCustomPlot;

namespace wg::ui {

/// A kernel's durations as a histogram, and over time. A click on either leads to a launch.
class DurationCharts : public QWidget {
    Q_OBJECT

public:
    DurationCharts();

    /// `selected` is marked in both charts.
    void plot(const KernelProfile& profile, const QColor& colour, std::optional<TimeSpan> selected);

Q_SIGNALS:
    void launchChosen(wg::EventId launch);

private:
    void plotHistogram(const QColor& colour, std::optional<TimeSpan> selected);
    void plotOverTime(const QColor& colour, std::optional<TimeSpan> selected);
    void chooseInHistogram(QPointF position);
    void chooseOverTime(QPointF position);

    KernelProfile m_profile;
    QCustomPlot* m_histogram;
    QCustomPlot* m_overTime;
};

} // namespace wg::ui
