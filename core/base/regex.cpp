#include "core/base/regex.h"

#include "core/base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace wg {

Regex::Regex(const std::string& pattern) {
    int error = 0;
    PCRE2_SIZE position = 0;
    m_code = {
        pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.c_str()), pattern.size(), 0, &error, &position, nullptr),
        pcre2_code_free};
    if (!m_code) {
        std::array<PCRE2_UCHAR, 256> reason{};
        pcre2_get_error_message(error, reason.data(), reason.size());
        throw Error("'{}' is not a regular expression: {}.", pattern, reinterpret_cast<const char*>(reason.data()));
    }
}

bool Regex::isFoundIn(std::string_view text) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(pcre2_match_data_create(1, nullptr),
                                                                               pcre2_match_data_free);
    return pcre2_match(m_code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0, match.get(),
                       nullptr) >= 0;
}

std::vector<std::string> Regex::capture(std::string_view text) const {
    const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
        pcre2_match_data_create_from_pattern(m_code.get(), nullptr), pcre2_match_data_free);
    const int groups =
        pcre2_match(m_code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0, match.get(), nullptr);
    std::vector<std::string> parts(groups > 0 ? pcre2_get_ovector_count(match.get()) : 0);
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match.get());
    for (std::size_t group = 0; std::cmp_less(group, groups); ++group, bounds += 2) {
        parts[group] = bounds[0] == PCRE2_UNSET ? "" : text.substr(bounds[0], bounds[1] - bounds[0]);
    }
    return parts;
}

} // namespace wg
