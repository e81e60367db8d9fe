#include "ui/shell/panel_pane.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolBar>
#include <QToolButton>

#include <algorithm>

namespace wg::ui {
namespace {

void labelButton(QToolButton& button, const QString& iconName, const QString& text) {
    button.setIcon(icon(iconName));
    button.setToolTip(text);
    button.setAccessibleName(text);
}

} // namespace

PanelPane::PanelPane(const QString& name, Ending ending)
    : m_ending(ending), m_bar(new QFrame), m_tabs(new QTabBar), m_choices(panelToolBar()),
      m_choiceGroup(new QActionGroup(this)), m_tools(panelToolBar()), m_fill(new QToolButton), m_end(new QToolButton),
      m_contents(new QStackedWidget) {
    setAccessibleName(name);
    m_bar->setProperty("role", "paneBar");
    m_tabs->setExpanding(false);
    m_tools->setToolButtonStyle(Qt::ToolButtonIconOnly);
    // A panel that is not in front must not keep the pane from shrinking.
    m_contents->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_contents->setMinimumHeight(fontMetrics().height() * 4);
    auto* bar = new QHBoxLayout(m_bar);
    bar->setContentsMargins(0, 0, 2, 0);
    bar->setSpacing(0);
    bar->addWidget(m_tabs);
    bar->addWidget(m_choices);
    bar->addStretch();
    for (QWidget* part : std::initializer_list<QWidget*>{m_tools, m_fill, m_end}) {
        bar->addWidget(part);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_bar);
    layout->addWidget(m_contents, 1);
    m_choices->addSeparator();
    setFolded(false);
    setFillsWindow(false);

    // Also a click on the current tab, which unfolds the pane.
    connect(m_tabs, &QTabBar::tabBarClicked, this, &PanelPane::chooseTab, Qt::QueuedConnection);
    connect(m_tabs, &QTabBar::currentChanged, this, &PanelPane::chooseTab, Qt::QueuedConnection);
    connect(m_tabs, &QTabBar::tabBarDoubleClicked, this, &PanelPane::fillToggled);
    connect(m_fill, &QToolButton::clicked, this, &PanelPane::fillToggled);
    connect(m_end, &QToolButton::clicked, this, &PanelPane::endingClicked);
}

void PanelPane::add(PanelPage page) {
    if (page.group.isEmpty() || m_entries.empty() || m_entries.back().page.group != page.group) {
        const QSignalBlocker quiet(m_tabs);
        m_tabs->addTab(page.group.isEmpty() ? page.title : page.group);
        m_latest.push_back(page.panel);
    }
    QAction* choice = m_choiceGroup->addAction(page.title);
    choice->setCheckable(true);
    m_choices->addAction(choice);
    connect(choice, &QAction::triggered, this, [this, panel = page.panel] { Q_EMIT chosen(panel); });
    m_contents->addWidget(page.content);
    m_entries.push_back({std::move(page), m_tabs->count() - 1, choice});
    refresh();
}

bool PanelPane::has(PanelId panel) const {
    return std::ranges::any_of(m_entries, [panel](const Entry& entry) { return entry.page.panel == panel; });
}

PanelPane::Entry& PanelPane::entryOf(PanelId panel) {
    return *std::ranges::find_if(m_entries, [panel](const Entry& entry) { return entry.page.panel == panel; });
}

void PanelPane::setHasContent(PanelId panel, bool hasContent) {
    if (std::exchange(entryOf(panel).page.hasContent, hasContent) != hasContent) {
        refresh();
    }
}

void PanelPane::setTitle(PanelId panel, const QString& title) {
    m_tabs->setTabText(entryOf(panel).tab, title);
}

std::optional<PanelId> PanelPane::front() const {
    if (m_entries.empty()) {
        return std::nullopt;
    }
    return m_entries[static_cast<std::size_t>(m_contents->currentIndex())].page.panel;
}

void PanelPane::bringToFront(PanelId panel) {
    const Entry& entry = entryOf(panel);
    m_latest[static_cast<std::size_t>(entry.tab)] = panel;
    m_contents->setCurrentWidget(entry.page.content);
    refresh();
}

bool PanelPane::isListed(const Entry& entry) const {
    return entry.page.hasContent || entry.page.content == m_contents->currentWidget();
}

void PanelPane::chooseTab(int tab) {
    const auto isOffered = [&](const Entry& entry) { return entry.tab == tab && isListed(entry); };
    if (const auto first = std::ranges::find_if(m_entries, isOffered); first != m_entries.end()) {
        const Entry& latest = entryOf(m_latest[static_cast<std::size_t>(tab)]);
        Q_EMIT chosen((isListed(latest) ? latest : *first).page.panel);
    }
}

void PanelPane::refresh() {
    const Entry& front = m_entries[static_cast<std::size_t>(m_contents->currentIndex())];
    const auto listedIn = [this](int tab) {
        return std::ranges::count_if(m_entries, [&](const Entry& each) { return each.tab == tab && isListed(each); });
    };
    const QSignalBlocker quiet(m_tabs);
    for (int tab = 0; tab < m_tabs->count(); ++tab) {
        // Qt forgets to lay the tabs out again if it is told of no change.
        if (m_tabs->isTabVisible(tab) != (listedIn(tab) > 0)) {
            m_tabs->setTabVisible(tab, listedIn(tab) > 0);
        }
    }
    m_tabs->setCurrentIndex(front.tab);
    m_tabs->updateGeometry();
    for (const Entry& entry : m_entries) {
        entry.choice->setVisible(entry.tab == front.tab && isListed(entry));
    }
    front.choice->setChecked(true);
    m_choices->setVisible(listedIn(front.tab) > 1 ||
                          (!front.page.group.isEmpty() && front.page.group != front.page.title));
    if (m_tools->actions() != front.page.tools) {
        m_tools->clear();
        m_tools->addActions(front.page.tools);
    }
    m_tools->setVisible(!front.page.tools.isEmpty());
    setFocusProxy(front.page.content);
}

void PanelPane::setFolded(bool isFolded) {
    m_contents->setVisible(!isFolded);
    setMaximumHeight(isFolded ? m_bar->sizeHint().height() : QWIDGETSIZE_MAX);
    if (m_ending != Ending::Fold) {
        labelButton(*m_end, "close-grey", tr("Close"));
    } else {
        labelButton(*m_end, isFolded ? "up-grey" : "down-grey", isFolded ? tr("Expand") : tr("Collapse"));
    }
}

void PanelPane::setFillsWindow(bool fills) {
    labelButton(*m_fill, fills ? "restore" : "fill",
                fills ? tr("Show the Other Panels (F11)") : tr("Fill the Window (F11)"));
    m_end->setVisible(m_ending != Ending::None && !fills);
}

} // namespace wg::ui
