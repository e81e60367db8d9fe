#include "core/output/report/query_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/report/csv_writer.h"
#include "core/storage/query.h"

#include <fmt/format.h>

namespace wg {
namespace {

void writeCsv(std::ostream& out, Query& query) {
    CsvWriter csv(out);
    for (const std::string& column : query.columns()) {
        csv.text(column);
    }
    csv.endRow();
    for (auto row = query.next(); row && out; row = query.next()) {
        for (const Cell& cell : *row) {
            std::holds_alternative<std::string>(cell) ? csv.text(textOf(cell)) : csv.digits(textOf(cell));
        }
        csv.endRow();
    }
}

Json jsonOf(const Cell& cell) {
    return std::visit(
        []<typename Value>(const Value& value) {
            if constexpr (std::is_same_v<Value, std::monostate>) {
                return Json();
            } else {
                return Json(value);
            }
        },
        cell);
}

void writeJson(std::ostream& out, Query& query, bool isSimulated) {
    auto row = query.next();
    out << fmt::format(R"({{"simulated": {}, "columns": {}, "rows": [)", isSimulated, dump(query.columns(), -1));
    for (const char* separator = "\n"; row && out; row = query.next(), separator = ",\n") {
        Json json = Json::object();
        for (std::size_t column = 0; column < row->size(); ++column) {
            json[query.columns()[column]] = jsonOf((*row)[column]);
        }
        out << separator << dump(json, -1);
    }
    out << "\n]}\n";
}

void writeTable(std::ostream& out, Query& query) {
    constexpr std::size_t kMeasuredRows = 1000;
    constexpr std::size_t kWidestPadding = 60;
    std::vector<std::vector<Cell>> first(1, {query.columns().begin(), query.columns().end()});
    std::vector<std::size_t> widths(query.columns().size());
    std::vector<bool> isText(widths.size());
    for (auto row = query.next(); row; row = first.size() < kMeasuredRows ? query.next() : std::nullopt) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            isText[column] = isText[column] || std::holds_alternative<std::string>((*row)[column]);
        }
        first.push_back(std::move(*row));
    }
    for (const std::vector<Cell>& row : first) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = std::clamp(printable(textOf(row[column])).size(), widths[column], kWidestPadding);
        }
    }
    const auto writeRow = [&](const std::vector<Cell>& row) {
        std::string line;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            line += fmt::format(fmt::runtime(isText[column] ? "{:<{}}  " : "{:>{}}  "), printable(textOf(row[column])),
                                widths[column]);
        }
        out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    };
    std::ranges::for_each(first, writeRow);
    for (auto row = query.next(); row && out; row = query.next()) {
        writeRow(*row);
    }
}

} // namespace

void writeQuery(std::ostream& out, SessionReader& reader, std::string_view sql, ReportFormat format) {
    Query query(reader.database(), sql);
    switch (format) {
    case ReportFormat::Table: writeTable(out, query); break;
    case ReportFormat::Csv: writeCsv(out, query); break;
    case ReportFormat::Json: writeJson(out, query, reader.session().catalog.info.simulated); break;
    }
}

} // namespace wg
