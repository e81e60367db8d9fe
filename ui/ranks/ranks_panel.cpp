#include "ui/ranks/ranks_panel.h"

#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/collectives/wording.h"
#include "core/output/report/collectives_report.h"
#include "core/timeline/timeline_tree.h"
#include "ui/common/widgets.h"
#include "ui/document/call_painter.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/ranks/heat_view.h"
#include "ui/ranks/ranks_view.h"

#include <QTableView>

namespace wg::ui {
namespace {

QString noCollectivesText() {
    return RanksPanel::tr("This session has no collectives.") + ' ' + qs(collectives::kHowToGetCollectives);
}

} // namespace

RanksPanel::RanksPanel(Document& document) : m_document(document), m_placeholder(new Placeholder) {
    addWidget(m_placeholder);
    m_placeholder->explain(collectives::hasCommunication(document.session()) ? tr("Matching the collectives…")
                                                                             : noCollectivesText());
    connect(&document, &Document::jobRead, this, &RanksPanel::showJob);
}

void RanksPanel::showEvent(QShowEvent* /*event*/) {
    if (collectives::hasCommunication(m_document.session())) {
        m_document.readJob();
    }
}

void RanksPanel::showJob() {
    const JobMapsPtr maps = m_document.job();
    if (maps->job.ranks.empty()) {
        m_placeholder->explain(noCollectivesText());
        return;
    }
    m_view = new RanksView(maps, m_document.clocks());
    if (hasManyRanks(m_document.session())) {
        m_view->addToBar(makeCallKey());
    }
    setCurrentIndex(addWidget(m_view));
    setFocusProxy(m_view);
    addCsvExport(m_view->table(), m_document, [maps] {
        return [maps](std::ostream& out, SessionReader&, const Progress&) {
            writeCollectives(out, maps->job, std::nullopt, ReportFormat::Csv, 0);
        };
    });
    connect(m_view, &RanksView::collectiveChosen, this, &RanksPanel::light);
    connect(m_view, &RanksView::clocksChosen, &m_document, &Document::clocksRequested);
    connect(&m_view->heatView(), &HeatView::cellChosen, this, [this, maps](collectives::RankIndex rank, TimeSpan span) {
        // Of a rank with several traces, the one that holds this moment.
        const ScratchVector<collectives::Call>& calls = maps->job.ranks[rank].calls;
        const auto call =
            std::ranges::lower_bound(calls.begin(), calls.end() - 1, span.startNs, {}, &collectives::Call::arrivalNs);
        Q_EMIT m_document.rankRevealRequested(call->track, true);
        Q_EMIT m_document.rangeRevealRequested(span);
    });
    connect(m_document.explainer(), &Explainer::highlightsChanged, this, [this] {
        const QSignalBlocker quiet(m_view);
        m_view->selectCollective(m_document.explainer()->litCollective());
    });
}

void RanksPanel::light(const collectives::Collective* collective) {
    Explainer& explainer = *m_document.explainer();
    if (collective == nullptr) {
        if (explainer.litCollective() != nullptr) {
            explainer.setHighlights({});
        }
        return;
    }
    explainer.light(m_document.job()->job, *collective);
    // With room for what the ranks did just before.
    const TimeSpan span = collective->span();
    Q_EMIT m_document.rankRevealRequested(m_document.job()->job.callOf(collective->members.back()).track, false);
    Q_EMIT m_document.rangeRevealRequested({span.startNs - span.durationNs() / 2, span.endNs + span.durationNs() / 4});
}

} // namespace wg::ui
