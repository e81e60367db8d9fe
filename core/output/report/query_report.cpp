#include "core/output/report/query_report.h"

#include "core/output/table/writer.h"

namespace wg {

table::Columns<QueryRow> queryColumns(const std::vector<std::string>& names) {
    table::Columns<QueryRow> columns;
    columns.reserve(names.size());
    for (std::size_t number = 0; number < names.size(); ++number) {
        const auto cell = [number](const QueryRow& row) { return row.at(number); };
        columns.push_back(
            {.key = names[number], .title = names[number], .quantity = table::Quantity::Any, .value = cell});
    }
    return columns;
}

void writeQuery(std::ostream& out, SessionReader& reader, std::string_view sql, ReportFormat format) {
    Query query(reader, sql);
    // Before the header, so that a statement that fails at once prints nothing.
    std::optional<QueryRow> row = query.next();
    table::Writer<QueryRow> writer(
        out, format, queryColumns(query.columns()),
        {.jsonFields = {{"simulated", reader.session().catalog.info.simulated}, {"columns", query.columns()}}});
    for (; row && out; row = query.next()) {
        writer.add(*row);
    }
    writer.finish();
}

} // namespace wg
