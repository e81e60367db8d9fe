#include "core/output/table/text_page.h"

#include "core/base/text.h"
#include "core/output/table/escaping.h"

#include <fmt/format.h>

namespace wg::table {

void TextPage::title(std::string_view text) {
    writeApart("### ", text);
}

void TextPage::heading(std::string_view text) {
    writeApart("#### ", text);
}

void TextPage::paragraph(std::string_view text) {
    writeApart("", text);
}

void TextPage::line(std::string_view text, std::size_t indent) {
    startBlock(isMarkdown());
    m_out << (isMarkdown() ? markdownText(text) : std::string(indent, ' ') + printable(text)) << '\n';
}

void TextPage::facts(const std::vector<Fact>& list, FactLayout layout) {
    std::vector<std::string> lines;
    for (const Fact& fact : list) {
        if (fact.text.empty()) {
            continue;
        }
        if (!isMarkdown()) {
            lines.push_back(
                fmt::format("{:{}}{:<{}} {}", "", layout.indent, fact.label, layout.labelWidth, printable(fact.text)));
        } else if (fact.label.empty() && !lines.empty()) {
            lines.back() += "<br>" + markdownText(trimmed(fact.text));
        } else {
            lines.push_back(
                fmt::format("- **{}:** {}", markdownText(trimmed(fact.label)), markdownText(trimmed(fact.text))));
        }
    }
    startBlock(isMarkdown());
    for (const std::string& text : lines) {
        m_out << text << '\n';
    }
}

void TextPage::more(std::size_t hiddenRows, std::size_t indent) {
    if (hiddenRows > 0) {
        line(isMarkdown() ? fmt::format("And {} more.", hiddenRows) : fmt::format("and {} more", hiddenRows), indent);
    }
}

void TextPage::startBlock(bool needsBlankLine) {
    if (!std::exchange(m_isEmpty, false) && needsBlankLine) {
        m_out << '\n';
    }
}

void TextPage::writeApart(std::string_view markdownPrefix, std::string_view text) {
    startBlock(true);
    m_out << (isMarkdown() ? std::string(markdownPrefix) + markdownText(text) : printable(text)) << '\n';
}

} // namespace wg::table
