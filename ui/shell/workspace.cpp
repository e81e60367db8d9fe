#include "ui/shell/workspace.h"

#include "core/analysis/collectives/digest_reader.h"
#include "ui/common/theme.h"
#include "ui/findings/findings_panel.h"
#include "ui/findings/path_panel.h"
#include "ui/host/host_panel.h"
#include "ui/kernel/kernel_panel.h"
#include "ui/operators/memory_panel.h"
#include "ui/operators/tree_panel.h"
#include "ui/panels/console_panel.h"
#include "ui/panels/events_panel.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/problems_panel.h"
#include "ui/panels/properties_panel.h"
#include "ui/panels/query_panel.h"
#include "ui/panels/summary_panel.h"
#include "ui/ranks/ranks_panel.h"
#include "ui/shell/history.h"
#include "ui/source/samples_panel.h"
#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>

#include <algorithm>

namespace wg::ui {
namespace {

using Area = PanelLayout::Area;

QKeySequence control(Qt::Key key) {
    return Qt::CTRL | key;
}

} // namespace

Workspace::Workspace(Document& document)
    : m_document(document), m_layout(new PanelLayout), m_panelsMenu(new QMenu(tr("&Panels"), this)) {
    auto* notices = new NoticeBar(document.catalog());
    connect(&document, &Document::failed, notices, &NoticeBar::add);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(notices);
    layout->addWidget(m_layout, 1);
    setFocusProxy(m_layout);
    document.session().hasTimeline() ? addPanelsOfTimeline() : addPanelsOfCounters();
    addLayoutActions();
    for (const QWidget* panel : std::as_const(m_panels)) {
        m_panelsMenu->addActions(panel->actions());
    }
    m_menus.push_back(m_panelsMenu);
    m_layout->restore(m_firstLayout);
}

void Workspace::showSpan(TimeSpan span) {
    if (m_timeline != nullptr) {
        m_timeline->showSpan(span);
    }
}

void Workspace::add(Area area, const PanelPage& page, const QList<QKeySequence>& keys) {
    m_layout->pane(area).add(page);
    m_panels << page.content;
    QAction* action = m_panelsMenu->addAction(page.title, this, [this, panel = page.panel] { m_layout->open(panel); });
    action->setShortcuts(keys);
    addAction(action);
}

void Workspace::addPanelsOfTimeline() {
    const Session& session = m_document.session();
    m_timeline = new TimelinePanel(m_document);
    m_menus = m_timeline->menus();
    add(Area::Centre, {PanelId::Timeline, tr("Timeline"), m_timeline}, {control(Qt::Key_1)});
    m_layout->pane(Area::Centre).hideBar();
    connect(&m_document, &Document::revealRequested, this, &Workspace::uncoverTimeline);
    connect(&m_document, &Document::rangeRevealRequested, this, &Workspace::uncoverTimeline);
    addSidePanels();

    auto* path = new PathPanel(m_document);
    const bool hasGpuWork = session.index.gpuSpan.has_value();
    add(Area::Lower,
        {.panel = PanelId::CriticalPath,
         .title = tr("Critical Path"),
         .content = path,
         .hasContent = session.index.events > 0,
         .tools = path->actions()},
        {control(Qt::Key_I)});
    addCodePanels();
    addKernelPanels(Area::Lower, {control(Qt::Key_6)});
    add(Area::Lower,
        {.panel = PanelId::Memory,
         .title = tr("Memory"),
         .content = new MemoryPanel(m_document),
         .hasContent = operators::hasMemoryRecords(session)},
        {control(Qt::Key_Y)});
    add(Area::Lower,
        {.panel = PanelId::Ranks,
         .title = tr("Ranks"),
         .content = new RanksPanel(m_document),
         .hasContent = collectives::hasCommunication(session)},
        {control(Qt::Key_J)});
    connect(&m_document, &Document::ranksRequested, this, [this] { m_layout->open(PanelId::Ranks); });
    addTables();

    auto* console = new ConsolePanel(m_document);
    add(Area::Lower, {.panel = PanelId::Console, .title = tr("Console"), .content = console, .hasContent = false},
        {control(Qt::Key_4)});
    connect(console, &ConsolePanel::runRequested, this, &Workspace::runRequested);
    connect(console, &ConsolePanel::found, this,
            [this] { m_layout->pane(Area::Lower).setHasContent(PanelId::Console, true); });

    if (hasManyRanks(session) || (!hasGpuWork && collectives::mayHaveSeveralRanks(session))) {
        m_firstLayout.lower = PanelId::Ranks;
        m_document.readJob();
    } else if (hasGpuWork) {
        m_firstLayout.lower = PanelId::CriticalPath;
    }
}

void Workspace::addPanelsOfCounters() {
    addKernelPanels(Area::Centre, {control(Qt::Key_1), control(Qt::Key_6)});
    addTables();
    // With one kernel, the Summary only repeats the Kernel panel.
    m_firstLayout.isLowerFolded = m_document.summary().rows(SummaryGroup::Gpu).size() < 2;
}

void Workspace::addSidePanels() {
    auto* findings = new FindingsPanel(m_document);
    add(Area::Side,
        {.panel = PanelId::Findings, .title = tr("Findings"), .content = findings, .tools = findings->actions()},
        {control(Qt::Key_9)});

    auto* problems = new ProblemsPanel(m_document);
    add(Area::Side, {.panel = PanelId::Problems, .title = tr("Problems"), .content = problems, .hasContent = false},
        {control(Qt::Key_0)});
    connect(problems, &ProblemsPanel::found, this, [this](int count, bool isAnyLate) {
        PanelPane& pane = m_layout->pane(Area::Side);
        pane.setTitle(PanelId::Problems, tr("Problems (%1)").arg(count));
        pane.setHasContent(PanelId::Problems, true);
        // After a kernel has crashed, its speed is beside the point.
        if (isAnyLate) {
            pane.bringToFront(PanelId::Problems);
        }
    });

    add(Area::Details, {PanelId::Properties, tr("Properties"), new PropertiesPanel(m_document)}, {control(Qt::Key_5)});
    const auto followSelection = [this] { m_layout->setDetailsShown(m_document.selection() || m_document.range()); };
    connect(&m_document, &Document::selectionChanged, this, followSelection);
    connect(&m_document, &Document::rangeChanged, this, followSelection);
}

void Workspace::addCodePanels() {
    const bool hasStacks = host::hasStacks(m_document.session());
    auto* stacks = new HostPanel(m_document);
    add(Area::Lower,
        {PanelId::Tree, tr("Tree"), new TreePanel(m_document), tr("Code"), m_document.session().index.events > 0},
        {control(Qt::Key_T)});
    add(Area::Lower, {PanelId::Host, tr("Host"), stacks, tr("Code"), hasStacks}, {control(Qt::Key_H)});
    connect(&m_document, &Document::hostSourceRequested, this,
            [this, stacks](const SourceFrame& frame, std::optional<ProcessId> process) {
                m_layout->open(PanelId::Host);
                stacks->showProcess(process);
                stacks->goTo(frame);
            });
    // Without stacks, the ranges and operators tell where the host was. The keys stay with the timeline.
    const Summary& summary = m_document.summary();
    if (hasStacks || !summary.rows(SummaryGroup::Ranges).empty() || !summary.rows(SummaryGroup::Operators).empty()) {
        connect(&m_document, &Document::hostGapSelected, this,
                [this, hasStacks] { m_layout->uncover(hasStacks ? PanelId::Host : PanelId::Tree); });
    }
}

void Workspace::addKernelPanels(Area area, const QList<QKeySequence>& keys) {
    auto* kernel = new KernelPanel(m_document);
    auto* samples = new SamplesPanel(m_document);
    const QString group = area == Area::Lower ? tr("Kernel") : QString();
    add(area, {PanelId::Kernel, tr("Kernel"), kernel, group, kernel->hasKernels(), {kernel->collectAction()}}, keys);
    add(Area::Lower, {PanelId::Source, tr("Source"), samples, group, false}, {control(Qt::Key_8)});
    connect(kernel, &KernelPanel::reportChanged, samples, [this, samples](const KernelReport& report) {
        samples->showKernel(report);
        m_layout->pane(Area::Lower).setHasContent(PanelId::Source, !report.hotCode.code.instructions.empty());
    });
    connect(&m_document, &Document::kernelRequested, this, [this] { m_layout->open(PanelId::Kernel); });
    connect(&m_document, &Document::sourceRequested, this, [this, samples](const FaultPlace& place) {
        m_layout->open(PanelId::Source);
        samples->goTo(place);
    });
    if (area == Area::Centre) {
        const auto showHottestLine = [this](const KernelReport& report) {
            if (!report.hotCode.code.instructions.empty()) {
                m_firstLayout = {.lower = PanelId::Source};
                m_layout->open(PanelId::Source);
            }
        };
        connect(kernel, &KernelPanel::reportChanged, this, showHottestLine, Qt::SingleShotConnection);
    }
}

void Workspace::addTables() {
    const QString group = m_timeline != nullptr ? tr("Tables") : QString();
    QList<QKeySequence> queryKeys{control(Qt::Key_7)};
    add(Area::Lower, {PanelId::Summary, tr("Summary"), new SummaryPanel(m_document), group}, {control(Qt::Key_2)});
    if (m_timeline != nullptr) {
        auto* events = new EventsPanel(m_document);
        add(Area::Lower, {PanelId::Events, tr("Events"), events, group}, {control(Qt::Key_3)});
        connect(&m_document, &Document::listingRequested, this, [this, events](NameId name) {
            events->listName(name);
            m_layout->open(PanelId::Events);
        });
    } else {
        queryKeys << control(Qt::Key_3);
    }
    auto* query = new QueryPanel(m_document);
    add(Area::Lower, {PanelId::Sql, tr("SQL"), query, group}, queryKeys);
    connect(query, &QueryPanel::started, this, [this] { m_layout->open(PanelId::Sql); });
}

void Workspace::addLayoutActions() {
    m_panelsMenu->addSeparator();
    m_historyActions =
        (new History(m_document, *m_layout, m_timeline != nullptr ? &m_timeline->scene() : nullptr))->actions();
    m_panelsMenu->addActions(m_historyActions);
    addActions(m_historyActions);
    m_panelsMenu->addSeparator();
    QAction* fill = m_panelsMenu->addAction(icon("fill"), tr("Fill the Window with This Panel"), Qt::Key_F11, m_layout,
                                            &PanelLayout::toggleFilling);
    addAction(fill);
    if (m_timeline != nullptr) {
        auto* button = new QAction(fill->icon(), fill->text(), this);
        button->setToolTip(tr("Fill the window with the timeline, or show the other panels again (F11)"));
        m_timeline->addTool(button);
        connect(button, &QAction::triggered, this,
                [this] { m_layout->fill(m_layout->filling() ? std::nullopt : std::optional(Area::Centre)); });
    }
    addAction(m_panelsMenu->addAction(tr("Fill the Window with the Kernel Panel"), control(Qt::Key_K), this, [this] {
        if (m_layout->filling() == PanelId::Kernel) {
            m_layout->fill(std::nullopt);
        } else {
            m_layout->open(PanelId::Kernel);
            m_layout->fill(m_layout->areaOf(PanelId::Kernel));
        }
    }));
    m_panelsMenu->addAction(tr("Reset Layout"), this, [this] { m_layout->reset(m_firstLayout); });
    m_panelsMenu->addSeparator();
}

void Workspace::uncoverTimeline() {
    // These move the timeline with every row that the user passes.
    constexpr std::array kBrowsed{PanelId::Events, PanelId::Sql, PanelId::Console, PanelId::Memory, PanelId::Ranks};
    if (const std::optional<PanelId> filling = m_layout->filling();
        filling && std::ranges::count(kBrowsed, *filling) == 0) {
        m_layout->uncover(PanelId::Timeline);
    }
}

} // namespace wg::ui
