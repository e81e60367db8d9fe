#include "ui/ranks/job_page.h"

#include "core/analysis/collectives/wording.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/call_painter.h"
#include "ui/findings/finding_list.h"
#include "ui/panels/notice_bar.h"
#include "ui/ranks/heat_view.h"
#include "ui/ranks/rank_lines.h"
#include "ui/ranks/ranks_view.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSplitter>

#include <algorithm>
#include <ranges>

namespace wg::ui {

JobPage::JobPage(LargeJob job, collectives::Clocks clocks)
    : m_job(std::move(job)), m_findings(new FindingList), m_lines(new RankLines(m_job.maps)),
      m_view(new RanksView(m_job.maps, clocks)), m_open(new QPushButton) {
    Catalog notices{.info = {.simulated = this->job().isSimulated}};
    for (const std::string& warning : this->job().warnings) {
        notices.diagnostics.push_back({.message = warning});
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(new NoticeBar(notices));
    QSplitter* top = splitterOf(Qt::Horizontal, {{m_findings, 38}, {makeLinesPane(), 62}});
    layout->addWidget(splitterOf(Qt::Vertical, {{top, 50}, {m_view, 50}}), 1);
    setFocusProxy(m_view);

    HeatView& heat = m_view->heatView();
    connect(&heat, &HeatView::cellChosen, this, [this](collectives::RankIndex rank, TimeSpan span) {
        chooseRank(rank);
        m_lines->showStretch(span);
    });
    connect(m_lines, &RankLines::clicked, this,
            [this](collectives::RankIndex rank, const collectives::Collective* collective) {
                const QSignalBlocker staysInView(m_view);
                m_view->selectCollective(collective);
                m_lines->light(collective);
                chooseRank(rank);
            });
    connect(&heat, &HeatView::cellActivated, this, &JobPage::openRank);
    connect(m_lines, &RankLines::activated, this, &JobPage::openRank);
    connect(m_open, &QPushButton::clicked, this, &JobPage::openRank);
    connect(m_view, &RanksView::measureChosen, m_lines, &RankLines::showMeasure);
    connect(m_view, &RanksView::collectiveChosen, this, &JobPage::light);
    connect(m_view, &RanksView::clocksChosen, this, &JobPage::clocksRequested);
    connect(m_findings, &FindingList::chosen, this, [this](const Finding& finding) {
        if (!finding.spans.empty()) {
            const TimeSpan longest = std::ranges::max(finding.spans, {}, &TimeSpan::durationNs);
            m_lines->showStretch({longest.startNs - longest.durationNs(), longest.endNs + longest.durationNs()});
        }
    });
    showFindings();
    chooseRank(0);
    heat.chooseOutlier();
}

QWidget* JobPage::makeLinesPane() {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(8, 3, 8, 3);
    bar->setSpacing(6);
    bar->addWidget(makeCallKey());
    bar->addStretch();
    auto* merge = new QPushButton(tr("Merge All Ranks"));
    merge->setToolTip(
        tr("Read the events of all ranks into one timeline. This takes much longer than opening one rank."));
    connect(merge, &QPushButton::clicked, this, &JobPage::mergeRequested);
    m_open->setAccessibleName(tr("Open the rank"));
    bar->addWidget(m_open);
    bar->addWidget(merge);
    auto* pane = new QWidget;
    auto* layout = new QVBoxLayout(pane);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_lines, 1);
    return pane;
}

void JobPage::showFindings() {
    const QString whole = qs(m_job.focus.name);
    std::vector<FindingList::Entry> entries;
    entries.reserve(m_job.findings.size());
    for (const Finding& finding : m_job.findings) {
        const std::int64_t ns = finding.saving.ns;
        entries.push_back(
            {finding, tr("%1 (%2 of %3)").arg(durationText(ns), shareText(shareOf(ns, m_job.focus.ns)), whole)});
    }
    m_findings->showFindings(std::move(entries), m_job.focus.ns,
                             {m_job.findings.empty() ? tr("Nothing was found that would save 1% of %1.").arg(whole)
                                                     : FindingList::savingsNote(),
                              oneLine(describeClocks(job()) + ' ' + describeGroups(job()))});
}

void JobPage::chooseRank(collectives::RankIndex rank) {
    m_rank = rank;
    m_lines->setCurrentRank(rank);
    m_open->setText(tr("Open %1").arg(qs(rankTitle(job(), rank))));
}

void JobPage::light(const collectives::Collective* collective) {
    std::vector<collectives::RankIndex> lastFirst;
    if (collective != nullptr) {
        std::ranges::transform(collective->members | std::views::reverse, std::back_inserter(lastFirst),
                               &collectives::Member::rank);
    }
    m_lines->lead(lastFirst);
    m_lines->light(collective);
    if (collective != nullptr) {
        const TimeSpan span = collective->span();
        m_lines->showStretch({span.startNs - span.durationNs() / 2, span.endNs + span.durationNs() / 4});
        chooseRank(collective->lastRank());
    }
}

void JobPage::openRank() {
    const TimeSpan view = m_lines->view();
    const collectives::Trace& trace = *std::ranges::max_element(
        job().ranks[m_rank].traces, {}, [&](const collectives::Trace& each) { return each.span.overlapNs(view); });
    Q_EMIT recordingRequested(trace.file, {view.startNs - trace.originNs, view.endNs - trace.originNs});
}

} // namespace wg::ui
