#include "ui/panels/kernel_panel.h"

#include "ui/common/event_colours.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QScrollArea>

namespace wg::ui {

KernelPanel::KernelPanel(Document& document)
    : m_document(document), m_durations(new FactSheet), m_charts(new DurationCharts), m_launch(new FactSheet),
      m_reader(document.makeReader()) {
    auto* placeholder = new Placeholder;
    placeholder->explain(tr("This session has no kernels."));
    addWidget(placeholder);

    auto* content = new QFrame;
    content->setProperty("role", "page");
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_durations);
    layout->addWidget(m_charts);
    layout->addWidget(m_launch);
    layout->addStretch();
    m_durations->fitToContent();
    m_durations->setAccessibleName(tr("Kernel durations"));
    m_launch->fitToContent();
    m_launch->setAccessibleName(tr("Launch configuration"));
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidgetResizable(true);
    scroller->setWidget(content);
    addWidget(scroller);

    connect(&document, &Document::focusedNameChanged, this, [this] { showKernel(*m_document.focusedName()); });
    connect(&document, &Document::selectionChanged, this, &KernelPanel::refresh);
    connect(&Theme::current(), &Theme::changed, this, &KernelPanel::refresh);
    connect(m_charts, &DurationCharts::launchChosen, this,
            [this](EventId launch) { m_document.selectEvent(launch, Reveal::Yes); });
    for (const SummaryRow& row : document.summary().rows(SummaryGroup::Gpu)) {
        if (m_kernel == nullptr) {
            showKernel(row.name);
        }
    }
}

void KernelPanel::showKernel(NameId name) {
    const SummaryRow* kernel =
        m_document.catalog().name(name).kind == EventKind::Kernel ? m_document.summary().find(name) : nullptr;
    if (kernel == nullptr || kernel == m_kernel) {
        return;
    }
    m_kernel = kernel;
    m_profile.reset();
    setCurrentIndex(1);
    refresh();
    m_reader.replace([stats = *kernel](SessionReader& reader) { return profileKernel(reader, stats); },
                     [this](KernelProfile profile) {
                         m_profile = std::move(profile);
                         refresh();
                     });
}

void KernelPanel::refresh() {
    if (m_kernel == nullptr) {
        return;
    }
    describeDurations();
    m_charts->setVisible(m_profile && m_kernel->calls > 1);
    m_launch->setVisible(m_profile.has_value());
    if (m_profile) {
        const std::optional<EventDetails>& selection = m_document.selection();
        const bool isSelected = selection && selection->event.name == m_kernel->name;
        m_charts->plot(*m_profile, colourOf(m_document.catalog().name(m_kernel->name)),
                       isSelected ? std::optional(selection->event.span) : std::nullopt);
        describeLaunch(isSelected ? selection->launch : m_profile->firstLaunch, isSelected);
    }
}

void KernelPanel::describeDurations() {
    const Name& name = m_document.catalog().name(m_kernel->name);
    const auto goTo = [this](EventId id) { return [this, id] { m_document.selectEvent(id, Reveal::Yes); }; };
    m_durations->begin();
    m_durations->addTitle(
        oneLine(name.brief),
        tr("%1 in all, %2 of GPU time").arg(durationText(m_kernel->totalNs), shareText(m_kernel->share)),
        colourOf(name));
    m_durations->addFact(tr("Launches"), countText(m_kernel->calls), goTo(m_kernel->first));
    if (m_kernel->calls > 1) {
        m_durations->addFact(tr("Median"), durationText(m_kernel->medianNs));
        m_durations->addFact(tr("Mean ± SD"), durationText(m_kernel->meanNs()) + " ± " +
                                                  (m_profile ? durationText(m_profile->standardDeviationNs) : "…"));
        m_durations->addFact(tr("Shortest"), durationText(m_kernel->minNs), goTo(m_kernel->shortest));
        m_durations->addFact(tr("Longest"), durationText(m_kernel->maxNs), goTo(m_kernel->longest));
    }
    m_durations->finish();
}

void KernelPanel::describeLaunch(const Launch& launch, bool isSelected) {
    const auto size = [](MaybeInt bytes) { return bytes ? bytesText(*bytes) : QString(); };
    const auto count = [](MaybeInt number) { return number ? countText(*number) : QString(); };
    m_launch->begin();
    m_launch->addSection(isSelected ? tr("Selected launch") : tr("First launch"));
    m_launch->addFact(tr("Grid"), Wording::dimensions(launch.gridX, launch.gridY, launch.gridZ));
    m_launch->addFact(tr("Block"), Wording::dimensions(launch.blockX, launch.blockY, launch.blockZ));
    m_launch->addFact(tr("Cluster"), Wording::dimensions(launch.clusterX, launch.clusterY, launch.clusterZ));
    m_launch->addFact(tr("Threads"), count(product(product(launch.gridX, launch.gridY, launch.gridZ),
                                                   product(launch.blockX, launch.blockY, launch.blockZ), 1)));
    m_launch->addFact(tr("Registers a thread"), count(launch.registers));
    m_launch->addFact(tr("Static shared"), size(launch.staticSharedBytes));
    m_launch->addFact(tr("Dynamic shared"), size(launch.dynamicSharedBytes));
    m_launch->addFact(tr("Local a thread"), size(launch.localBytesPerThread));
    m_launch->finish();
}

} // namespace wg::ui
