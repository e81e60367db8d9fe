#include "ui/kernel/baseline_sheet.h"

#include "core/analysis/compare/wording.h"
#include "ui/common/change_colours.h"
#include "ui/common/text.h"

namespace wg::ui {

BaselineSheet::BaselineSheet(Document& document) : m_document(document), m_reader(document.makeReader()) {
    setAccessibleName(tr("Against the baseline"));
    fitToContent(8);
    hide();
    connect(&document, &Document::baselineChanged, this, &BaselineSheet::load);
    connect(&document, &Document::measurementsChanged, this, &BaselineSheet::load);
    connect(&Theme::current(), &Theme::changed, this, &BaselineSheet::load);
}

void BaselineSheet::showKernel(NameId kernel) {
    m_kernel = kernel;
    load();
}

void BaselineSheet::load() {
    m_reader.cancelAll();
    Q_EMIT metricsChanged({});
    if (!m_kernel || !m_document.baseline()) {
        hide();
        return;
    }
    m_reader.post([kernel = *m_kernel, baseline = m_document.baseline()](
                      SessionReader& reader) { return compareToBaseline(reader, kernel, baseline); },
                  [this](const BaselineChanges& changes) { fill(changes); });
}

void BaselineSheet::fill(const BaselineChanges& changes) {
    const auto fromTo = [](const Change& change) {
        return QString("%1 → %2 (%3)")
            .arg(durationText(change.base), durationText(change.next), qs(formatChange(change.share())));
    };
    const Change& median = changes.medianNs;
    begin();
    if (changes.baselineKernel.empty()) {
        addCallout(tr("Not in the baseline"), {}, oneLine(changes.baselineTitle), Theme::colours().line);
    } else {
        addCallout(!median.isReal       ? tr("Same as the baseline")
                   : median.delta() > 0 ? tr("Slower than the baseline")
                                        : tr("Faster than the baseline"),
                   tr("Median %1.").arg(fromTo(median)), oneLine(changes.baselineTitle),
                   colourOfChange(median.delta(), median.isReal));
        if (changes.calls[kBase] != changes.calls[kNext]) {
            addFact(tr("Launches"), countText(changes.calls[kBase]) + " → " + countText(changes.calls[kNext]));
        }
        addFact(tr("Total"), fromTo(changes.totalNs));
        for (const LaunchChange& change : changes.launch) {
            addFact(qs(capitalised(change.what)), qs(change.values[kBase] + " → " + change.values[kNext]));
        }
    }
    finish();
    show();
    Q_EMIT metricsChanged(changes.metrics);
}

} // namespace wg::ui
