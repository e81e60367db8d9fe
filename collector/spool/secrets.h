#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Beside the spool's format because a command line is masked before the collector writes it.
namespace wg::spool {

/// Stands for a secret. It needs no quoting in a shell, a URL or a page.
inline constexpr std::string_view kRedacted = "REDACTED";

/// Masks the values of options and variables with secret names, credentials in URLs, and well-known kinds of token.
/// Masking twice gives the same as masking once.
class SecretMask {
public:
    /// The secrets among these arguments or assignments are masked from now on wherever they stand.
    void learn(std::span<const std::string> words);
    /// The same for the variables of this process.
    void learnEnvironment();

    /// Arguments, or NAME=VALUE assignments.
    [[nodiscard]] std::vector<std::string> maskWords(std::span<const std::string> words) const;
    /// A command line in one piece.
    [[nodiscard]] std::string maskText(std::string_view text) const;
    /// A line that a program printed. There a plain "key" or "token" is too often innocent to go by.
    [[nodiscard]] std::string maskOutput(std::string_view text) const;

private:
    [[nodiscard]] std::string withoutKnownValues(std::string text) const;

    std::set<std::string> m_values;
};

/// For text in which anything else that looks like an assignment is innocent, such as the name of a range.
std::string maskUrls(std::string_view text);

} // namespace wg::spool
