#pragma once

#include "core/run/debug/debugger.h"

#include <QWidget>

class QLabel;
class QMenu;
class QTreeWidget;
class QTreeWidgetItem;

namespace wg::ui {

/// Locals and watches, and why they cannot be read if they cannot.
class VariablesView : public QWidget {
    Q_OBJECT

public:
    /// Adds its actions to `menu`.
    VariablesView(debug::Debugger& debugger, QMenu& menu);

    void refresh();

private:
    void fill(QTreeWidgetItem& parent, const std::vector<debug::Variable>& variables, int watches);
    void addActions();
    void enableActions();

    debug::Debugger& m_debugger;
    QTreeWidget* m_tree;
    QLabel* m_note;
    QAction* m_watchAsArray = nullptr;
    QAction* m_removeWatch = nullptr;
    std::map<const QTreeWidgetItem*, debug::Variable> m_shown;
};

} // namespace wg::ui
