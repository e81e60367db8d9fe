#pragma once

#include "core/output/table/writer.h"

namespace wg::table {

struct Fact {
    /// Empty where it continues the fact before.
    std::string label;
    std::string text;
};

/// How facts line up in a terminal.
struct FactLayout {
    std::size_t indent = 0;
    std::size_t labelWidth = 0;
};

/// A report for people that has more than one table, as plain text, Markdown or HTML. It escapes all that it is given.
class TextPage {
public:
    TextPage(std::ostream& out, ReportFormat format) : m_out(out), m_format(format) {}

    [[nodiscard]] bool isMarkdown() const { return m_format == ReportFormat::Markdown; }
    [[nodiscard]] bool isHtml() const { return m_format == ReportFormat::Html; }

    void title(std::string_view text);
    void heading(std::string_view text);
    /// It must start with our own words, since Markdown reads more into the start of a line.
    void paragraph(std::string_view text);
    /// A paragraph that a terminal has directly under what came before.
    void line(std::string_view text, std::size_t indent = 0);
    /// Those with no text are left out.
    void facts(const std::vector<Fact>& list, FactLayout layout);
    /// "and 3 more", or nothing for 0.
    void more(std::size_t hiddenRows, std::size_t indent);
    /// What comes between these two shows only after a click, except in a terminal.
    void beginFold(std::string_view summary);
    void endFold();

    template <typename Row, typename Rows>
    void rows(Columns<Row> columns, const Rows& list, const Layout& layout = {}) {
        startBlock(isMarkdown());
        write(m_out, m_format, std::move(columns), list, layout);
    }

private:
    void startBlock(bool needsBlankLine);
    void writeApart(std::string_view markdownPrefix, std::string_view htmlTag, std::string_view text);

    std::ostream& m_out;
    ReportFormat m_format;
    bool m_isEmpty = true;
};

} // namespace wg::table
