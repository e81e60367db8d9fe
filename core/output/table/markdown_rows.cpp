#include "core/output/table/escaped_texts.h"
#include "core/output/table/escaping.h"
#include "core/output/table/row_writer.h"

namespace wg::table {
namespace {

class MarkdownRows : public RowWriter {
public:
    MarkdownRows(std::ostream& out, std::vector<Heading> headings) : m_out(out), m_headings(std::move(headings)) {}

    void add(std::span<const Entry> row) override {
        writeHeaderOnce(row);
        m_line = "|";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string printed = printedText(m_headings[column], row[column].cell);
            const std::string text =
                m_headings[column].quantity == Quantity::Name ? m_escapedNames(printed) : markdownText(printed);
            const std::string_view stars = row[column].isBold && !text.empty() ? "**" : "";
            m_line.append(" ").append(stars).append(text).append(stars).append(" |");
        }
        m_line += '\n';
        m_out << m_line;
    }

    void finish() override { writeHeaderOnce(std::vector<Entry>(m_headings.size())); }

private:
    /// It waits for the first row, which tells how a column of SQL is aligned.
    void writeHeaderOnce(std::span<const Entry> firstRow) {
        if (std::exchange(m_hasHeader, true)) {
            return;
        }
        std::string titles = "|";
        std::string rule = "|";
        for (std::size_t column = 0; column < m_headings.size(); ++column) {
            titles += " " + markdownText(m_headings[column].label) + " |";
            rule += isLeftAligned(m_headings[column].quantity, firstRow[column].cell) ? "---|" : "--:|";
        }
        m_out << titles << '\n' << rule << '\n';
    }

    std::ostream& m_out;
    std::vector<Heading> m_headings;
    EscapedTexts m_escapedNames{markdownText};
    std::string m_line;
    bool m_hasHeader = false;
};

} // namespace

std::unique_ptr<RowWriter> makeMarkdownRows(std::ostream& out, std::vector<Heading> headings) {
    return std::make_unique<MarkdownRows>(out, std::move(headings));
}

} // namespace wg::table
