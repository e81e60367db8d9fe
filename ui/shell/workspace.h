#pragma once

#include "ui/document/document.h"
#include "ui/shell/panel_layout.h"

#include <QMenu>

namespace wg::ui {

class TimelinePanel;

/// The panels of one document, their keys, and what leads from one to another. With no timeline, the Kernel panel takes
/// its place.
class Workspace : public QWidget {
    Q_OBJECT

public:
    explicit Workspace(Document& document);

    /// For the menu bar, while this workspace is in front.
    [[nodiscard]] const std::vector<QMenu*>& menus() const { return m_menus; }
    /// Back and Forward.
    [[nodiscard]] const QList<QAction*>& historyActions() const { return m_historyActions; }
    /// On the timeline, if there is one.
    void showSpan(TimeSpan span);

Q_SIGNALS:
    void runRequested();

private:
    void add(PanelLayout::Area area, const PanelPage& page, const QList<QKeySequence>& keys);
    void addPanelsOfTimeline();
    void addPanelsOfCounters();
    void addSidePanels();
    void addCodePanels();
    void addKernelPanels(PanelLayout::Area area, const QList<QKeySequence>& keys);
    void addTables();
    void addLayoutActions();
    /// The timeline has moved, so a panel that fills the window makes way for it.
    void uncoverTimeline();

    Document& m_document;
    PanelLayout* m_layout;
    QMenu* m_panelsMenu;
    std::vector<QMenu*> m_menus;
    QList<QAction*> m_historyActions;
    QList<QWidget*> m_panels;
    TimelinePanel* m_timeline = nullptr;
    /// What the session opens with.
    PanelLayout::State m_firstLayout{.lower = PanelId::Summary};
};

} // namespace wg::ui
