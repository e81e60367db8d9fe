#include "ui/operators/tree_model.h"

#include "ui/common/table_terms.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace wg::ui {
namespace {

QVariant sortKeyOf(const Cell& cell, table::Quantity quantity) {
    if (table::isLeftAligned(quantity)) {
        return qs(table::formatCell(quantity, cell));
    }
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return static_cast<double>(*integer);
    }
    const auto* real = std::get_if<double>(&cell);
    return real != nullptr ? *real : -1.0;
}

} // namespace

std::size_t ShownTree::counterpartOf(const ShownTree& other, std::size_t number) const {
    const auto sharedRowsOf = [&](std::size_t own) {
        std::size_t rows = 0;
        std::size_t theirs = number;
        for (; own != 0 && theirs != 0; own = node(own).parent, theirs = other.node(theirs).parent, ++rows) {
            if (node(own).level != other.node(theirs).level || node(own).text != other.node(theirs).text) {
                break;
            }
        }
        // The whole path is the same.
        return own == 0 && theirs == 0 ? rows + 1 : rows;
    };
    std::size_t best = 0;
    std::pair<std::size_t, std::int64_t> bestMerit;
    for (std::size_t own = 1; own < tree->nodes.size(); ++own) {
        if (const std::pair merit(sharedRowsOf(own), node(own).gpuNs); merit.first > 0 && merit > bestMerit) {
            best = own;
            bestMerit = merit;
        }
    }
    return best;
}

void TreeModel::show(ShownTree shown) {
    beginResetModel();
    m_shown = std::move(shown);
    // The details beside the table have the line.
    m_columns = table::titled(table::without(treeColumns(*m_shown.tree), {"line"}));
    m_rows.assign(m_shown.tree->nodes.size(), 0);
    for (const operators::TreeNode& node : m_shown.tree->nodes) {
        for (int row = 0; const std::size_t child : node.children) {
            m_rows[child] = row++;
        }
    }
    endResetModel();
}

QModelIndex TreeModel::indexOf(std::size_t node) const {
    return node == 0 ? QModelIndex() : createIndex(m_rows[node], 0, quintptr{node});
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column,
                             quintptr{m_shown.node(parent.internalId()).children[static_cast<std::size_t>(row)]})
               : QModelIndex();
}

QModelIndex TreeModel::parent(const QModelIndex& child) const {
    return indexOf(m_shown.node(child.internalId()).parent);
}

int TreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(m_shown.node(parent.internalId()).children.size());
}

QVariant TreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const table::Column<TreeRow>& column = columnAt(index.column());
    const TreeRow row = m_shown.row(index.internalId());
    switch (role) {
    case Qt::DisplayRole: return oneLine(table::formatCell(column.quantity, column.shownIn(row)));
    case kSortRole: return sortKeyOf(column.sortValueIn(row), column.quantity);
    case Qt::TextAlignmentRole: return cellAlignment(table::isLeftAligned(column.quantity));
    case Qt::ForegroundRole: return row.node().text ? QVariant() : QVariant(Theme::colours().faintText);
    case Qt::ToolTipRole:
        return index.column() == 0 && row.node().text ? asTooltip(oneLine(*row.node().text)) : QVariant();
    default: return {};
    }
}

QVariant TreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) {
        return {};
    }
    switch (role) {
    case Qt::DisplayRole: return qs(columnAt(section).title);
    case Qt::TextAlignmentRole: return cellAlignment(table::isLeftAligned(quantityOf(section)));
    default: return {};
    }
}

} // namespace wg::ui
