#pragma once

#include "ui/document/document.h"

#include <QMainWindow>

class QBoxLayout;

namespace wg::ui {

class KernelPanel;
class SummaryPanel;
class TimelinePanel;

/// The timeline of one document, and the panels docked around it. With no timeline, the Kernel panel takes its place.
class Workspace : public QMainWindow {
    Q_OBJECT

public:
    explicit Workspace(Document& document);

    /// For the menu bar, while this workspace is in front.
    [[nodiscard]] const std::vector<QMenu*>& menus() const { return m_menus; }
    /// On the timeline, if there is one.
    void showSpan(TimeSpan span);

Q_SIGNALS:
    void runRequested();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QDockWidget* addPanel(const QString& title, const char* key, QWidget* content, std::optional<Qt::Key> letter = {});
    void addTimelinePanels(Document& document, QBoxLayout& centre, SummaryPanel& summary, KernelPanel& kernel);
    void widenKernelPanel(bool isWide);
    QWidget* addHostPanel(Document& document);
    void addRanksPanel(Document& document);
    void addProblemsPanel(Document& document);
    QDockWidget* addSourcePanel(Document& document, KernelPanel& kernel);
    QDockWidget* addQueryPanel(Document& document);
    void offerActionsOf(const QList<QWidget*>& panels);
    void resetLayout();
    void divideRightSide();
    bool restoreSharedLayout();

    std::vector<QMenu*> m_menus;
    QMenu* m_panelsMenu;
    TimelinePanel* m_timeline = nullptr;
    QDockWidget* m_properties = nullptr;
    QDockWidget* m_kernel = nullptr;
    QList<QDockWidget*> m_lowerPanels;
    /// What this session opens on, whatever the last one had in front.
    QDockWidget* m_firstPanel = nullptr;
    bool m_isArranged = false;
    /// The layout to go back to, while the Kernel panel is widened.
    QByteArray m_narrowLayout;
    QAction* m_widen = nullptr;
};

} // namespace wg::ui
