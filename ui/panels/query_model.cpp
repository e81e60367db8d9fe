#include "ui/panels/query_model.h"

#include "core/base/error.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"

namespace wg::ui {
namespace {

QVariant alignmentOf(const Cell& cell) {
    return cellAlignment(std::holds_alternative<std::string>(cell));
}

} // namespace

QueryResult QueryModel::fetch(const Database& database, const std::string& sql) try {
    Query query(database, sql);
    QueryResult result{query.columns()};
    for (auto row = query.next(); row && !result.isCut; row = query.next()) {
        result.isCut = result.rows.size() == kMaxRows;
        if (!result.isCut) {
            result.rows.push_back(std::move(*row));
        }
    }
    return result;
} catch (const Error& error) {
    return {.failure = oneLine(error.what())};
}

void QueryModel::setResult(QueryResult result) {
    beginResetModel();
    m_result = std::move(result);
    endResetModel();
}

int QueryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_result.rows.size());
}

int QueryModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_result.columns.size());
}

QVariant QueryModel::data(const QModelIndex& index, int role) const {
    const Cell& shown = cell(index.row(), index.column());
    switch (role) {
    case Qt::DisplayRole: return oneLine(textOf(shown));
    case Qt::TextAlignmentRole: return alignmentOf(shown);
    case Qt::ToolTipRole:
        return std::holds_alternative<std::string>(shown) ? asTooltip(oneLine(textOf(shown))) : QVariant();
    default: return {};
    }
}

QVariant QueryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole && rowCount() > 0) {
        return alignmentOf(cell(0, section));
    }
    return role == Qt::DisplayRole ? oneLine(m_result.columns.at(static_cast<std::size_t>(section))) : QVariant();
}

} // namespace wg::ui
