#include "core/output/export/chrome_arguments.h"

#include "core/base/json.h"
#include "core/output/table/escaping.h"

#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace wg {
namespace {

/// As `dump` spells it, at a fifth of the cost. A whole number keeps its point, and so its type.
void addJsonReal(double real, TextBuffer& out) {
    if (!std::isfinite(real)) {
        out.add("null");
        return;
    }
    std::array<char, 32> room{};
    out.add(std::string_view(room.data(), nlohmann::detail::to_chars(room.data(), room.data() + room.size(), real)));
}

} // namespace

const ChromeArguments::Pattern& ChromeArguments::patternOf(const Arguments& arguments) {
    constexpr std::size_t kMostPatternBytes = std::size_t{24} << 20U;
    constexpr std::size_t kBytesPerPiece = 96;
    if (const auto found = m_patterns.find(arguments.layout()); found != m_patterns.end()) {
        return found->second;
    }
    if (m_patternBytes > kMostPatternBytes) {
        m_patterns.clear();
        m_patternBytes = 0;
    }
    Pattern pattern;
    std::string& text = pattern.textAfter;
    for (const char* separator = ""; const auto& [key, value] : arguments) {
        text.append(std::exchange(separator, ",")).append(jsonString(key)).append(":");
        const bool isReal = std::holds_alternative<double>(value);
        if (isReal || std::holds_alternative<std::int64_t>(value)) {
            pattern.numbers.push_back({std::exchange(text, {}), isReal});
        } else {
            const auto* plain = std::get_if<std::string_view>(&value);
            text += plain != nullptr ? jsonString(*plain) : textOf(value);
        }
    }
    m_patternBytes += 2 * arguments.layout().size() + (pattern.numbers.size() + 2) * kBytesPerPiece;
    return m_patterns.emplace(arguments.layout(), std::move(pattern)).first->second;
}

void ChromeArguments::write(const Arguments& arguments, TextBuffer& out) {
    const Pattern& pattern = patternOf(arguments);
    for (auto bits = arguments.numberBits().begin(); const Pattern::Number& number : pattern.numbers) {
        out.add(number.textBefore);
        if (number.isReal) {
            addJsonReal(std::bit_cast<double>(*bits++), out);
        } else {
            out.add(std::bit_cast<std::int64_t>(*bits++));
        }
    }
    out.add(pattern.textAfter);
}

} // namespace wg
