#include "ui/operators/tree_table.h"

#include "ui/common/widgets.h"

#include <QHeaderView>

namespace wg::ui {

TreeTable::TreeTable() {
    setAccessibleName(tr("Tree"));
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(TreeModel::kSortRole);
    m_sorted.setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_sorted.setRecursiveFilteringEnabled(true);
    m_sorted.setAutoAcceptChildRows(true);
    setModel(&m_sorted);
    setUpTree(*this);
    setExpandsOnDoubleClick(false);
    // Not the current row, which merely getting the focus sets.
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const QModelIndex current = currentIndex(); current.isValid() && selectionModel()->hasSelection()) {
            Q_EMIT nodeChosen(m_sorted.mapToSource(current).internalId());
        }
    });
    connect(this, &QTreeView::activated, this,
            [this](const QModelIndex& row) { Q_EMIT nodeActivated(m_sorted.mapToSource(row).internalId()); });
}

void TreeTable::showTree(ShownTree shown) {
    m_model.show(std::move(shown));
    sortByColumn(1, Qt::DescendingOrder);
    for (int section = 1; section < m_model.columnCount({}); ++section) {
        const bool isTime = m_model.quantityOf(section) == table::Quantity::Duration;
        const int cellWidth = fontMetrics().horizontalAdvance(isTime ? "000.0 ms0" : "compute0");
        header()->resizeSection(section, std::max(cellWidth, header()->sectionSizeHint(section)));
    }
    fitNames();
    unfold();
}

void TreeTable::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    fitNames();
}

/// Where room is short, the last columns scroll out of sight, since a row is of no use without its name.
void TreeTable::fitNames() {
    constexpr int kLeastNameCharacters = 34;
    const int othersPx = header()->length() - header()->sectionSize(0);
    header()->resizeSection(
        0, std::max(viewport()->width() - othersPx, fontMetrics().averageCharWidth() * kLeastNameCharacters));
}

void TreeTable::mark(std::size_t node) {
    const QModelIndex row = m_sorted.mapFromSource(m_model.indexOf(node));
    const QSignalBlocker quiet(this);
    setCurrentIndex(row);
    scrollTo(row);
}

void TreeTable::search(const QString& text) {
    m_sorted.setFilterFixedString(text);
    unfold();
}

/// Along the first rows, which are the heaviest path unless the user sorts otherwise.
void TreeTable::unfold() {
    for (QModelIndex row = m_sorted.index(0, 0); row.isValid(); row = m_sorted.index(0, 0, row)) {
        expand(row);
    }
}

} // namespace wg::ui
