#include "ui/kernel/kernel_panel.h"

#include "core/analysis/kernel/fault_places.h"
#include "core/analysis/kernel/gain.h"
#include "ui/common/event_colours.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <fmt/core.h>

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QScrollArea>
#include <QToolBar>

namespace wg::ui {
namespace {

FactSheet* fittedSheet(const QString& name, int marginPx) {
    auto* sheet = new FactSheet;
    sheet->setAccessibleName(name);
    sheet->fitToContent(marginPx);
    return sheet;
}

} // namespace

KernelPanel::KernelPanel(Document& document)
    : m_document(document), m_toolBar(panelToolBar()), m_chooser(new QComboBox),
      m_collect(new QAction(tr("Collect Metrics…"), this)), m_verdict(fittedSheet(tr("Verdict"), 8)),
      m_baseline(new BaselineSheet(document)), m_sections(document),
      m_durations(fittedSheet(tr("Kernel durations"), 0)), m_charts(new DurationCharts),
      m_durationSection(new Section(tr("Durations"), {m_durations, m_charts})),
      m_launch(fittedSheet(tr("Launch configuration"), 0)), m_profileReader(document.makeReader()),
      m_reportReader(document.makeReader()) {
    auto* placeholder = new Placeholder;
    placeholder->explain(tr("This session has no kernels."));
    addWidget(placeholder);

    auto* content = new QFrame;
    content->setProperty("role", "page");
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_verdict);
    layout->addWidget(m_baseline);
    layout->addWidget(new SectionColumns({{m_sections.peaks, 10},
                                          {m_sections.roofline, 17},
                                          {m_sections.occupancy, 24},
                                          {m_sections.memory, 14},
                                          {m_sections.stalls, 9},
                                          {m_sections.hotLines, 4},
                                          {m_durationSection, document.session().hasTimeline() ? 20 : 4},
                                          {new Section(tr("Launch"), {m_launch}), 10}}));
    layout->addWidget(new SectionColumns({{m_sections.metrics, 1}}));
    layout->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setAccessibleName(tr("Kernel report"));
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidgetResizable(true);
    scroller->setWidget(content);
    auto* page = new QWidget;
    auto* pageLayout = new QVBoxLayout(page);
    pageLayout->setContentsMargins({});
    pageLayout->setSpacing(0);
    pageLayout->addWidget(m_toolBar);
    pageLayout->addWidget(scroller);
    addWidget(page);
    setFocusProxy(scroller);
    addAction(m_sections.exportAction());
    fillToolBar();

    connect(&document, &Document::focusedNameChanged, this, [this] { showKernel(*m_document.focusedName()); });
    connect(m_baseline, &BaselineSheet::metricsChanged, &m_sections, &CounterSections::showChanges);
    connect(&document, &Document::selectionChanged, this, &KernelPanel::loadReport);
    connect(&document, &Document::measurementsChanged, this, &KernelPanel::loadReport);
    connect(&Theme::current(), &Theme::changed, this, &KernelPanel::showReport);
    connect(m_charts, &DurationCharts::launchChosen, this,
            [this](EventId launch) { m_document.selectEvent(launch, Reveal::Yes); });
    connect(m_collect, &QAction::triggered, this,
            [this] { m_document.askToCollect({.metrics = {"full"}, .onlyKernel = m_name}); });
    if (const std::vector<KernelEntry> kernels = listKernels(document.session()); !kernels.empty()) {
        showKernel(kernels.front().name);
    }
    m_collect->setEnabled(hasKernels());
}

void KernelPanel::fillToolBar() {
    // The timeline and the Summary lead to kernels that ran. This is for those that were only measured.
    m_chooser->setAccessibleName(tr("Measured kernels"));
    m_chooser->setPlaceholderText(m_chooser->accessibleName());
    m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_chooser->setMinimumContentsLength(40);
    for (const KernelEntry& kernel : listKernels(m_document.session())) {
        if (kernel.timed == nullptr) {
            m_chooser->addItem(oneLine(m_document.catalog().name(kernel.name).brief), static_cast<uint>(kernel.name));
        }
    }
    m_toolBar->addWidget(m_chooser);
    m_toolBar->setVisible(m_chooser->count() > (m_document.session().hasTimeline() ? 0 : 1));
    connect(m_chooser, &QComboBox::activated, this,
            [this] { m_document.selectName(static_cast<NameId>(m_chooser->currentData().toUInt())); });
}

void KernelPanel::showKernel(NameId name) {
    if (m_document.catalog().name(name).kind != EventKind::Kernel || std::exchange(m_name, name) == name) {
        return;
    }
    m_row = m_document.summary().find(name);
    m_baseline->showKernel(name);
    m_profile.reset();
    m_profileReader.cancelAll();
    m_chooser->setCurrentIndex(m_chooser->findData(static_cast<uint>(name)));
    loadReport();
    if (m_row != nullptr && m_document.session().hasTimeline()) {
        m_profileReader.post([stats = *m_row](SessionReader& reader) { return profileKernel(reader, stats); },
                             [this](KernelProfile profile) {
                                 m_profile = std::move(profile);
                                 showDurations();
                             });
    }
}

std::optional<EventId> KernelPanel::selectedLaunch() const {
    const std::optional<EventDetails>& selection = m_document.selection();
    return selection && selection->event.name == m_name ? std::optional(selection->event.id) : std::nullopt;
}

void KernelPanel::loadReport() {
    if (!m_name) {
        return;
    }
    const auto timed =
        m_row != nullptr && m_document.session().hasTimeline() ? std::optional<NameStats>(*m_row) : std::nullopt;
    m_reportReader.replace(
        [this, name = *m_name, timed, launch = selectedLaunch()](SessionReader& reader) {
            if (!m_pageFaults) {
                m_pageFaults = PageFaults(reader);
            }
            KernelReport report = reportOnKernel(reader, name, timed ? &*timed : nullptr, launch, *m_pageFaults);
            // What holds for one launch says little of the run.
            if (timed && (!launch || timed->calls == 1)) {
                m_runGains.estimate(reader, *timed, report.advice, cancelledWith(reader));
            }
            return report;
        },
        [this](KernelReport report) {
            m_report = std::move(report);
            showReport();
            Q_EMIT reportChanged(*m_report);
        });
}

void KernelPanel::showReport() {
    if (m_report) {
        setCurrentIndex(1);
        showVerdict();
        m_sections.show(*m_report);
        showDurations();
        showLaunch();
    }
}

void KernelPanel::showVerdict() {
    const Name& name = m_document.catalog().name(m_report->kernel);
    const KernelMetrics& counters = m_report->counters;
    QStringList scope;
    if (m_row != nullptr) {
        scope << tr("%1 in total, %2 of the time of all GPU work")
                     .arg(durationText(m_row->totalNs), shareText(m_row->share));
    }
    if (counters.longest) {
        scope << (m_report->areMetricsOfLaunch ? tr("counters of this launch")
                  : counters.launches > 1 ? tr("counters averaged over %1 launches").arg(countText(counters.launches))
                  : selectedLaunch()      ? tr("counters of another launch")
                                          : tr("counters of 1 launch"));
    }
    m_verdict->begin();
    m_verdict->addTitle(oneLine(name.brief), scope.join("; "), colourOf(name));
    m_verdict->addCallout(qs(m_report->verdict.headline), oneLine(m_report->verdict.reason), {},
                          Theme::colours().accent);
    for (const Advice& advice : m_report->advice) {
        showAdvice(advice);
    }
    for (const std::string& remark : counters.longest ? counters.longest->remarks : std::vector<std::string>()) {
        m_verdict->addCallout(tr("Nsight Compute says"), {}, oneLine(remark), Theme::colours().line);
    }
    m_verdict->finish();
}

void KernelPanel::showAdvice(const Advice& advice) {
    const std::string gain = describeGain(advice, m_document.session().index.wallNs);
    m_verdict->addCallout(qs(advice.title), qs(advice.evidence + (gain.empty() ? "" : " ") + gain), qs(advice.change),
                          Theme::colours().warning);
    for (const FaultPlace& place : advice.places) {
        m_verdict->addCallout(oneLine(place.title()), oneLine(describePart(place)),
                              oneLine(fmt::format("{:.200}", place.text)), Theme::colours().line,
                              [this, place] { Q_EMIT m_document.sourceRequested(place); });
    }
}

void KernelPanel::showDurations() {
    if (m_row == nullptr) {
        m_durationSection->showMissing(tr("The file has no durations for this kernel."));
        return;
    }
    const auto goTo = [this](EventId id) -> std::function<void()> {
        if (!m_document.session().hasTimeline()) {
            return {};
        }
        return [this, id] { m_document.selectEvent(id, Reveal::Yes); };
    };
    m_durationSection->showContent();
    m_durations->begin();
    m_durations->addFact(tr("Launches"), countText(m_row->calls), goTo(m_row->first));
    m_durations->addFact(m_row->calls > 1 ? tr("Median") : tr("Duration"), durationText(m_row->medianNs));
    if (m_row->calls > 1) {
        m_durations->addFact(m_profile ? tr("Mean ± SD") : tr("Mean"),
                             durationText(m_row->meanNs()) +
                                 (m_profile ? " ± " + durationText(m_profile->standardDeviationNs) : ""));
        m_durations->addFact(tr("Shortest"), durationText(m_row->minNs), goTo(m_row->shortest));
        m_durations->addFact(tr("Longest"), durationText(m_row->maxNs), goTo(m_row->longest));
    }
    m_durations->finish();
    m_charts->setVisible(m_profile && m_row->calls > 1);
    if (m_profile) {
        m_charts->plot(*m_profile, colourOf(m_document.catalog().name(m_row->name)),
                       selectedLaunch() ? std::optional(m_document.selection()->event.span) : std::nullopt);
    }
}

void KernelPanel::showLaunch() {
    const Launch& launch = m_report->launch;
    const GpuModel& gpu = m_report->gpu;
    const auto size = [](MaybeInt bytes) { return bytes ? bytesText(*bytes) : QString(); };
    const auto count = [](MaybeInt number) { return number ? countText(*number) : QString(); };
    m_launch->begin();
    m_launch->addFact(tr("Values of"), selectedLaunch()             ? tr("Selected launch")
                                       : m_report->counters.longest ? tr("Longest measured launch")
                                                                    : tr("Longest launch"));
    m_launch->addFact(tr("Grid"), Wording::dimensions(launch.gridX, launch.gridY, launch.gridZ));
    m_launch->addFact(tr("Block"), Wording::dimensions(launch.blockX, launch.blockY, launch.blockZ));
    m_launch->addFact(tr("Cluster"), Wording::dimensions(launch.clusterX, launch.clusterY, launch.clusterZ));
    m_launch->addFact(tr("Threads"), count(product(product(launch.gridX, launch.gridY, launch.gridZ),
                                                   product(launch.blockX, launch.blockY, launch.blockZ), 1)));
    m_launch->addFact(tr("Registers per thread"), count(launch.registers));
    m_launch->addFact(tr("Static shared memory"), size(launch.staticSharedBytes));
    m_launch->addFact(tr("Dynamic shared memory"), size(launch.dynamicSharedBytes));
    m_launch->addFact(tr("Local memory per thread"), size(launch.localBytesPerThread));
    m_launch->addFact(tr("GPU"), oneLine(gpu.name));
    m_launch->addFact(tr("Compute capability"),
                      gpu.computeMajor ? QString("%1.%2").arg(*gpu.computeMajor).arg(gpu.computeMinor.value_or(0))
                                       : "");
    m_launch->addFact(tr("SMs"), count(gpu.multiprocessors));
    m_launch->finish();
}

} // namespace wg::ui
