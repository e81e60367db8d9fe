#include "ui/findings/findings_panel.h"

#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/highlights.h"
#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/collectives/inquiry.h"
#include "core/base/text_file.h"
#include "core/import/input_list.h"
#include "core/output/page/analysis_page.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/findings/breakdown_bar.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScrollArea>

namespace wg::ui {

FindingsPanel::FindingsPanel(Document& document)
    : m_document(document), m_explainer(*document.explainer()), m_placeholder(new Placeholder),
      m_headline(headingLabel({}, 1)), m_rest(plainLabel({}, "faint")), m_device(new QComboBox),
      m_bar(new BreakdownBar), m_findings(new FindingList) {
    QAction* analyseRange = addAction(tr("Analyse the Selected Range"), this, [this] { followRange(true); });
    analyseRange->setIconText(tr("Analyse the Range"));
    analyseRange->setVisible(isLarge());
    addAction(icon("save"), tr("Save the Report as a Page…"), this, &FindingsPanel::askForPage);
    m_findings->fitToContent(4);
    auto* content = new QFrame;
    content->setProperty("role", "page");
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeHeading());
    layout->addWidget(m_findings);
    layout->addStretch();
    auto* page = new QScrollArea;
    page->setAccessibleName(tr("Analysis"));
    page->setFrameShape(QFrame::NoFrame);
    page->setFocusPolicy(Qt::NoFocus);
    page->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    page->setWidgetResizable(true);
    page->setWidget(content);
    addWidget(m_placeholder);
    addWidget(page);
    setFocusProxy(m_findings);

    connect(&m_explainer, &Explainer::changed, this, &FindingsPanel::refresh);
    connect(&m_explainer, &Explainer::progressed, this, &FindingsPanel::refresh);
    connect(m_findings, &FindingList::chosen, this, &FindingsPanel::lightFinding);
    // Queued, so that the list has its new height.
    connect(
        m_findings, &FindingList::opened, page,
        [this, page](int topPx) {
            const int halfPx = page->viewport()->height() / 4;
            page->ensureVisible(0, m_findings->y() + topPx + halfPx, 0, halfPx + fontMetrics().height());
        },
        Qt::QueuedConnection);
    connect(m_findings, &FindingList::selectionChanged, page, [this, page] {
        if (m_findings->textCursor().hasSelection()) {
            page->ensureVisible(0, m_findings->y() + m_findings->cursorRect().center().y(), 0, fontMetrics().height());
        }
    });
    connect(&document, &Document::followedRangeChanged, this, [this] { followRange(false); });
    connect(m_device, &QComboBox::activated, this, &FindingsPanel::showBreakdown);
    connect(m_bar, &BreakdownBar::causeChosen, this, &FindingsPanel::lightCause);
    refresh();
}

QWidget* FindingsPanel::makeHeading() {
    m_headline->setAccessibleName(tr("Headline"));
    m_headline->setWordWrap(true);
    m_headline->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_device->setAccessibleName(tr("GPU"));
    m_device->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* heading = new QWidget;
    auto* layout = new QVBoxLayout(heading);
    layout->setContentsMargins(10, 8, 10, 2);
    layout->setSpacing(6);
    m_rest->setAccessibleName(tr("Start-up and teardown"));
    m_rest->setWordWrap(true);
    layout->addWidget(m_headline);
    layout->addWidget(m_device, 0, Qt::AlignLeft);
    layout->addWidget(m_bar);
    layout->addWidget(m_rest);
    heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return heading;
}

bool FindingsPanel::isAboutKernel(const Finding& finding) const {
    return finding.name && m_document.catalog().name(*finding.name).kind == EventKind::Kernel;
}

void FindingsPanel::showLine(const Finding& finding) {
    if (isAboutKernel(finding)) {
        m_document.selectName(*finding.name);
        Q_EMIT m_document.sourceRequested({{finding.place.file, finding.place.line}});
    } else {
        Q_EMIT m_document.hostSourceRequested(finding.place, finding.process);
    }
}

std::vector<FindingList::Link> FindingsPanel::linksOf(const Finding& finding) {
    std::vector<FindingList::Link> links;
    if (finding.place.line > 0) {
        links.push_back({tr("Go to %1").arg(oneLine(finding.place.place())), [this, finding] { showLine(finding); }});
    }
    if (isAboutKernel(finding) && m_document.catalog().name(*finding.name).meaning.role == Role::Compute) {
        links.push_back({tr("Open in the Kernel panel"), [this, name = *finding.name] {
                             m_document.selectName(name);
                             Q_EMIT m_document.kernelRequested();
                         }});
    }
    if (collectives::isAboutLateRanks(finding)) {
        links.push_back({tr("Open the Ranks panel"), [this] { Q_EMIT m_document.ranksRequested(); }});
    }
    if (finding.spans.size() > 1) {
        const TimeSpan longest = std::ranges::max(finding.spans, {}, &TimeSpan::durationNs);
        links.push_back(
            {tr("Zoom to the longest occurrence"), [this, finding, longest] {
                 lightFinding(finding);
                 const std::int64_t marginNs = longest.durationNs() / 2;
                 Q_EMIT m_document.rangeRevealRequested({longest.startNs - marginNs, longest.endNs + marginNs});
             }});
    }
    return links;
}

void FindingsPanel::refresh() {
    for (QAction* action : actions()) {
        action->setEnabled(m_explainer.shown() != nullptr);
    }
    const bottlenecks::Analysis* analysis = m_explainer.shown();
    setCurrentIndex(m_explainer.state() == Explainer::State::Done ? 1 : 0);
    if (m_explainer.state() == Explainer::State::Running) {
        const int percent = m_explainer.percentDone();
        m_placeholder->explain(percent > 0 ? tr("Analysing… %1%").arg(percent) : tr("Analysing…"));
    } else if (m_explainer.state() == Explainer::State::Failed) {
        m_placeholder->explain(m_explainer.failure());
    } else {
        m_headline->setText(wrappable(oneLine(bottlenecks::headlineOf(*analysis, m_document.catalog()))));
        m_rest->setText(wrappable(oneLine(bottlenecks::describeRest(*analysis, m_document.catalog()))));
        m_rest->setVisible(!m_rest->text().isEmpty());
        m_device->clear();
        m_device->addItem(tr("Average of all GPUs"));
        for (const bottlenecks::DeviceTime& device : analysis->devices) {
            m_device->addItem(qs(bottlenecks::deviceTitle(m_document.catalog(), device.track)));
        }
        m_device->setVisible(analysis->devices.size() > 1);
        showBreakdown();
        showFindings();
        if (!std::exchange(m_hasShown, true)) {
            followRange(false);
        }
    }
}

bool FindingsPanel::isLarge() const {
    // Its graph takes seconds to build.
    constexpr std::int64_t kMostEventsFollowed = 2'000'000;
    return bottlenecks::analysedEvents(m_document.session()) > kMostEventsFollowed;
}

void FindingsPanel::followRange(bool isAsked) {
    const std::optional<TimeSpan> range = isAsked ? m_document.range() : m_document.followedRange();
    if (m_explainer.analysis() != nullptr) {
        m_explainer.chooseStretch(isAsked || !isLarge() ? range : std::nullopt);
    }
}

void FindingsPanel::showBreakdown() {
    const bottlenecks::Analysis& analysis = *m_explainer.shown();
    const auto chosen = static_cast<std::size_t>(m_device->currentIndex());
    m_bar->setBreakdown(bottlenecks::recordedPartOf(chosen == 0 ? analysis.focus.breakdown
                                                                : analysis.devices.at(chosen - 1).focusBreakdown),
                        qs(bottlenecks::nameOfRecorded(analysis.focus)));
    m_bar->setVisible(!analysis.devices.empty());
}

void FindingsPanel::showFindings() {
    const bottlenecks::Analysis& analysis = *m_explainer.shown();
    std::vector<FindingList::Entry> entries;
    entries.reserve(analysis.findings.size());
    for (const Finding& finding : analysis.findings) {
        entries.push_back(
            {finding, qs(bottlenecks::describeShare(finding.saving.ns, analysis.focus)), linksOf(finding)});
    }
    const QString note = analysis.findings.empty() ? qs(bottlenecks::describeNoFindings(analysis))
                                                   : FindingList::savingsNote() + ' ' + oneLine(analysis.inferred);
    m_findings->showFindings(std::move(entries), analysis.focus.recordedNs(), {note});
}

void FindingsPanel::lightFinding(const Finding& finding) {
    if (finding.name) {
        // For the Kernel panel and the slider. The intervals replace its highlight.
        m_document.selectName(*finding.name);
    }
    m_document.setHighlight({});
    m_explainer.setHighlights({{{}, finding.spans}});
    if (!finding.spans.empty()) {
        Q_EMIT m_document.rangeRevealRequested(finding.spans.front().united(finding.spans.back()));
    }
}

void FindingsPanel::lightCause(bottlenecks::Cause cause) {
    m_explainer.setHighlights(bottlenecks::highlightsOf(*m_explainer.shown(), cause));
}

void FindingsPanel::askForPage() {
    askWhereToWrite(*this, tr("Save the Report"), {tr("Web page (*.html)")}, qs(m_document.session().sourcePath.stem()),
                    [this](const std::filesystem::path& output) {
                        writeWithProgress(
                            *this, m_document,
                            [output, analysis = *m_explainer.shown()](SessionReader& reader, const Progress& progress) {
                                checkIsNotAmong(output, std::array{reader.session().sourcePath});
                                writeTextFile(output, true, [&](std::ostream& out) {
                                    writeAnalysisPage(out, reader, analysis, {}, progress);
                                });
                            });
                    });
}

} // namespace wg::ui
