#include "core/output/table/escaped_texts.h"
#include "core/output/table/escaping.h"
#include "core/output/table/row_writer.h"
#include "core/output/table/text_buffer.h"

#include <fmt/format.h>

namespace wg::table {
namespace {

class CsvRows : public RowWriter {
public:
    CsvRows(std::ostream& out, std::vector<Heading> headings) : m_out(out), m_headings(std::move(headings)) {
        for (const char* separator = ""; const Heading& heading : m_headings) {
            m_out << std::exchange(separator, ",") << csvCell(heading.label);
        }
        m_out << '\n';
    }

    void add(std::span<const Entry> row) override {
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (column > 0) {
                m_line.add(',');
            }
            const Cell& cell = row[column].cell;
            if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
                m_line.add(*integer);
            } else if (const auto* real = std::get_if<double>(&cell)) {
                m_line.add(fmt::format(fmt::runtime(m_headings[column].csvFormat), *real));
            } else if (const auto* text = std::get_if<std::string>(&cell)) {
                m_line.add(m_escaped(*text));
            }
        }
        m_line.add('\n');
        m_line.moveTo(m_out);
    }

private:
    std::ostream& m_out;
    std::vector<Heading> m_headings;
    EscapedTexts m_escaped{csvCell};
    TextBuffer m_line;
};

} // namespace

std::unique_ptr<RowWriter> makeCsvRows(std::ostream& out, std::vector<Heading> headings) {
    return std::make_unique<CsvRows>(out, std::move(headings));
}

} // namespace wg::table
