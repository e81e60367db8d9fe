#include "core/output/report/csv_writer.h"

#include "core/base/text.h"

#include <csv.h>
#include <fmt/format.h>

#include <utility>

namespace wg {

std::string quotedCsvCell(std::string_view text) {
    std::string cell = printable(text);
    if (const std::size_t first = cell.find_first_not_of(' ');
        first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos) {
        cell.insert(0, "'");
    }
    std::string quoted(2 * cell.size() + 2, '\0');
    quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
    return quoted;
}

CsvWriter& CsvWriter::digits(std::string_view number) {
    m_row.append(std::exchange(m_hasCells, true) ? "," : "").append(number);
    return *this;
}

CsvWriter& CsvWriter::text(std::string_view value) {
    const std::string quoted = quotedCsvCell(value);
    const std::string_view bare = std::string_view(quoted).substr(1, quoted.size() - 2);
    return digits(bare.find_first_of(",;\"") == std::string::npos ? bare : quoted);
}

CsvWriter& CsvWriter::number(MaybeInt value) {
    return digits(value ? fmt::format_int(*value).c_str() : "");
}

CsvWriter& CsvWriter::real(double value) {
    return digits(fmt::format("{:.3f}", value));
}

void CsvWriter::endRow() {
    m_out << m_row << '\n';
    m_row.clear();
    m_hasCells = false;
}

} // namespace wg
