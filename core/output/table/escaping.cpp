#include "core/output/table/escaping.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <csv.h>
#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>

namespace wg {
namespace {

std::string guardedFromSpreadsheets(std::string_view text) {
    std::string cell = isPlainAscii(text) ? std::string(text) : printable(text);
    if (const std::size_t first = cell.find_first_not_of(' ');
        first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos) {
        cell.insert(0, "'");
    }
    return cell;
}

std::string inCsvQuotes(const std::string& cell) {
    std::string quoted(2 * cell.size() + 2, '\0');
    quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
    return quoted;
}

/// As `printable`, which lets through the characters that set the direction of writing. In a browser, one of those in a
/// name would reverse the rest of its sentence, figures included.
std::string printableInBrowser(std::string_view text) {
    if (isPlainAscii(text)) {
        return std::string(text);
    }
    std::string line;
    for (const char32_t point : utf8::utf8to32(printable(text))) {
        if ((point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069)) {
            line += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(point));
        } else {
            utf8::append(point, line);
        }
    }
    return line;
}

} // namespace

bool isPlainAscii(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

std::string quotedCsvCell(std::string_view text) {
    return inCsvQuotes(guardedFromSpreadsheets(text));
}

std::string csvCell(std::string_view text) {
    std::string cell = guardedFromSpreadsheets(text);
    if (std::ranges::any_of(cell, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; })) {
        return inCsvQuotes(cell);
    }
    return cell;
}

std::string jsonString(std::string_view text) {
    const bool needsNoEscape = isPlainAscii(text) && text.find_first_of("\"\\") == std::string_view::npos;
    return needsNoEscape ? '"' + std::string(text) + '"' : dump(text, -1);
}

std::string markdownText(std::string_view text) {
    constexpr std::string_view kMarkup = "\\`*_[]<>|&~$!:";
    constexpr std::string_view kZeroWidthSpace = "&#8203;";
    const std::string line = printableInBrowser(text);
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    std::string escaped;
    for (std::size_t space = 0; space < indent; ++space) {
        escaped += "&nbsp;";
    }
    for (const char letter : std::string_view(line).substr(indent)) {
        // GitHub links an address that starts with "www." even without a scheme.
        if (kMarkup.find(letter) != std::string_view::npos || (letter == '.' && escaped.ends_with("www"))) {
            escaped += '\\';
        }
        escaped += letter;
        // A backslash does not stop a mention or a reference to an issue.
        if (letter == '@' || letter == '#') {
            escaped += kZeroWidthSpace;
        }
    }
    return escaped;
}

std::string htmlText(std::string_view text) {
    constexpr std::size_t kMostCharacters = 2000;
    const std::u32string points = utf8::utf8to32(printableInBrowser(text));
    std::string html;
    for (const char32_t point : std::u32string_view(points).substr(0, kMostCharacters)) {
        switch (point) {
        case U'&': html += "&amp;"; break;
        case U'<': html += "&lt;"; break;
        case U'>': html += "&gt;"; break;
        case U'"': html += "&quot;"; break;
        case U'\'': html += "&#39;"; break;
        default: utf8::append(point, html);
        }
    }
    return points.size() > kMostCharacters ? html + "…" : html;
}

} // namespace wg
