#pragma once

#include "core/output/report/query_report.h"
#include "ui/common/column_model.h"

namespace wg::ui {

struct QueryResult {
    std::vector<std::string> columns;
    std::vector<QueryRow> rows;
    /// There were more rows than are kept.
    bool isCut = false;
    QString failure;
};

/// The first rows of a query's result.
class QueryModel : public ColumnModel<QueryRow> {
    Q_OBJECT

public:
    static constexpr std::size_t kMaxRows = 100'000;

    /// Runs a query; not for the GUI thread.
    static QueryResult fetch(SessionReader& reader, const std::string& sql);

    void setResult(QueryResult result);
    /// Null if there is no such column, or the cell holds something else.
    template <typename Value>
    [[nodiscard]] const Value* find(int position, std::string_view column) const {
        const std::optional<int> section = sectionOf(column);
        return section ? std::get_if<Value>(&row(position).at(static_cast<std::size_t>(*section))) : nullptr;
    }
};

} // namespace wg::ui
