#include "core/output/table/text_page.h"

#include "core/base/text.h"
#include "core/output/table/escaping.h"

#include <fmt/format.h>

namespace wg::table {

void TextPage::title(std::string_view text) {
    writeApart("### ", "h1", text);
}

void TextPage::heading(std::string_view text) {
    writeApart("#### ", "h2", text);
}

void TextPage::paragraph(std::string_view text) {
    writeApart("", "p", text);
}

void TextPage::line(std::string_view text, std::size_t indent) {
    if (isHtml()) {
        m_out << "<p class='note'>" << htmlText(text) << "</p>\n";
        return;
    }
    startBlock(isMarkdown());
    m_out << (isMarkdown() ? markdownText(text) : std::string(indent, ' ') + printable(text)) << '\n';
}

void TextPage::facts(const std::vector<Fact>& list, FactLayout layout) {
    std::vector<std::string> lines;
    for (const Fact& fact : list) {
        if (fact.text.empty()) {
            continue;
        }
        if (isHtml()) {
            lines.push_back(
                fmt::format("<p class='fact'><b>{}</b><span>{}</span></p>", htmlText(fact.label), htmlText(fact.text)));
        } else if (!isMarkdown()) {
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
        line(m_format != ReportFormat::Table ? fmt::format("And {} more.", hiddenRows)
                                             : fmt::format("and {} more", hiddenRows),
             indent);
    }
}

void TextPage::beginFold(std::string_view summary) {
    if (m_format != ReportFormat::Table) {
        m_out << "\n<details><summary>" << htmlText(summary) << "</summary>\n";
    }
}

void TextPage::endFold() {
    if (m_format != ReportFormat::Table) {
        m_out << "\n</details>\n";
    }
}

void TextPage::startBlock(bool needsBlankLine) {
    if (!std::exchange(m_isEmpty, false) && needsBlankLine) {
        m_out << '\n';
    }
}

void TextPage::writeApart(std::string_view markdownPrefix, std::string_view htmlTag, std::string_view text) {
    if (isHtml()) {
        m_out << fmt::format("<{0}>{1}</{0}>\n", htmlTag, htmlText(text));
        return;
    }
    startBlock(true);
    m_out << (isMarkdown() ? std::string(markdownPrefix) + markdownText(text) : printable(text)) << '\n';
}

} // namespace wg::table
