#pragma once

#include "core/storage/query.h"

#include <QAbstractTableModel>

namespace wg::ui {

struct QueryResult {
    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;
    /// There were more rows than are kept.
    bool isCut = false;
    QString failure;
};

/// The first rows of a query's result.
class QueryModel : public QAbstractTableModel {
    Q_OBJECT

public:
    static constexpr std::size_t kMaxRows = 100'000;

    /// Runs a query; not for the GUI thread.
    static QueryResult fetch(const Database& database, const std::string& sql);

    void setResult(QueryResult result);
    /// Null if there is no such column, or the cell holds something else.
    template <typename Value>
    [[nodiscard]] const Value* find(int row, std::string_view column) const {
        const auto found = std::ranges::find(m_result.columns, column);
        return found == m_result.columns.end()
                   ? nullptr
                   : std::get_if<Value>(&cell(row, static_cast<int>(found - m_result.columns.begin())));
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] const Cell& cell(int row, int column) const {
        return m_result.rows.at(static_cast<std::size_t>(row)).at(static_cast<std::size_t>(column));
    }

    QueryResult m_result;
};

} // namespace wg::ui
