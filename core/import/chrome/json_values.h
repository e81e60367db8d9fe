#pragma once

#include "core/model/arguments.h"
#include "core/model/event.h"

#include <string>

namespace wg {

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// Whether the backslashes of a string are a Windows path's own, not escapes.
bool hasBareBackslashes(std::string_view content);

/// Turns values as they stand in a file into text and numbers, learning the file's locale as it goes.
class JsonValues {
public:
    /// A string's content, or any other value as it stands. It lasts until the next call.
    std::string_view text(std::string_view raw);
    /// The same for what lies between the quotes.
    std::string_view unescaped(std::string_view rest);
    /// Of a number or a string that holds one.
    MaybeInt integer(std::string_view raw) { return scaled(raw, 0); }
    /// Exact, where a double would be off by hundreds.
    MaybeInt microsecondsAsNs(std::string_view raw) { return scaled(raw, 3); }
    std::optional<double> real(std::string_view raw);
    /// Of whatever type it is. NaN and other bare words are text. It lasts until the next call.
    ArgumentValue typed(std::string_view raw);

private:
    static constexpr std::int64_t kUnusual = -1;

    /// Inline, and with no optional from the usual case: passing one through memory takes as long as reading it.
    MaybeInt scaled(std::string_view raw, int decimals) {
        const std::int64_t number = m_hasDecimalComma ? kUnusual : usualNumber(raw, decimals);
        return number != kUnusual ? number : scaledInAnyForm(raw, decimals);
    }
    /// Nearly every number is a few digits, perhaps with all the decimals that are wanted.
    static std::int64_t usualNumber(std::string_view raw, int decimals);
    MaybeInt scaledInAnyForm(std::string_view raw, int decimals);
    /// Without quotes and thousands separators, and with a decimal point.
    std::string_view plainNumber(std::string_view raw);

    std::string m_text;
    std::string m_number;
    bool m_hasDecimalComma = false;
};

} // namespace wg
