#include "core/import/chrome/json_values.h"

#include <utf8.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace wg {
namespace {

/// Appends decimal digits to a number. Returns false if there was anything else among them.
[[gnu::always_inline]] inline bool appendDigits(std::uint64_t& number, std::string_view digits) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    static_assert(std::endian::native == std::endian::little);
    bool areDigits = true;
    for (std::uint64_t word = 0; digits.size() >= sizeof word; digits.remove_prefix(sizeof word)) {
        std::memcpy(&word, digits.data(), sizeof word);
        word ^= kEachByte * '0';
        areDigits = areDigits && ((word | (word + kEachByte * 6)) & (kEachByte * 0xF0)) == 0;
        // Eight at once: neighbours join into numbers of two digits, then of four, then of eight.
        word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
        word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
        number = number * 100'000'000 + ((word * 10'000 + (word >> 32U)) & 0xFFFFFFFFU);
    }
    for (const char c : digits) {
        areDigits = areDigits && isDigit(c);
        number = number * 10 + static_cast<unsigned char>(c - '0');
    }
    return areDigits;
}

void appendEscape(std::string& text, std::string_view& rest) {
    constexpr std::string_view kLetters = "bfnrt";
    const auto takeUnit = [&rest] {
        char32_t unit = 0;
        std::uint32_t number = 0;
        if (rest.size() >= 6 && rest.starts_with("\\u") &&
            std::from_chars(rest.data() + 2, rest.data() + 6, number, 16).ec == std::errc()) {
            unit = number;
            rest.remove_prefix(6);
        }
        return unit;
    };
    if (rest[1] != 'u') {
        const std::size_t letter = kLetters.find(rest[1]);
        text += letter == std::string_view::npos ? rest[1] : "\b\f\n\r\t"[letter];
        rest.remove_prefix(2);
        return;
    }
    std::u16string units(1, static_cast<char16_t>(takeUnit()));
    if (units[0] >= 0xD800 && units[0] < 0xDC00) {
        units += static_cast<char16_t>(takeUnit());
    }
    try {
        text += utf8::utf16to8(units);
    } catch (const utf8::exception&) {
        text += "\uFFFD";
    }
}

} // namespace

bool hasBareBackslashes(std::string_view content) {
    for (std::size_t at = content.find('\\'); at != std::string_view::npos; at = content.find('\\', at + 2)) {
        const std::string_view rest = content.substr(at + 1);
        const bool isUnicode = rest.size() > 4 && rest[0] == 'u' &&
                               rest.substr(1, 4).find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
        if (rest.empty() || (!isUnicode && std::string_view(R"("\/bfnrt)").find(rest[0]) == std::string_view::npos)) {
            return true;
        }
    }
    // C:\temp is valid JSON, by accident. A line that ends in "x:" is no path, so little else counts as one.
    const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
    return content.size() > 4 && std::isalpha(static_cast<unsigned char>(content[0])) != 0 &&
           content.substr(1).starts_with(":\\") && isLower(content[3]) && content[3] != 'u' &&
           (isLower(content[4]) || isDigit(content[4]));
}

std::string_view JsonValues::text(std::string_view raw) {
    return raw.size() < 2 || raw.front() != '"' ? raw : unescaped(raw.substr(1, raw.size() - 2));
}

std::string_view JsonValues::unescaped(std::string_view rest) {
    if (rest.find('\\') == std::string_view::npos || hasBareBackslashes(rest)) {
        return rest;
    }
    m_text.clear();
    while (!rest.empty()) {
        const std::size_t plain = std::min(rest.find('\\'), rest.size());
        m_text += rest.substr(0, plain);
        rest.remove_prefix(plain);
        if (!rest.empty()) {
            appendEscape(m_text, rest);
        }
    }
    return m_text;
}

std::string_view JsonValues::plainNumber(std::string_view raw) {
    raw = raw.size() >= 2 && raw.front() == '"' ? raw.substr(1, raw.size() - 2) : raw;
    const auto commas = std::ranges::count(raw, ',');
    const auto points = std::ranges::count(raw, '.');
    if (commas == 0 && points <= (m_hasDecimalComma ? 0 : 1)) {
        return raw;
    }
    // "1,234" alone could be either, but a timestamp has too many digits for that.
    const std::size_t comma = raw.find(',');
    if (points > 1 || commas > 1) {
        m_hasDecimalComma = points > 1;
    } else if (commas == 1 && points == 1) {
        m_hasDecimalComma = raw.find('.') < comma;
    } else if (commas == 1 && (comma > 3 || raw.size() - comma != 4)) {
        m_hasDecimalComma = true;
    } else if (commas == 0 && (raw.find('.') > 3 || raw.size() - raw.find('.') != 4)) {
        m_hasDecimalComma = false;
    }
    m_number = raw;
    std::erase(m_number, m_hasDecimalComma ? '.' : ',');
    std::ranges::replace(m_number, ',', '.');
    return m_number;
}

std::optional<double> JsonValues::real(std::string_view raw) {
    const std::string_view digits = plainNumber(raw);
    double number = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return result.ec == std::errc() && result.ptr == digits.data() + digits.size() && std::isfinite(number)
               ? std::optional(number)
               : std::nullopt;
}

ArgumentValue JsonValues::typed(std::string_view raw) {
    if (raw.starts_with('"')) {
        return text(raw);
    }
    if (raw.empty() || raw == "null") {
        return {};
    }
    if (const std::int64_t number = isDigit(raw.front()) ? usualNumber(raw, 0) : kUnusual; number != kUnusual) {
        return number;
    }
    if (raw.front() == '[' || raw.front() == '{' || raw == "true" || raw == "false") {
        return JsonText{raw};
    }
    const auto wholeNumber = [](std::string_view digits) {
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return error == std::errc() && end == digits.data() + digits.size() ? MaybeInt(number) : std::nullopt;
    };
    if (const MaybeInt number = wholeNumber(raw)) {
        return *number;
    }
    // Beyond 63 bits, as addresses and hashes are, a double would lose digits.
    if (std::ranges::all_of(raw, isDigit)) {
        return raw;
    }
    if (const MaybeInt number = wholeNumber(plainNumber(raw))) {
        return *number;
    }
    const std::optional<double> number = real(raw);
    return number ? ArgumentValue(*number) : raw;
}

std::int64_t JsonValues::usualNumber(std::string_view raw, int decimals) {
    constexpr std::size_t kSafeDigits = 18;
    const auto wanted = static_cast<std::size_t>(decimals);
    const bool hasPoint = decimals > 0 && raw.size() > wanted + 1 && raw[raw.size() - wanted - 1] == '.';
    const std::size_t wholeDigits = raw.size() - (hasPoint ? wanted + 1 : 0);
    if (raw.empty() || wholeDigits + wanted > kSafeDigits + 1) {
        return kUnusual;
    }
    std::uint64_t number = 0;
    const bool areDigits =
        appendDigits(number, raw.substr(0, wholeDigits)) &&
        appendDigits(number, hasPoint ? raw.substr(wholeDigits + 1) : std::string_view("000", wanted));
    return areDigits && number < kMaxSessionNs ? static_cast<std::int64_t>(number) : kUnusual;
}

MaybeInt JsonValues::scaledInAnyForm(std::string_view raw, int decimals) {
    constexpr std::int64_t kLimit = kMaxSessionNs / 10;
    if (raw.empty()) {
        return std::nullopt;
    }
    std::string_view digits = plainNumber(raw);
    if (const std::size_t exponentAt = std::min(digits.find('e'), digits.find('E'));
        exponentAt != std::string_view::npos) {
        const std::string_view text =
            digits.substr(exponentAt + (digits.substr(exponentAt + 1).starts_with('+') ? 2 : 1));
        std::int8_t exponent = 0;
        if (const auto result = std::from_chars(text.data(), text.data() + text.size(), exponent);
            result.ec != std::errc() || result.ptr != text.data() + text.size()) {
            return std::nullopt;
        }
        decimals += exponent;
        digits = digits.substr(0, exponentAt);
    }
    const bool isNegative = digits.starts_with('-');
    digits.remove_prefix(isNegative ? 1 : 0);
    const std::size_t point = std::min(digits.find('.'), digits.size());
    // How many more digits make up the result; the one after them rounds it.
    auto wanted = static_cast<std::int64_t>(point) + decimals;
    std::int64_t number = 0;
    for (std::size_t at = 0; at < digits.size(); ++at) {
        if (at != point && (!isDigit(digits[at]) || (wanted > 0 && number >= kLimit))) {
            return std::nullopt;
        }
        if (at != point) {
            number =
                wanted > 0 ? number * 10 + (digits[at] - '0') : number + (wanted == 0 && digits[at] >= '5' ? 1 : 0);
            --wanted;
        }
    }
    for (; wanted > 0 && number < kLimit; --wanted) {
        number *= 10;
    }
    return point == 0 || wanted > 0 ? std::nullopt : MaybeInt(isNegative ? -number : number);
}

} // namespace wg
