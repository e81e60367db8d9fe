#include "core/import/chrome/json_scanner.h"

#include <cstring>

namespace wg {
namespace {

constexpr int kMaxDepth = 64;

constexpr bool isSpace(char c) {
    return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

constexpr std::uint64_t kOneInEachByte = 0x0101010101010101;

/// Skips eight bytes at a time, up to the first whose top bit `stopsIn` sets, or else up to the last few bytes.
[[gnu::always_inline]] inline const char* skipWords(const char* next, const char* end, auto stopsIn) {
    static_assert(std::endian::native == std::endian::little);
    for (std::uint64_t word = 0; end - next >= 8; next += 8) {
        std::memcpy(&word, next, sizeof(word));
        if (const std::uint64_t stops = stopsIn(word) & (kOneInEachByte * 0x80); stops != 0) {
            return next + std::countr_zero(stops) / 8;
        }
    }
    return next;
}

/// Skips what is surely no quote, backslash or control character.
[[gnu::always_inline]] inline const char* skipPlainText(const char* next, const char* end) {
    next = skipWords(next, end, [](std::uint64_t word) {
        // A subtraction sets the top bit of the first byte that is below what it takes away.
        return (((word ^ (kOneInEachByte * '"')) - kOneInEachByte) |
                ((word ^ (kOneInEachByte * '\\')) - kOneInEachByte) | (word - kOneInEachByte * ' ')) &
               ~word;
    });
    if (end - next >= 8) [[likely]] {
        return next;
    }
    return std::find_if(next, end, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; });
}

/// Skips the characters from '-' to '9', except among the last few bytes.
const char* skipNumber(const char* next, const char* end) {
    return skipWords(next, end, [](std::uint64_t word) {
        return (word - kOneInEachByte * '-') | (word + kOneInEachByte * (0x7F - '9')) | word;
    });
}

/// Through a local pointer: the compiler must assume that a member could be one of the characters.
template <typename IsSkipped>
const char* skipWhile(const char* next, const char* end, IsSkipped isSkipped) {
    while (next != end && isSkipped(*next)) {
        ++next;
    }
    return next;
}

/// Each step returns false if the text ran out or made no sense; `hasRunOut` says which.
class Scanner {
public:
    /// `guessesQuotes` ends a string not at its first unescaped quote, but at the first that fits what follows.
    Scanner(std::string_view text, JsonObject& object, bool guessesQuotes)
        : m_next(text.data()), m_end(text.data() + text.size()), m_object(object), m_guessesQuotes(guessesQuotes) {
        object.members.clear();
        object.args.clear();
        object.wasRepaired = guessesQuotes;
        object.mayHaveEscapes = guessesQuotes;
    }

    [[nodiscard]] bool hasRunOut() const { return m_next == m_end; }
    [[nodiscard]] std::string_view rest() const { return {m_next, m_end}; }

    bool object(std::vector<JsonMember>* members, int depth) {
        for (++m_next; skipSeparators() && *m_next != '}';) {
            const char* const keyStart = m_next;
            if (*m_next != '"' || !strictString()) {
                return false;
            }
            const std::string_view key(keyStart + 1, m_next - 1);
            if (!skipSpace() || *m_next != ':' || (++m_next, !skipSpace())) {
                return false;
            }
            const char* const start = m_next;
            const bool isArgs = depth == 0 && *start == '{' && key == "args";
            if (!(isArgs ? object(&m_object.args, 1) : value(depth, '}'))) {
                return false;
            }
            if (members != nullptr) {
                members->emplace_back() = {key, {start, m_next}};
            }
            if (!skipSpace() || (*m_next != ',' && *m_next != '}' && !lacksOnlyItsComma())) {
                return false;
            }
        }
        return close();
    }

private:
    bool skipSpace() {
        m_next = skipWhile(m_next, m_end, [](char c) { return isSpace(c); });
        return m_next != m_end;
    }
    bool skipSeparators() {
        m_next = skipWhile(m_next, m_end, [](char c) { return c == ',' || isSpace(c); });
        return m_next != m_end;
    }
    bool close() { return m_next != m_end && ++m_next != nullptr; }
    bool lacksOnlyItsComma() {
        m_object.wasRepaired = true;
        return *m_next == '"' && isSpace(m_next[-1]);
    }

    [[gnu::always_inline]] bool value(int depth, char closer) {
        if (*m_next == '"' && !m_guessesQuotes) {
            return strictString();
        }
        return skipUsualNumber(closer) || otherValue(depth, closer);
    }

    /// One that `bareWord` would take with no doubt and no repair.
    [[gnu::always_inline]] bool skipUsualNumber(char closer) {
        const char* const stop = skipNumber(m_next, m_end);
        if (stop == m_next || m_end - stop < 2 || !isDigit(stop[-1])) {
            return false;
        }
        const bool endsThere = *stop == ',' ? closer == ']' || !isDigit(stop[1]) : *stop == closer || isSpace(*stop);
        m_next = endsThere ? stop : m_next;
        return endsThere;
    }

    bool otherValue(int depth, char closer) {
        switch (*m_next) {
        case '"': return guessedString(closer);
        case '{': return depth < kMaxDepth && object(nullptr, depth + 1);
        case '[': return depth < kMaxDepth && array(depth + 1);
        default: return bareWord(closer);
        }
    }

    bool array(int depth) {
        for (++m_next; skipSeparators() && *m_next != ']';) {
            if (*m_next == '}' || !value(depth, ']') || !skipSpace() || (*m_next != ',' && *m_next != ']')) {
                return false;
            }
        }
        return close();
    }

    bool bareWord(char closer) {
        const char* const start = m_next;
        for (; (m_next = skipWhile(m_next, m_end, [](char c) { return isDigit(c) || c == '.'; })) != m_end; ++m_next) {
            const char c = *m_next;
            // In an object, a key would follow a real comma.
            const bool isInNumber =
                c == ',' && closer == '}' && m_next != start && (m_next + 1 == m_end || isDigit(m_next[1]));
            m_object.wasRepaired = m_object.wasRepaired || isInNumber;
            if ((c == ',' && !isInNumber) || c == '}' || c == ']' || c == '"' || c == '{' || isSpace(c)) {
                break;
            }
        }
        const std::string_view word(start, m_next);
        if (word.empty() || !isDigit(word.back())) {
            m_object.wasRepaired = m_object.wasRepaired || (word != "true" && word != "false" && word != "null");
        }
        return m_next != m_end;
    }

    [[gnu::always_inline]] bool strictString() {
        const char* const stop = skipPlainText(m_next + 1, m_end);
        if (stop != m_end && *stop == '"') [[likely]] {
            m_next = stop + 1;
            return true;
        }
        return escapedString();
    }

    bool escapedString() {
        const char* const start = ++m_next;
        m_object.mayHaveEscapes = true;
        bool hasBackslash = false;
        for (const char* next = start;; ++next) {
            m_next = next = skipPlainText(next, m_end);
            if (next == m_end || *next == '\n') {
                return false;
            }
            if (*next == '"') {
                m_object.wasRepaired = m_object.wasRepaired || (hasBackslash && hasBareBackslashes({start, next}));
                return close();
            }
            m_object.wasRepaired = m_object.wasRepaired || *next != '\\';
            hasBackslash = hasBackslash || *next == '\\';
            next += *next == '\\' && next + 1 != m_end ? 1 : 0;
        }
    }

    /// Whether a quote that is followed by `after` ends a string.
    static bool fitsEnd(std::string_view after, char closer) {
        const auto skip = [&after] { after.remove_prefix(std::min(after.find_first_not_of(" \r\n\t"), after.size())); };
        const auto take = [&](char c) {
            skip();
            const bool isThere = after.starts_with(c);
            after.remove_prefix(isThere ? 1 : 0);
            return isThere;
        };
        if (take(closer)) {
            skip();
            return after.empty() || std::string_view(",}]{").find(after.front()) != std::string_view::npos;
        }
        if (!take(',')) {
            return false;
        }
        if (closer == ']' || take(closer)) {
            return true;
        }
        const std::size_t keyEnd = take('"') ? after.find('"') : std::string_view::npos;
        after.remove_prefix(keyEnd == std::string_view::npos ? after.size() : keyEnd + 1);
        return take(':');
    }

    bool guessedString(char closer) {
        for (const char* const start = ++m_next; m_next != m_end; ++m_next) {
            if (*m_next != '"') {
                continue;
            }
            // This string was cut, and the next event has begun.
            if (rest().starts_with(R"("ph":)") && m_next != start) {
                return false;
            }
            if (fitsEnd(rest().substr(1), closer)) {
                return close();
            }
        }
        return false;
    }

    const char* m_next;
    const char* m_end;
    JsonObject& m_object;
    bool m_guessesQuotes;
};

} // namespace

ScanResult scanObject(std::string_view& text, JsonObject& object) {
    for (const bool guessesQuotes : {false, true}) {
        Scanner scanner(text, object, guessesQuotes);
        if (scanner.object(&object.members, 0)) {
            object.text = text.substr(0, text.size() - scanner.rest().size());
            text = scanner.rest();
            return ScanResult::Read;
        }
        if (scanner.hasRunOut()) {
            return ScanResult::NeedsMore;
        }
    }
    return ScanResult::Damaged;
}

} // namespace wg
