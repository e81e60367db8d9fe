#include "ui/panels/query_model.h"

#include "core/base/error.h"

namespace wg::ui {

QueryResult QueryModel::fetch(SessionReader& reader, const std::string& sql) try {
    Query query(reader, sql);
    QueryResult result{.columns = query.columns()};
    for (auto next = query.next(); next && !result.isCut; next = query.next()) {
        result.isCut = result.rows.size() == kMaxRows;
        if (!result.isCut) {
            result.rows.push_back(std::move(*next));
        }
    }
    return result;
} catch (const Error& error) {
    return {.failure = oneLine(error.what())};
}

void QueryModel::setResult(QueryResult result) {
    showTable(queryColumns(result.columns), std::move(result.rows));
}

} // namespace wg::ui
