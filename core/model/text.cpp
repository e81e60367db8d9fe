#include "core/model/text.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

namespace wg {

std::string validUtf8(std::string_view bytes) {
    return utf8::replace_invalid(bytes);
}

std::string printable(std::string_view text) {
    std::string line;
    for (const char32_t point : utf8::utf8to32(validUtf8(text))) {
        if (point < 0x20 || (point >= 0x7F && point < 0xA0)) {
            line += fmt::format("\\x{:02x}", static_cast<std::uint32_t>(point));
        } else {
            utf8::append(point, line);
        }
    }
    return line;
}

bool containsIgnoringCase(std::string_view text, std::string_view part) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
    return part.empty() || std::search(text.begin(), text.end(), part.begin(), part.end(),
                                       [&](char a, char b) { return lower(a) == lower(b); }) != text.end();
}

std::string capitalised(std::string_view word) {
    std::string text(word);
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string shellWords(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        line += line.empty() ? "" : " ";
        if (!word.empty() && word.find_first_of(" \t\n'\"\\$`*?[]{}()<>|&;#~!") == std::string::npos) {
            line += word;
            continue;
        }
        line += '\'';
        for (const char c : word) {
            line += c == '\'' ? std::string("'\\''") : std::string(1, c);
        }
        line += '\'';
    }
    return line;
}

std::string formatDuration(double ns) {
    if (std::abs(ns) < 999.5) {
        return fmt::format("{:.0f} ns", ns);
    }
    constexpr auto kUnits = std::to_array<std::string_view>({"µs", "ms", "s"});
    double value = ns / 1000;
    std::size_t unit = 0;
    for (; unit + 1 < kUnits.size() && std::abs(value) >= 999.95; ++unit) {
        value /= 1000;
    }
    const int decimals = std::abs(value) < 9.9995 ? 3 : std::abs(value) < 99.995 ? 2 : 1;
    return fmt::format("{:.{}f} {}", value, decimals, kUnits.at(unit));
}

std::string formatSeconds(std::int64_t ns) {
    return fmt::format("{}.{:09}", ns / 1'000'000'000, ns % 1'000'000'000);
}

std::string formatBytes(std::int64_t bytes) {
    if (bytes < 1024) {
        return fmt::format("{} B", bytes);
    }
    constexpr auto kUnits = std::to_array<std::string_view>({"KiB", "MiB", "GiB", "TiB"});
    double value = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; unit + 1 < kUnits.size() && value >= 1024; ++unit) {
        value /= 1024;
    }
    return fmt::format("{:.2f} {}", value, kUnits.at(unit));
}

std::string formatCount(std::int64_t count) {
    return count < 0 ? std::to_string(count) : fmt::format("{}", fmt::group_digits(count));
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", formatCount(count), noun, count == 1 ? "" : "s");
}

std::string formatShare(double share) {
    return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", share * 100);
}

} // namespace wg
