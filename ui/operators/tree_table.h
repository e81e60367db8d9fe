#pragma once

#include "ui/operators/tree_model.h"

#include <QSortFilterProxyModel>
#include <QTreeView>

namespace wg::ui {

/// A tree as rows that unfold.
class TreeTable : public QTreeView {
    Q_OBJECT

public:
    TreeTable();

    void showTree(ShownTree shown);
    /// Selects its row and scrolls there, without a signal.
    void mark(std::size_t node);
    /// Keeps the rows that have this text in their name, with those above and below them.
    void search(const QString& text);

Q_SIGNALS:
    void nodeChosen(std::size_t node);
    void nodeActivated(std::size_t node);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitNames();
    void unfold();

    TreeModel m_model;
    QSortFilterProxyModel m_sorted;
};

} // namespace wg::ui
