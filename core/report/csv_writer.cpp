#include "core/report/csv_writer.h"

#include "core/model/text.h"

#include <csv.h>
#include <fmt/format.h>

#include <utility>

namespace wg {

void CsvWriter::separate() {
    if (std::exchange(m_hasCells, true)) {
        m_row += ',';
    }
}

CsvWriter& CsvWriter::text(std::string_view value) {
    separate();
    std::string cell = printable(value);
    if (const std::size_t first = cell.find_first_not_of(' ');
        first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos) {
        cell.insert(0, "'");
    }
    if (cell.find_first_of(",;\"") == std::string::npos) {
        m_row += cell;
        return *this;
    }
    std::string quoted(2 * cell.size() + 2, '\0');
    m_row.append(quoted.data(), csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
    return *this;
}

CsvWriter& CsvWriter::number(MaybeInt value) {
    separate();
    if (value) {
        m_row += fmt::format_int(*value).c_str();
    }
    return *this;
}

CsvWriter& CsvWriter::real(double value) {
    separate();
    m_row += fmt::format("{:.3f}", value);
    return *this;
}

void CsvWriter::endRow() {
    m_out << m_row << '\n';
    m_row.clear();
    m_hasCells = false;
}

} // namespace wg
