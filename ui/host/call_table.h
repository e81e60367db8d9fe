#pragma once

#include "ui/host/call_tree_model.h"

#include <QSortFilterProxyModel>
#include <QTreeView>

namespace wg::ui {

/// The calls as rows that unfold, from the top down or from the bottom up.
class CallTable : public QTreeView {
    Q_OBJECT

public:
    CallTable();

    void showCalls(ShownCalls calls, host::TreeDirection direction);
    /// Keeps the functions that have this text in their name or place, and those above them.
    void search(const QString& text);

Q_SIGNALS:
    void frameChosen(const wg::SourceFrame& frame);

private:
    void unfold();

    CallTreeModel m_model;
    QSortFilterProxyModel m_shown;
    host::TreeDirection m_direction = host::TreeDirection::TopDown;
};

} // namespace wg::ui
