#pragma once

#include "ui/shell/compare_tab.h"
#include "ui/shell/session_tab.h"

namespace wg::ui {

class MainWindow;

/// The window's commands that hold one session against another.
class CompareActions : public QObject {
    Q_OBJECT

public:
    CompareActions(MainWindow& window, QMenu& menu);

    [[nodiscard]] QAction* compareAction() const { return m_compare; }
    [[nodiscard]] QAction* previousRunAction() const { return m_withPrevious; }
    /// After any tab has changed.
    void refresh();
    /// Lets the user change what that tab compares, or with none, choose for a new tab.
    void ask(CompareTab* tab);

private:
    [[nodiscard]] CompareRequest withMergedSessions(CompareRequest request) const;

    MainWindow& m_window;
    QAction* m_compare;
    QAction* m_withPrevious;
    QAction* m_useAsBaseline;
    /// It stays after its tab is closed.
    SessionPtr m_baseline;
};

} // namespace wg::ui
