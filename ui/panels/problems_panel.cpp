#include "ui/panels/problems_panel.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace wg::ui {

ProblemsPanel::ProblemsPanel(Document& document) : m_document(document), m_reader(document.makeReader()) {
    setAccessibleName(tr("Problems"));
    m_reader.post(findProblems, [this](Problems problems) {
        m_problems = std::move(problems.groups);
        m_document.markFailedCalls(std::move(problems.calls));
        refresh();
        connect(&Theme::current(), &Theme::changed, this, &ProblemsPanel::refresh);
        if (!m_problems.empty()) {
            Q_EMIT found(static_cast<int>(m_problems.size()), m_problems.front().error.isLate);
        }
    });
}

void ProblemsPanel::refresh() {
    constexpr std::size_t kMostListed = 200;
    const Catalog& catalog = m_document.catalog();
    const auto reveal = [this](const StoredEvent& event) {
        return [this, id = event.id] { m_document.selectEvent(id, Reveal::Yes); };
    };
    begin();
    if (m_problems.empty()) {
        addParagraph(m_document.summary().totals.apiCalls == 0
                         ? tr("This session has no CUDA API calls, so it cannot show any that failed.")
                     : !hasReturnCodes(catalog) ? tr("This format does not say what CUDA calls returned.")
                                                : tr("No CUDA call is known to have failed. Run > Check finds bugs "
                                                     "that return no error, such as races."));
    }
    for (const Problem& problem : std::span(m_problems).first(std::min(m_problems.size(), kMostListed))) {
        const QString lead =
            tr("%1 from %2").arg(qs(problem.error.name), oneLine(catalog.name(problem.first.name).full));
        addCallout(problem.calls == 1 ? lead : tr("%1, and %2 more").arg(lead, countText(problem.calls - 1)),
                   qs(problem.error.meaning), oneLine(problem.explanation),
                   problem.error.isLate ? Theme::colours().error : Theme::colours().warning, reveal(problem.first));
        if (problem.place) {
            addFrame(tr("Called at:"), oneLine(problem.place->place()), reveal(problem.first));
        }
        for (const StoredEvent& kernel : problem.inFlight) {
            addFrame(tr("In flight:"), oneLine(catalog.name(kernel.name).brief), reveal(kernel));
        }
    }
    finish();
}

} // namespace wg::ui
