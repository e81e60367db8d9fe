#pragma once

#include "ui/shell/compare_actions.h"

class QLabel;
class QTabWidget;

namespace wg::ui {

/// The start page, a tab for each session or comparison, and the commands that apply to all of them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();

    /// Goes to the file's tab if it has one.
    void open(const QString& path);
    /// As one session.
    void openTogether(const QStringList& paths);
    void compare(const CompareRequest& request);
    [[nodiscard]] QList<SessionTab*> sessions() const;
    /// Each is null while another kind of tab is in front.
    [[nodiscard]] SessionTab* currentSession() const;
    [[nodiscard]] CompareTab* currentComparison() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QList<QAction*> addFileMenu();
    void addHelpMenu();
    void addTab(SessionTab* tab);
    void closeTab(QWidget* page);
    bool confirmStop();
    void refresh();
    void refreshRangeExport();

    void askToOpen();
    void askToRecord(const std::optional<RunSettings>& preset, const std::filesystem::path& previousRun = {});
    void runAgain();

    QTabWidget* m_tabs;
    QLabel* m_totals;
    QMenu* m_fileMenu;
    QMenu* m_helpMenu;
    CompareActions* m_comparing = nullptr;
    QAction* m_saveAs = nullptr;
    QAction* m_export = nullptr;
    QAction* m_exportRange = nullptr;
    QAction* m_runAgain = nullptr;
    QAction* m_stop = nullptr;
    QAction* m_pause = nullptr;
    QAction* m_closeTab = nullptr;
};

} // namespace wg::ui
