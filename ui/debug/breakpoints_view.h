#pragma once

#include "core/run/debug/debugger.h"

#include <QObject>

class QAction;
class QMenu;
class QTableWidget;
class QWidget;

namespace wg::ui {

class SourcePane;

/// The breakpoints: their table, their marks in the source, and the actions that change them.
class BreakpointsView : public QObject {
    Q_OBJECT

public:
    /// Adds its actions to `menu`.
    BreakpointsView(debug::Debugger& debugger, SourcePane& source, QMenu& menu);

    [[nodiscard]] QTableWidget* table() const { return m_table; }
    void refresh();

private:
    [[nodiscard]] debug::Spot spotAtCursor() const;
    /// Null if there is none.
    [[nodiscard]] const debug::Breakpoint* at(const debug::Spot& spot) const;
    void toggle();
    void ask(const debug::Spot& spot);
    void replace(const debug::Spot& old, const debug::Spot& spot, const std::string& condition);
    void markSource();

    debug::Debugger& m_debugger;
    SourcePane& m_source;
    QTableWidget* m_table;
    QAction* m_forThisThread = nullptr;
};

} // namespace wg::ui
