#include "ui/host/call_tree_model.h"

#include "core/analysis/host/wording.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace wg::ui {

void CallTreeModel::show(ShownCalls calls) {
    beginResetModel();
    m_calls = std::move(calls);
    m_rows.assign(m_calls.tree.size(), 0);
    for (const host::CallNode& node : m_calls.tree) {
        for (int row = 0; const std::uint32_t child : node.children) {
            m_rows[child] = row++;
        }
    }
    endResetModel();
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column,
                             quintptr{m_calls.tree[parent.internalId()].children[static_cast<std::size_t>(row)]})
               : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& child) const {
    const std::uint32_t node = m_calls.tree[child.internalId()].parent;
    return node == 0 ? QModelIndex() : createIndex(m_rows[node], 0, quintptr{node});
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(m_calls.tree[parent.internalId()].children.size());
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const host::CallNode& node = m_calls.tree[index.internalId()];
    const host::Frame& frame = m_calls.frameOf(static_cast<std::uint32_t>(index.internalId()));
    const bool isText = index.column() < Share;
    const auto text = [&] {
        return oneLine(index.column() == Function ? host::nameOf(frame.source) : frame.source.place());
    };
    const std::int64_t ns =
        std::array<std::int64_t, ColumnCount>{
            0, 0, node.total.ns, node.total.ns, node.selfNs, node.total.idleNs, node.total.waitingNs}
            .at(static_cast<std::size_t>(index.column()));
    switch (role) {
    case Qt::DisplayRole:
        if (index.column() == Share) {
            return shareText(shareOf(ns, m_calls.tree.front().total.ns));
        }
        return isText ? text() : ns > 0 ? durationText(ns) : QString();
    case kSortRole: return isText ? QVariant(text()) : QVariant(qint64{ns});
    case Qt::TextAlignmentRole: return cellAlignment(isText);
    case Qt::ForegroundRole: return isText && !frame.isUsers ? QVariant(Theme::colours().faintText) : QVariant();
    case Qt::ToolTipRole:
        return asTooltip(oneLine(frame.source.label()) + '\n' +
                         oneLine(frame.source.file.empty() ? frame.source.module : frame.source.file));
    default: return {};
    }
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) {
        return {};
    }
    switch (role) {
    case Qt::DisplayRole:
        return QStringList{tr("Function"), tr("Hottest line"), tr("Of the total"), tr("Total"),
                           tr("Self"),     tr("GPU idle"),     tr("Waiting")}
            .at(section);
    case Qt::TextAlignmentRole: return cellAlignment(section < Share);
    default: return {};
    }
}

} // namespace wg::ui
