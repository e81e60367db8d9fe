#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8; // NOLINT(readability-identifier-naming)

namespace wg {

/// Perl's syntax. std::regex overflows the stack on the longest kernel names.
class Regex {
public:
    /// Throws `Error` if it is malformed.
    explicit Regex(const std::string& pattern);

    [[nodiscard]] bool isFoundIn(std::string_view text) const;
    /// The first match and then each group, empty where it took no part. Nothing at all if there is no match.
    [[nodiscard]] std::vector<std::string> capture(std::string_view text) const;

private:
    std::shared_ptr<pcre2_real_code_8> m_code;
};

} // namespace wg
