#include "core/import/ncu/ncu_numbers.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace wg {
namespace {

struct Digits {
    /// Without spaces and apostrophes, which only ever group.
    std::string text;
    bool wasGrouped = false;
};

/// A value may be followed by those of its instances, as in "12 (5; 7)".
Digits digitsOf(std::string_view cell) {
    Digits digits;
    for (const char c : trimmed(cell.substr(0, cell.find('(')))) {
        // No-break spaces and curly apostrophes are the only characters beyond ASCII that a number holds.
        if (c == ' ' || c == '\'' || static_cast<unsigned char>(c) >= 0x80) {
            digits.wasGrouped = true;
        } else {
            digits.text += c;
        }
    }
    if (digits.text.find_first_not_of("0123456789.,+-eE") != std::string::npos) {
        digits.text.clear();
    }
    return digits;
}

std::optional<int> secondsExponent(std::string_view unit) {
    static const std::map<std::string_view, int> kTimes{{"ns", 0},      {"nsecond", 0}, {"us", 3},
                                                        {"µs", 3},      {"usecond", 3}, {"ms", 6},
                                                        {"msecond", 6}, {"s", 9},       {"second", 9}};
    const auto found = kTimes.find(unit);
    return found == kTimes.end() ? std::nullopt : std::optional(found->second);
}

BaseUnit withoutPrefix(std::string_view unit) {
    const std::size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("KMGTP").find(unit.front());
    if (prefix != std::string_view::npos && (unit.substr(1) == "byte" || unit.substr(1) == "hz")) {
        return {std::string(unit.substr(1)), 3 * static_cast<int>(prefix + 1)};
    }
    return {std::string(unit)};
}

} // namespace

void NcuNumbers::observe(std::string_view cell, std::string_view unit) {
    const auto [text, wasGrouped] = digitsOf(cell);
    const std::size_t last = text.find_last_of(".,");
    if (last == std::string::npos) {
        return;
    }
    const std::int64_t asDecimalMark = text[last] == '.' ? 1 : -1;
    const std::size_t first = text.find_first_of(".,");
    const std::size_t start = text.starts_with('-') ? 1 : 0;
    if (first != last) {
        m_votes += text[first] == text[last] ? -asDecimalMark : asDecimalMark;
    } else if (wasGrouped || text.size() - last != 4 || last - start > 3 || last == start || text[start] == '0') {
        m_votes += asDecimalMark;
    } else {
        // Nsight Compute never prints three decimals, but a spreadsheet may, and scaled values stay under 1,000.
        m_weakVotes += unit == "%" || baseUnitOf(unit).exponent != 0 ? asDecimalMark : -asDecimalMark;
    }
}

std::optional<double> NcuNumbers::parse(std::string_view cell) const {
    std::string text = digitsOf(cell).text;
    const bool hasDecimalComma = (m_votes != 0 ? m_votes : m_weakVotes) < 0;
    std::erase(text, hasDecimalComma ? '.' : ',');
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

BaseUnit baseUnitOf(std::string_view unit) {
    const std::size_t slash = std::min(unit.find('/'), unit.size());
    const std::string_view top = unit.substr(0, slash);
    BaseUnit base = secondsExponent(top) ? BaseUnit{"ns", *secondsExponent(top)} : withoutPrefix(top);
    if (slash == unit.size()) {
        return base;
    }
    const std::string_view bottom = unit.substr(slash + 1);
    if (const std::optional<int> exponent = secondsExponent(bottom)) {
        return {base.name == "cycle" ? "hz" : base.name + "/s", base.exponent + 9 - *exponent};
    }
    const BaseUnit divisor = withoutPrefix(bottom);
    return {base.name + "/" + divisor.name, base.exponent - divisor.exponent};
}

} // namespace wg
