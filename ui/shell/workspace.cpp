#include "ui/shell/workspace.h"

#include "ui/common/theme.h"
#include "ui/findings/findings_panel.h"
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
#include "ui/source/samples_panel.h"
#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QSettings>
#include <QShowEvent>
#include <QTimer>
#include <QToolBar>

namespace wg::ui {
namespace {

/// The number goes up when a panel is added, which an older layout would leave on its own.
const QString kLayoutKey = "panels-7";
const QString kHeightKey = "panelsHeight";

void bringForward(QDockWidget& panel) {
    panel.show();
    panel.raise();
    panel.widget()->setFocus();
}

/// While tabs are arranged each is in view for a moment, which must not set it reading every event.
template <typename Content>
void tellWhenInView(QDockWidget& panel, Content& content) {
    const auto latest = std::make_shared<bool>();
    QObject::connect(&panel, &QDockWidget::visibilityChanged, &content, [latest, &content](bool isInView) {
        *latest = isInView;
        QTimer::singleShot(0, &content, [latest, &content] { content.setInView(*latest); });
    });
}

} // namespace

Workspace::Workspace(Document& document) : m_panelsMenu(new QMenu(tr("&Panels"), this)) {
    setWindowFlags(Qt::Widget);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);

    auto* notices = new NoticeBar(document.catalog());
    connect(&document, &Document::failed, notices, &NoticeBar::add);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(notices);
    auto* summary = new SummaryPanel(document);
    auto* kernel = new KernelPanel(document);
    if (document.session().hasTimeline()) {
        addTimelinePanels(document, *layout, *summary, *kernel);
    } else {
        layout->addWidget(kernel, 1);
        setFocusProxy(kernel);
        addAction(m_panelsMenu->addAction(tr("Kernel"), Qt::CTRL | Qt::Key_1, kernel, qOverload<>(&QWidget::setFocus)));
        m_lowerPanels << addPanel(tr("Summary"), "summary", summary);
        QDockWidget* queryPanel = addQueryPanel(document);
        m_lowerPanels << addSourcePanel(document, *kernel) << queryPanel;
        offerActionsOf({kernel, summary, queryPanel->widget()});
    }
    m_menus.push_back(m_panelsMenu);
    m_panelsMenu->addAction(tr("Reset Layout"), this, [this] {
        if (m_widen != nullptr) {
            m_widen->setChecked(false);
        }
        resetLayout();
    });
    // Side by side, as they were added, the panels would force the window wider than a small screen.
    resetLayout();
}

void Workspace::showSpan(TimeSpan span) {
    if (m_timeline != nullptr) {
        m_timeline->showSpan(span);
    }
}

void Workspace::addTimelinePanels(Document& document, QBoxLayout& centre, SummaryPanel& summary, KernelPanel& kernel) {
    m_timeline = new TimelinePanel(document);
    centre.addWidget(m_timeline, 1);
    setFocusProxy(m_timeline);
    m_menus = m_timeline->menus();
    addAction(
        m_panelsMenu->addAction(tr("Timeline"), Qt::CTRL | Qt::Key_1, m_timeline, qOverload<>(&QWidget::setFocus)));

    auto* events = new EventsPanel(document);
    auto* console = new ConsolePanel(document);
    connect(console, &ConsolePanel::runRequested, this, &Workspace::runRequested);
    m_lowerPanels << addPanel(tr("Summary"), "summary", &summary);
    QDockWidget* eventsPanel = addPanel(tr("Events"), "events", events);
    m_lowerPanels << eventsPanel << addPanel(tr("Console"), "console", console);
    m_properties = addPanel(tr("Properties"), "properties", new PropertiesPanel(document));
    m_kernel = addPanel(tr("Kernel"), "kernel", &kernel);
    QDockWidget* queryPanel = addQueryPanel(document);
    m_lowerPanels.insert(2, queryPanel);
    m_lowerPanels.insert(2, addSourcePanel(document, kernel));
    auto* findings = new FindingsPanel(document);
    m_lowerPanels.prepend(addPanel(tr("Findings"), "findings", findings));
    addProblemsPanel(document);
    QWidget* stacks = addHostPanel(document);
    auto* tree = new TreePanel(document);
    m_lowerPanels.insert(1, addPanel(tr("Tree"), "tree", tree, Qt::Key_T));
    tellWhenInView(*m_lowerPanels[1], *tree);
    auto* memory = new MemoryPanel(document);
    m_lowerPanels.insert(3, addPanel(tr("Memory"), "memory", memory, Qt::Key_Y));
    tellWhenInView(*m_lowerPanels[3], *memory);
    addRanksPanel(document);
    offerActionsOf({findings, stacks, tree, memory, &summary, events, &kernel, queryPanel->widget()});
    m_widen = m_panelsMenu->addAction(icon("fit"), tr("Widen the Kernel Panel"), Qt::CTRL | Qt::Key_K);
    m_widen->setIconText(tr("Widen"));
    m_widen->setCheckable(true);
    addAction(m_widen);
    kernel.toolBar().addAction(m_widen);

    connect(m_widen, &QAction::toggled, this, &Workspace::widenKernelPanel);
    connect(&summary, &SummaryPanel::listingRequested, this, [events, eventsPanel](NameId name) {
        events->listName(name);
        bringForward(*eventsPanel);
    });
}

QDockWidget* Workspace::addSourcePanel(Document& document, KernelPanel& kernel) {
    auto* samples = new SamplesPanel(document);
    QDockWidget* panel = addPanel(tr("Source"), "source", samples, Qt::Key_8);
    connect(&kernel, &KernelPanel::reportChanged, samples, &SamplesPanel::showKernel);
    const auto makeRoom = [this, panel] {
        resizeDocks({panel}, {std::max(panel->height(), height() * 2 / 5)}, Qt::Vertical);
    };
    connect(&document, &Document::sourceRequested, this, [this, samples, panel, makeRoom](const FaultPlace& place) {
        if (m_widen != nullptr) {
            m_widen->setChecked(false);
        }
        bringForward(*panel);
        makeRoom();
        samples->goTo(place);
    });
    if (!document.session().hasTimeline()) {
        const auto showIfFilled = [this, panel, makeRoom](const KernelReport& report) {
            if (!report.hotCode.code.instructions.empty()) {
                m_firstPanel = panel;
                panel->raise();
                makeRoom();
            }
        };
        connect(&kernel, &KernelPanel::reportChanged, panel, showIfFilled, Qt::SingleShotConnection);
    }
    return panel;
}

QDockWidget* Workspace::addQueryPanel(Document& document) {
    auto* query = new QueryPanel(document);
    QDockWidget* panel = addPanel(tr("SQL"), "sql", query);
    connect(query, &QueryPanel::started, panel, [panel] { bringForward(*panel); });
    return panel;
}

void Workspace::offerActionsOf(const QList<QWidget*>& panels) {
    // Those with one action each share a section.
    for (bool wasSingle = false; const QWidget* panel : panels) {
        const bool isSingle = panel->actions().size() == 1;
        if (!std::exchange(wasSingle, isSingle) || !isSingle) {
            m_panelsMenu->addSeparator();
        }
        m_panelsMenu->addActions(panel->actions());
    }
    m_panelsMenu->addSeparator();
}

void Workspace::addProblemsPanel(Document& document) {
    auto* problems = new ProblemsPanel(document);
    QDockWidget* panel = addPanel(tr("Problems"), "problems", problems);
    m_lowerPanels.insert(1, panel);
    connect(problems, &ProblemsPanel::found, panel, [panel](int count, bool isAnyLate) {
        panel->setWindowTitle(tr("Problems (%1)").arg(count));
        // After a kernel has crashed, its speed is beside the point.
        if (isAnyLate) {
            panel->show();
            panel->raise();
        }
    });
}

void Workspace::addRanksPanel(Document& document) {
    auto* ranks = new RanksPanel(document);
    QDockWidget* panel = addPanel(tr("Ranks"), "ranks", ranks, Qt::Key_J);
    m_lowerPanels.insert(1, panel);
    tellWhenInView(*panel, *ranks);
    if (hasManyRanks(document.session())) {
        m_firstPanel = panel;
        document.readJob();
    }
}

QWidget* Workspace::addHostPanel(Document& document) {
    auto* stacks = new HostPanel(document);
    QDockWidget* panel = addPanel(tr("Host"), "host", stacks, Qt::Key_H);
    m_lowerPanels.insert(1, panel);
    connect(&document, &Document::hostSourceRequested, panel, [this, stacks, panel](const SourceFrame& frame) {
        m_widen->setChecked(false);
        bringForward(*panel);
        stacks->goTo(frame);
    });
    if (host::hasStacks(document.session())) {
        // The keys stay with the timeline.
        connect(&document, &Document::hostGapSelected, panel, &QWidget::raise);
    }
    tellWhenInView(*panel, *stacks);
    return stacks;
}

void Workspace::widenKernelPanel(bool isWide) {
    if (isWide) {
        m_narrowLayout = saveState();
        m_properties->hide();
        // They would be too narrow to read.
        std::ranges::for_each(m_lowerPanels, &QWidget::hide);
        bringForward(*m_kernel);
        resizeDocks({m_kernel}, {width() * 3 / 4}, Qt::Horizontal);
    } else {
        restoreState(std::exchange(m_narrowLayout, {}));
    }
}

QDockWidget* Workspace::addPanel(const QString& title, const char* key, QWidget* content,
                                 std::optional<Qt::Key> letter) {
    auto* panel = new QDockWidget(title, this);
    panel->setObjectName(key);
    // A floating panel would stay on screen while another session is in front.
    panel->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    panel->setWidget(content);
    addDockWidget(Qt::BottomDockWidgetArea, panel);
    const auto digit = static_cast<Qt::Key>(Qt::Key_0 + (m_panelsMenu->actions().size() + 1) % 10);
    addAction(
        m_panelsMenu->addAction(title, Qt::CTRL | letter.value_or(digit), this, [panel] { bringForward(*panel); }));

    // Among tabs, a title bar would only repeat the tab.
    auto* noTitle = new QWidget(panel);
    noTitle->hide();
    const auto updateTitle = [this, panel, noTitle] {
        const QList<QDockWidget*> others = tabifiedDockWidgets(panel);
        QWidget* wanted = std::ranges::all_of(others, &QWidget::isHidden) ? nullptr : noTitle;
        if (panel->titleBarWidget() != wanted) {
            panel->setTitleBarWidget(wanted);
        }
    };
    connect(panel, &QDockWidget::visibilityChanged, this, updateTitle, Qt::QueuedConnection);
    connect(panel, &QDockWidget::dockLocationChanged, this, updateTitle, Qt::QueuedConnection);
    return panel;
}

void Workspace::resetLayout() {
    for (QDockWidget* panel : std::as_const(m_lowerPanels)) {
        addDockWidget(Qt::BottomDockWidgetArea, panel);
        panel->show();
    }
    for (QDockWidget* panel : m_lowerPanels.mid(1)) {
        tabifyDockWidget(m_lowerPanels.front(), panel);
    }
    m_lowerPanels.front()->raise();
    if (m_kernel == nullptr) {
        resizeDocks({m_lowerPanels.front()}, {height() / 5}, Qt::Vertical);
        return;
    }
    for (QDockWidget* panel : {m_properties, m_kernel}) {
        addDockWidget(Qt::RightDockWidgetArea, panel);
        panel->show();
    }
    resizeDocks({m_lowerPanels.front()}, {height() / 3}, Qt::Vertical);
    divideRightSide();
    resizeDocks({m_properties}, {std::min(fontMetrics().horizontalAdvance('0') * 44, width() / 4)}, Qt::Horizontal);
}

void Workspace::divideRightSide() {
    if (dockWidgetArea(m_properties) == Qt::RightDockWidgetArea &&
        dockWidgetArea(m_kernel) == Qt::RightDockWidgetArea) {
        resizeDocks({m_properties, m_kernel}, {height() * 2 / 5, height() * 3 / 5}, Qt::Vertical);
    }
}

bool Workspace::restoreSharedLayout() {
    const QSettings settings;
    if (m_kernel == nullptr || !m_narrowLayout.isEmpty() || !restoreState(settings.value(kLayoutKey).toByteArray())) {
        return false;
    }
    // Qt would give the whole difference to Properties, which is short.
    if (settings.value(kHeightKey).toInt() != height()) {
        divideRightSide();
    }
    return true;
}

void Workspace::showEvent(QShowEvent* event) {
    // Each time, so that all timelines share one layout.
    if (!event->spontaneous() && !restoreSharedLayout() && !m_isArranged) {
        resetLayout();
    }
    if (!std::exchange(m_isArranged, true) && m_firstPanel != nullptr) {
        m_firstPanel->show();
        m_firstPanel->raise();
    }
}

void Workspace::hideEvent(QHideEvent* /*event*/) {
    if (m_kernel != nullptr) {
        QSettings().setValue(kLayoutKey, m_narrowLayout.isEmpty() ? saveState() : m_narrowLayout);
        QSettings().setValue(kHeightKey, height());
    }
}

} // namespace wg::ui
