#include "ui/timeline/timeline_panel.h"

#include "ui/common/widgets.h"
#include "ui/timeline/search_bar.h"

#include <QBoxLayout>

namespace wg::ui {

TimelinePanel::TimelinePanel(Document& document)
    : m_corner(panelToolBar()), m_scene(document, timelineFont()), m_overview(m_scene), m_view(m_scene),
      m_actions(m_view), m_bookmarks(m_view), m_opening(m_scene) {
    connect(&m_actions, &TimelineActions::openingViewRequested, &m_opening, &OpeningView::showAgain);
    QToolBar* bar = panelToolBar();
    m_actions.fill(*bar);
    addMenuButton(*bar, m_bookmarks, "bookmark");
    (new SearchBar(m_view, *bar, m_actions.selectMenu()))->setParent(this);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    auto* bars = new QHBoxLayout;
    bars->addWidget(bar, 1);
    bars->addWidget(m_corner);
    layout->addLayout(bars);
    layout->addWidget(&m_overview);
    layout->addWidget(&m_view);
    setFocusProxy(&m_view);
}

void TimelinePanel::addTool(QAction* action) {
    m_corner->addAction(action);
}

std::vector<QMenu*> TimelinePanel::menus() {
    std::vector<QMenu*> all = m_actions.groups();
    all.push_back(&m_bookmarks);
    return all;
}

} // namespace wg::ui
