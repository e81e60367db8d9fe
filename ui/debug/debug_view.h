#pragma once

#include "core/run/debug/debugger.h"

#include <QWidget>

class QMenu;
class QTableWidget;

namespace wg::ui {

class BreakpointsView;
class ConsoleView;
class FocusBar;
class SourcePane;
class VariablesView;

/// The panes of a debugging session.
class DebugView : public QWidget {
    Q_OBJECT

public:
    /// Adds the breakpoint actions to `menu`.
    DebugView(debug::Debugger& debugger, QMenu& menu);

    void take(const debug::DebugNews& news);
    void refresh();

Q_SIGNALS:
    /// The debugger's state has changed, though it has said nothing.
    void acted();

private:
    QWidget* makeConsole();
    void showStack();

    debug::Debugger& m_debugger;
    SourcePane* m_source;
    FocusBar* m_focus;
    QTableWidget* m_stack;
    VariablesView* m_variables;
    BreakpointsView* m_breakpoints;
    ConsoleView* m_output;
    ConsoleView* m_console;
    std::int64_t m_shownSelection = 0;
    bool m_hasFiles = false;
};

} // namespace wg::ui
