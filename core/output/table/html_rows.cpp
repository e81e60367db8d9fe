#include "core/output/table/escaping.h"
#include "core/output/table/row_writer.h"

#include <fmt/format.h>

namespace wg::table {
namespace {

/// A page stays small enough to send, whatever the session.
constexpr std::size_t kMostHtmlRows = 200;

class HtmlRows : public RowWriter {
public:
    HtmlRows(std::ostream& out, std::vector<Heading> headings) : m_out(out), m_headings(std::move(headings)) {
        m_out << "<div class='wide'><table>\n<tr>";
        for (const Heading& heading : m_headings) {
            m_out << fmt::format("<th{}>{}</th>", classOf(heading), htmlText(heading.label));
        }
        m_out << "</tr>\n";
    }

    void add(std::span<const Entry> row) override {
        if (++m_rows > kMostHtmlRows) {
            return;
        }
        m_out << "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string text = htmlText(printedText(m_headings[column], row[column].cell));
            m_out << fmt::format("<td{}>{}</td>", classOf(m_headings[column]),
                                 row[column].isBold ? "<b>" + text + "</b>" : text);
        }
        m_out << "</tr>\n";
    }

    void finish() override {
        m_out << "</table></div>\n";
        if (m_rows > kMostHtmlRows) {
            m_out << fmt::format("<p class='note'>And {} more.</p>\n", m_rows - kMostHtmlRows);
        }
    }

private:
    static std::string_view classOf(const Heading& heading) {
        if (heading.quantity == Quantity::Name) {
            return " class='name'";
        }
        return isLeftAligned(heading.quantity) ? " class='text'" : "";
    }

    std::ostream& m_out;
    std::vector<Heading> m_headings;
    std::size_t m_rows = 0;
};

} // namespace

std::unique_ptr<RowWriter> makeHtmlRows(std::ostream& out, std::vector<Heading> headings) {
    return std::make_unique<HtmlRows>(out, std::move(headings));
}

} // namespace wg::table
