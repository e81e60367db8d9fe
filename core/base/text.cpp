#include "core/base/text.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>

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

bool holdsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [text](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

std::string capitalised(std::string_view word) {
    std::string text(word);
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
        parts.emplace_back(text.substr(start, text.find(separator, start) - start));
    }
    return parts;
}

std::vector<std::string> nearestWords(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t kLongestWord = 200;
    word = word.substr(0, kLongestWord);
    std::set<std::pair<std::size_t, std::string>> ranked;
    for (const std::string& candidate : candidates) {
        std::vector<std::size_t> edits(word.size() + 1);
        std::iota(edits.begin(), edits.end(), 0);
        for (const char letter : candidate) {
            std::size_t diagonal = edits[0]++;
            for (std::size_t i = 1; i < edits.size(); ++i) {
                const std::size_t replacing = diagonal + (word[i - 1] == letter ? 0 : 1);
                diagonal = std::exchange(edits[i], std::min({replacing, edits[i] + 1, edits[i - 1] + 1}));
            }
        }
        // Part of a name is as good a clue as a slip in one.
        ranked.emplace(containsIgnoringCase(candidate, word) ? edits.back() / 4 : edits.back(), candidate);
    }
    std::vector<std::string> nearest;
    for (auto entry = ranked.begin(); entry != ranked.end() && nearest.size() < 3; ++entry) {
        nearest.push_back(entry->second);
    }
    return nearest;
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
    int decimals = 1;
    if (std::abs(value) < 9.9995) {
        decimals = 3;
    } else if (std::abs(value) < 99.995) {
        decimals = 2;
    }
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
