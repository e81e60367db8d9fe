#include "core/run/debug/mi.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace wg::debug {
namespace {

constexpr int kMaxDepth = 64;

bool skip(std::string_view& rest, char wanted) {
    const bool isThere = rest.starts_with(wanted);
    rest.remove_prefix(isThere ? 1 : 0);
    return isThere;
}

char unescaped(std::string_view& rest) {
    if (unsigned code = 0; rest.front() >= '0' && rest.front() <= '7') {
        const char* end =
            std::from_chars(rest.data(), rest.data() + std::min<std::size_t>(rest.size(), 3), code, 8).ptr;
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        return static_cast<char>(code);
    }
    const char letter = rest.front();
    rest.remove_prefix(1);
    const std::size_t known = std::string_view("ntreabf").find(letter);
    return known == std::string_view::npos ? letter : std::string_view("\n\t\r\x1b\a\b\f")[known];
}

/// After its opening quote.
bool readText(std::string_view& rest, std::string& text) {
    while (!rest.empty() && rest.front() != '"') {
        if (!skip(rest, '\\')) {
            text += rest.front();
            rest.remove_prefix(1);
        } else if (!rest.empty()) {
            text += unescaped(rest);
        }
    }
    return skip(rest, '"');
}

bool readMember(std::string_view& rest, MiValue& value, int depth) {
    if (const std::size_t end = rest.find_first_of("=\"{[,"); end != std::string_view::npos && rest[end] == '=') {
        value.name = rest.substr(0, end);
        rest.remove_prefix(end + 1);
    }
    if (skip(rest, '"')) {
        return readText(rest, value.text);
    }
    const char close = rest.starts_with('{') ? '}' : ']';
    if (!(skip(rest, '{') || skip(rest, '[')) || depth == kMaxDepth) {
        return false;
    }
    while (!skip(rest, close)) {
        if ((!value.members.empty() && !skip(rest, ',')) ||
            !readMember(rest, value.members.emplace_back(), depth + 1)) {
            return false;
        }
    }
    return true;
}

} // namespace

const MiValue& MiValue::operator[](std::string_view member) const {
    static const MiValue none;
    const auto found = std::ranges::find(members, member, &MiValue::name);
    return found == members.end() ? none : *found;
}

std::int64_t MiValue::number() const {
    std::int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

std::optional<MiRecord> parseMi(std::string_view line) {
    MiRecord record;
    line.remove_prefix(static_cast<std::size_t>(
        std::from_chars(line.data(), line.data() + line.size(), record.token).ptr - line.data()));
    if (line.empty() || std::string_view("^*=~&@+").find(line.front()) == std::string_view::npos) {
        return std::nullopt;
    }
    record.type = line.front();
    line.remove_prefix(1);
    if (record.type == '~' || record.type == '&' || record.type == '@') {
        return skip(line, '"') && readText(line, record.value.text) ? std::optional(std::move(record)) : std::nullopt;
    }
    record.value.name = line.substr(0, line.find(','));
    line.remove_prefix(record.value.name.size());
    while (skip(line, ',')) {
        if (!readMember(line, record.value.members.emplace_back(), 0)) {
            // What came before still counts: a lost answer would leave its command waiting for ever.
            record.value.members.pop_back();
            break;
        }
    }
    return record;
}

std::string miQuoted(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ') {
            quoted += fmt::format("\\{:03o}", static_cast<int>(c));
        } else {
            quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
        }
    }
    return quoted + '"';
}

} // namespace wg::debug
