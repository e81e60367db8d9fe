#pragma once

#include "core/output/table/column.h"
#include "core/output/table/row_writer.h"

namespace wg::table {

/// Streams rows in any format, in bounded memory. The output is whole only after `finish`.
template <typename Row>
class Writer {
public:
    Writer(std::ostream& out, ReportFormat format, Columns<Row> columns, const Layout& layout = {})
        : m_isForPeople(isForPeople(format)), m_columns(columnsFor(format, std::move(columns))),
          m_entries(m_columns.size()) {
        std::vector<Heading> headings;
        headings.reserve(m_columns.size());
        for (const Column<Row>& column : m_columns) {
            headings.push_back({.label = m_isForPeople ? column.title : column.key,
                                .quantity = column.quantity,
                                .width = column.width,
                                .csvFormat = column.csvFormat});
        }
        m_rows = makeRowWriter(out, format, std::move(headings), layout);
    }

    void add(const Row& row) {
        for (auto entry = m_entries.begin(); const Column<Row>& column : m_columns) {
            entry->applies = column.applies(row);
            entry->isBold = column.isBold && column.isBold(row);
            if (entry->applies) {
                (m_isForPeople ? column.forPeople() : column.forData()).fill(row, entry->cell);
            } else {
                entry->cell = std::monostate();
            }
            ++entry;
        }
        m_rows->add(m_entries);
    }

    void finish() { m_rows->finish(); }

private:
    static Columns<Row> columnsFor(ReportFormat format, Columns<Row> columns) {
        if (!isForPeople(format)) {
            std::erase_if(columns, [](const Column<Row>& column) { return !column.isData(); });
            return columns;
        }
        columns = titled(std::move(columns));
        if (format == ReportFormat::Table && !columns.empty() && columns.front().quantity == Quantity::Name) {
            std::rotate(columns.begin(), columns.begin() + 1, columns.end());
        }
        return columns;
    }

    bool m_isForPeople;
    Columns<Row> m_columns;
    std::vector<Entry> m_entries;
    std::unique_ptr<RowWriter> m_rows;
};

/// A whole report that is one table.
template <typename Row, typename Rows>
void write(std::ostream& out, ReportFormat format, Columns<Row> columns, const Rows& rows, const Layout& layout = {}) {
    Writer<Row> writer(out, format, std::move(columns), layout);
    for (const Row& row : rows) {
        writer.add(row);
    }
    writer.finish();
}

/// For a row within a larger document.
template <typename Row>
Json jsonRow(const Columns<Row>& columns, const Row& row) {
    Json json = Json::object();
    for (const Column<Row>& column : columns) {
        if (column.isData() && column.applies(row)) {
            json[column.key] = cellJson(column.quantity, column.valueIn(row));
        }
    }
    return json;
}

template <typename Row, typename Rows>
Json jsonRows(const Columns<Row>& columns, const Rows& rows) {
    Json json = Json::array();
    for (const Row& row : rows) {
        json.push_back(jsonRow(columns, row));
    }
    return json;
}

/// The first `maxRows`, or all for 0.
template <typename Row>
std::span<const Row> topRows(const std::vector<Row>& rows, std::size_t maxRows) {
    return std::span(rows).first(maxRows == 0 ? rows.size() : std::min(maxRows, rows.size()));
}

} // namespace wg::table
