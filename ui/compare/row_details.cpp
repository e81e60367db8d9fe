#include "ui/compare/row_details.h"

#include "core/analysis/compare/wording.h"
#include "core/analysis/kernel/quantity.h"
#include "ui/common/change_colours.h"
#include "ui/common/charts.h"
#include "ui/common/event_colours.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"

#include <qcustomplot.h>

namespace wg::ui {

RowDetails::RowDetails() : m_title(new FactSheet), m_chartBox(new QWidget), m_facts(new FactSheet) {
    setAccessibleName(tr("About the selected row"));
    m_title->setAccessibleName(tr("Selected row"));
    m_facts->setAccessibleName(tr("Row details"));
    auto* chartLayout = new QVBoxLayout(m_chartBox);
    chartLayout->setContentsMargins(8, 0, 0, 0);
    chartLayout->setSpacing(0);
    m_chart = addChart(*chartLayout, tr("Share of calls by duration"), 7);
    auto* content = new QFrame;
    content->setProperty("role", "page");
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    m_title->fitToContent(6);
    m_facts->fitToContent(6);
    layout->addWidget(m_title);
    layout->addWidget(m_chartBox);
    layout->addWidget(m_facts);
    layout->addStretch();
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWidgetResizable(true);
    setWidget(content);
    connect(&m_jobs, &JobQueue::failed, m_chartBox, &QWidget::hide);
}

void RowDetails::showRow(const Comparison& comparison, const ChangeRow* row) {
    m_jobs.cancelAll();
    m_title->begin();
    m_facts->begin();
    if (row == nullptr) {
        m_title->addParagraph(tr("Select a row to see its durations on both sides. To pair two kernels, select a "
                                 "removed and an added one."));
        m_chartBox->hide();
    } else {
        const auto both = [&](const Both<double>& ns) {
            return (row->sides[kBase] ? durationText(ns[kBase]) : "–") + " → " +
                   (row->sides[kNext] ? durationText(ns[kNext]) : "–");
        };
        m_title->addTitle(oneLine(row->label()),
                          tr("%1 from the number of calls, %2 from their duration")
                              .arg(qs(formatDelta(row->fromCallsNs)), qs(formatDelta(row->fromDurationNs))),
                          colourOf({row->shown().kind, {}, row->shown().full}));
        m_facts->addFact(row->isOfLaunchedWork ? tr("Launched on the GPU") : tr("Total"),
                         both({row->total.base, row->total.next}));
        m_facts->addFact(tr("Change on the host"),
                         row->isOfLaunchedWork ? qs(formatDelta(row->hostDeltaNs.value_or(0))) : "");
        m_facts->addFact(row->isOfLaunchedWork ? tr("Median on the host") : tr("Median"), both(row->medianNs));
        m_facts->addFact(tr("Calls"), qs(formatCalls(*row)));
        for (const LaunchChange& change : row->launchChanges) {
            m_facts->addFact(qs(capitalised(change.what)), qs(change.values[kBase] + " → " + change.values[kNext]));
        }
        m_jobs.post(
            [sides = comparison.sides, match = Match{row->sides}](const std::stop_token& stop) {
                JobStatus status;
                return histogramsOf(*sides, match, status.reporter(stop));
            },
            [this](const Histograms& histograms) { plot(histograms); });
    }
    m_title->finish();
    m_facts->finish();
}

void RowDetails::plot(const Histograms& histograms) {
    m_chartBox->setVisible(!histograms.edgesNs.empty());
    if (histograms.edgesNs.empty()) {
        return;
    }
    const ThemeColours& theme = Theme::colours();
    restyle(*m_chart);
    scaleAsDuration(*m_chart->xAxis, histograms.isLogarithmic);
    double mostPercent = 0;
    for (const std::size_t side : {kBase, kNext}) {
        QColor colour = side == kBase ? theme.faintText : theme.accent;
        QCPGraph* graph = m_chart->addGraph();
        graph->setName(side == kBase ? tr("Base") : tr("New"));
        graph->setLineStyle(QCPGraph::lsStepLeft);
        graph->setPen(QPen(colour));
        colour.setAlphaF(0.35F);
        graph->setBrush(colour);
        for (std::size_t bin = 0; const double edgeNs : histograms.edgesNs) {
            const double percent = bin < histograms.shares[side].size() ? histograms.shares[side][bin++] * 100 : 0;
            graph->addData(edgeNs, percent);
            mostPercent = std::max(mostPercent, percent);
        }
    }
    showKey(*m_chart, true);
    m_chart->yAxis->ticker()->setTickCount(3);
    m_chart->yAxis->setRange(0, mostPercent * 1.3);
    m_chart->xAxis->setRange(histograms.edgesNs.front(), histograms.edgesNs.back());
    m_chart->replot();
}

} // namespace wg::ui
