#include "core/storage/sql/sql_tokens.h"

#include <algorithm>

namespace wg::sql {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isOfWord(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$' ||
           static_cast<unsigned char>(c) >= 0x80;
}

std::size_t lengthThrough(std::string_view text, std::string_view end, std::size_t from) {
    const std::size_t found = text.find(end, from);
    return found == std::string_view::npos ? text.size() : found + end.size();
}

/// A doubled quote stands for itself.
std::size_t quotedLength(std::string_view text) {
    std::size_t length = 0;
    while (length < text.size() && text[length] == text.front()) {
        length = lengthThrough(text, text.substr(0, 1), length + 1);
    }
    return length;
}

Token firstTokenOf(std::string_view text) {
    const char first = text.front();
    if (first == '\'') {
        return {text.substr(0, quotedLength(text)), {}};
    }
    if (first == '"' || first == '`' || first == '[') {
        const std::size_t length = first == '[' ? lengthThrough(text, "]", 1) : quotedLength(text);
        return {text.substr(0, length), lowerCase(text.substr(1, length - 2))};
    }
    if (!isOfWord(first)) {
        return {text.substr(0, 1), {}};
    }
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, isOfWord));
    return {word, isDigit(first) ? std::string() : lowerCase(word)};
}

} // namespace

std::vector<Token> tokensOf(std::string_view statement) {
    std::vector<Token> tokens;
    while (!statement.empty()) {
        std::size_t length = 1;
        if (statement.starts_with("--")) {
            length = lengthThrough(statement, "\n", 2);
        } else if (statement.starts_with("/*")) {
            length = lengthThrough(statement, "*/", 2);
        } else if (static_cast<unsigned char>(statement.front()) > ' ') {
            length = tokens.emplace_back(firstTokenOf(statement)).text.size();
        }
        statement.remove_prefix(length);
    }
    return tokens;
}

bool holdsWord(std::span<const Token> tokens, std::string_view word) {
    return std::ranges::find(tokens, word, &Token::word) != tokens.end();
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

} // namespace wg::sql
