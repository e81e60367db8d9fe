#include "ui/findings/findings_panel.h"

#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/highlights.h"
#include "core/analysis/bottlenecks/wording.h"
#include "core/base/text_file.h"
#include "core/import/input_list.h"
#include "core/output/report/analysis_report.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/findings/breakdown_bar.h"
#include "ui/findings/iteration_chart.h"
#include "ui/findings/path_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QTabWidget>
#include <QToolBar>

namespace wg::ui {

FindingsPanel::FindingsPanel(Document& document)
    : m_document(document), m_explainer(*document.explainer()), m_placeholder(new Placeholder),
      m_headline(headingLabel({}, 1)), m_rest(plainLabel()), m_device(new QComboBox), m_bar(new BreakdownBar),
      m_findings(new FactSheet), m_path(new PathView(document)), m_iterations(new IterationChart) {
    m_findings->setAccessibleName(tr("Findings"));
    auto* left = new QWidget;
    auto* leftLayout = new QVBoxLayout(left);
    leftLayout->setContentsMargins({});
    leftLayout->setSpacing(0);
    leftLayout->addWidget(makeHeading());
    leftLayout->addWidget(m_findings, 1);

    QToolBar* bar = panelToolBar();
    bar->setStyleSheet("QToolBar { background: transparent; padding: 0; }");
    m_highlightPath = addAction(tr("Highlight the Critical Path"));
    m_highlightPath->setIconText(tr("Highlight the Path"));
    m_highlightPath->setCheckable(true);
    QAction* analyseRange = addAction(tr("Analyse the Selected Range"), this, [this] { followRange(true); });
    analyseRange->setIconText(tr("Analyse the Range"));
    analyseRange->setVisible(isLarge());
    addAction(icon("save"), tr("Save the Report as a Page…"), this, &FindingsPanel::askForPage);
    bar->addActions(actions());
    auto* right = new QTabWidget;
    right->addTab(m_path, tr("Critical path"));
    right->addTab(m_iterations, tr("Iterations"));
    right->setCornerWidget(bar);
    auto* page = new QSplitter;
    page->setProperty("role", "page");
    page->setHandleWidth(1);
    page->addWidget(left);
    page->addWidget(right);
    page->setSizes({6500, 3500});
    addWidget(m_placeholder);
    addWidget(page);
    setFocusProxy(m_findings);

    connect(&m_explainer, &Explainer::changed, this, &FindingsPanel::refresh);
    connect(&m_explainer, &Explainer::progressed, this, &FindingsPanel::refresh);
    connect(&Theme::current(), &Theme::changed, this, &FindingsPanel::refresh);
    connect(&m_explainer, &Explainer::highlightsChanged, this, [this] { m_highlightPath->setChecked(false); });
    connect(m_highlightPath, &QAction::triggered, this, [this](bool isOn) {
        m_document.setHighlight({});
        m_explainer.setHighlights(isOn ? m_explainer.shown()->criticalPath.highlights
                                       : std::vector<bottlenecks::Highlight>());
        m_highlightPath->setChecked(isOn);
    });
    connect(&document, &Document::followedRangeChanged, this, [this] { followRange(false); });
    connect(m_device, &QComboBox::activated, this, &FindingsPanel::showBreakdown);
    connect(m_bar, &BreakdownBar::causeChosen, this, &FindingsPanel::lightCause);
    connect(m_iterations, &IterationChart::iterationChosen, &document, &Document::revealRange);
    refresh();
}

QWidget* FindingsPanel::makeHeading() {
    m_headline->setAccessibleName(tr("Headline"));
    m_headline->setWordWrap(true);
    m_headline->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_device->setAccessibleName(tr("GPU"));
    m_device->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* line = new QHBoxLayout;
    line->addWidget(m_headline, 1);
    line->addWidget(m_device);
    auto* heading = new QWidget;
    auto* layout = new QVBoxLayout(heading);
    layout->setContentsMargins(10, 6, 10, 0);
    layout->setSpacing(4);
    m_rest->setAccessibleName(tr("Start-up and teardown"));
    m_rest->setWordWrap(true);
    layout->addLayout(line);
    layout->addWidget(m_rest);
    layout->addWidget(m_bar);
    return heading;
}

void FindingsPanel::showLine(const Finding& finding) {
    if (finding.rule != "top_kernel") {
        Q_EMIT m_document.hostSourceRequested(finding.place);
    } else if (finding.name) {
        m_document.selectName(*finding.name);
        Q_EMIT m_document.sourceRequested({{finding.place.file, finding.place.line}});
    }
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
        m_headline->setText(oneLine(bottlenecks::headlineOf(*analysis, m_document.catalog())));
        m_rest->setText(oneLine(bottlenecks::describeRest(*analysis, m_document.catalog())));
        m_rest->setVisible(!m_rest->text().isEmpty());
        m_device->clear();
        m_device->addItem(tr("Mean of the GPUs"));
        for (const bottlenecks::DeviceTime& device : analysis->devices) {
            m_device->addItem(qs(bottlenecks::deviceTitle(m_document.catalog(), device.track)));
        }
        m_device->setVisible(analysis->devices.size() > 1);
        showBreakdown();
        showFindings();
        m_path->fill(*analysis);
        if (!std::exchange(m_hasShown, true)) {
            followRange(false);
        }
        m_iterations->plot(m_explainer.analysis()->iterations);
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
                                                                : analysis.devices.at(chosen - 1).focusBreakdown));
    m_bar->setVisible(!analysis.devices.empty());
}

void FindingsPanel::showFindings() {
    const bottlenecks::Analysis& analysis = *m_explainer.shown();
    m_findings->begin();
    for (const Finding& finding : analysis.findings) {
        m_findings->addCallout(oneLine(finding.title),
                               oneLine(finding.evidence + ' ' + savingText(finding, analysis.focus.recordedNs()) + '.'),
                               oneLine(finding.change), Theme::colours().warning,
                               [this, &finding] { lightFinding(finding); });
        if (finding.place.line > 0) {
            m_findings->addFrame(tr("Show the line"), oneLine(finding.place.place()),
                                 [this, finding] { showLine(finding); });
        }
    }
    m_findings->addParagraph(analysis.findings.empty()
                                 ? qs(bottlenecks::describeNoFindings(analysis))
                                 : tr("Each saving is for that fix alone.") + ' ' + oneLine(analysis.inferred));
    m_findings->finish();
}

void FindingsPanel::lightFinding(const Finding& finding) {
    if (finding.name) {
        // For the Kernel panel and the slider. The light does the dimming.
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
    askWhereToWrite(
        *this, tr("Save the Report"), {tr("Web page (*.html)")}, qs(m_document.session().sourcePath.stem()),
        [this](const std::filesystem::path& output) {
            writeWithProgress(
                *this, m_document, [output, analysis = *m_explainer.shown()](SessionReader& reader, const Progress&) {
                    checkIsNotAmong(output, std::array{reader.session().sourcePath});
                    writeTextFile(output, true,
                                  [&](std::ostream& out) { writeAnalysisPage(out, reader.session(), analysis, {}); });
                });
        });
}

} // namespace wg::ui
