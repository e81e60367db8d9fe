#include "ui/shell/workspace.h"

#include "ui/panels/events_panel.h"
#include "ui/panels/kernel_panel.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/properties_panel.h"
#include "ui/panels/query_panel.h"
#include "ui/panels/summary_panel.h"
#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QSettings>
#include <QShowEvent>

namespace wg::ui {
namespace {

const QString kLayoutKey = "panels";

void bringForward(QDockWidget& panel) {
    panel.show();
    panel.raise();
    panel.widget()->setFocus();
}

} // namespace

Workspace::Workspace(Document& document, QWidget* console) : m_panelsMenu(new QMenu(tr("&Panels"), this)) {
    setWindowFlags(Qt::Widget);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);

    auto* notices = new NoticeBar(document.catalog());
    auto* timeline = new TimelinePanel(document);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(notices);
    layout->addWidget(timeline, 1);
    setFocusProxy(timeline);
    m_menus = timeline->menus();
    m_menus.push_back(m_panelsMenu);
    addAction(m_panelsMenu->addAction(tr("Timeline"), Qt::CTRL | Qt::Key_1, timeline, qOverload<>(&QWidget::setFocus)));

    auto* summary = new SummaryPanel(document);
    auto* events = new EventsPanel(document);
    m_lowerPanels << addPanel(tr("Summary"), "summary", summary);
    QDockWidget* eventsPanel = addPanel(tr("Events"), "events", events);
    m_lowerPanels << eventsPanel << addPanel(tr("Console"), "console", console);
    m_properties = addPanel(tr("Properties"), "properties", new PropertiesPanel(document));
    m_kernel = addPanel(tr("Kernel"), "kernel", new KernelPanel(document));
    m_lowerPanels.insert(2, addPanel(tr("SQL"), "sql", new QueryPanel(document)));
    m_panelsMenu->addSeparator();
    m_panelsMenu->addAction(tr("Reset Layout"), this, &Workspace::resetLayout);

    connect(&document, &Document::failed, notices, &NoticeBar::add);
    connect(summary, &SummaryPanel::listingRequested, this, [events, eventsPanel](NameId name) {
        events->listName(name);
        bringForward(*eventsPanel);
    });
}

QDockWidget* Workspace::addPanel(const QString& title, const char* key, QWidget* content) {
    auto* panel = new QDockWidget(title, this);
    panel->setObjectName(key);
    // A floating panel would stay on screen while another session is in front.
    panel->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
    panel->setWidget(content);
    addDockWidget(Qt::BottomDockWidgetArea, panel);
    const auto digit = static_cast<Qt::Key>(Qt::Key_1 + m_panelsMenu->actions().size());
    addAction(m_panelsMenu->addAction(title, Qt::CTRL | digit, this, [panel] { bringForward(*panel); }));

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
    for (QDockWidget* panel : {m_properties, m_kernel}) {
        addDockWidget(Qt::RightDockWidgetArea, panel);
        panel->show();
    }
    resizeDocks({m_lowerPanels.front()}, {height() * 3 / 10}, Qt::Vertical);
    resizeDocks({m_properties, m_kernel}, {height() * 2 / 5, height() * 3 / 5}, Qt::Vertical);
    resizeDocks({m_properties}, {std::min(fontMetrics().horizontalAdvance('0') * 44, width() / 4)}, Qt::Horizontal);
}

void Workspace::showEvent(QShowEvent* event) {
    // Each time, so that all sessions share one layout.
    if (!event->spontaneous() && !restoreState(QSettings().value(kLayoutKey).toByteArray()) && !m_isArranged) {
        resetLayout();
    }
    m_isArranged = true;
}

void Workspace::hideEvent(QHideEvent* /*event*/) {
    QSettings().setValue(kLayoutKey, saveState());
}

} // namespace wg::ui
