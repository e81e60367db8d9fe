#pragma once

#include "core/analysis/collectives/job.h"
#include "ui/shell/compare_actions.h"

#include <QMainWindow>

class QLabel;
class QTabWidget;
class QToolBar;

namespace wg::ui {

class ExportActions;
class RunActions;
class ToolTab;

/// The start page, a tab for each session or comparison, and the commands that apply to all of them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();

    /// For the files that are opened from now on.
    void setClocks(collectives::Clocks clocks) { m_clocks = clocks; }
    /// Goes to the file's tab if it has one.
    void open(const QString& path);
    /// For a screenshot: a large file is imported only until its first picture covers the whole run.
    void openToFirstPicture(const QString& path);
    /// As one session.
    void openTogether(const QStringList& paths);
    void compare(const CompareRequest& request);
    /// Each takes the tab, and brings it to the front.
    void addSession(SessionTab* tab);
    void addTool(ToolTab* tab);
    [[nodiscard]] QList<SessionTab*> sessions() const;
    /// Each is null while another kind of tab is in front.
    [[nodiscard]] SessionTab* currentSession() const;
    [[nodiscard]] CompareTab* currentComparison() const;
    [[nodiscard]] ToolTab* currentTool() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QList<QAction*> addFileMenu();

    void closeTab(QWidget* page);
    bool confirmStop();
    void refresh();
    void showTotals();

    void askToOpen();

    QTabWidget* m_tabs;
    QToolBar* m_history;
    /// Stand in for Back and Forward on other tabs, so that the tabs do not move.
    QList<QAction*> m_noHistory;
    QLabel* m_totals;
    QMenu* m_fileMenu;
    RunActions* m_running;
    QMenu* m_helpMenu;
    CompareActions* m_comparing = nullptr;
    QAction* m_saveAs = nullptr;
    ExportActions* m_exporting = nullptr;
    QAction* m_closeTab = nullptr;
    collectives::Clocks m_clocks = collectives::Clocks::Aligned;
};

} // namespace wg::ui
