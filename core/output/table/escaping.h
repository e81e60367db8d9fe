#pragma once

#include <string>
#include <string_view>

// Text from a trace stays text in every format.
namespace wg {

/// Only printable ASCII. Most text is, and then needs no decoding.
bool isPlainAscii(std::string_view text);

/// In quotes. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string quotedCsvCell(std::string_view text);
/// The same, but with quotes only where they are needed.
std::string csvCell(std::string_view text);

/// In quotes, and valid UTF-8.
std::string jsonString(std::string_view text);

/// Within a line, nothing in it can become markup, a link or a mention.
std::string markdownText(std::string_view text);

/// For the content of an HTML or SVG element, or a quoted attribute. A very long text is cut, to bound a page's size.
std::string htmlText(std::string_view text);

} // namespace wg
