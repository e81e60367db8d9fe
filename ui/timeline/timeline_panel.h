#pragma once

#include "ui/timeline/bookmark_menu.h"
#include "ui/timeline/opening_view.h"
#include "ui/timeline/overview_strip.h"
#include "ui/timeline/timeline_actions.h"

namespace wg::ui {

/// The timeline with its tool bar and overview.
class TimelinePanel : public QWidget {
    Q_OBJECT

public:
    explicit TimelinePanel(Document& document);

    std::vector<QMenu*> menus();
    TimelineScene& scene() { return m_scene; }
    /// At the right end of the tool bar.
    void addTool(QAction* action);
    void showSpan(TimeSpan span) { m_scene.show(span); }

private:
    QToolBar* m_corner;
    TimelineScene m_scene;
    OverviewStrip m_overview;
    TimelineView m_view;
    TimelineActions m_actions;
    BookmarkMenu m_bookmarks;
    OpeningView m_opening;
};

} // namespace wg::ui
