#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wg::sql {

struct Token {
    /// As it was written.
    std::string_view text;
    /// Of a keyword or an identifier: in lower case, with no quotes. Otherwise empty.
    std::string word;

    /// A keyword in lower case, or a sign. What is quoted is neither.
    [[nodiscard]] bool is(std::string_view wanted) const {
        return text.size() == wanted.size() && (word == wanted || text == wanted);
    }
};

/// Splits a statement that SQLite has accepted, and leaves out its comments. Each sign is one character.
std::vector<Token> tokensOf(std::string_view statement);

bool holdsWord(std::span<const Token> tokens, std::string_view word);

/// Folds ASCII letters only, as SQLite does.
std::string lowerCase(std::string_view text);

} // namespace wg::sql
