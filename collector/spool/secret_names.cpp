#include "collector/spool/secret_names.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace wg::spool {
namespace {

// Each list has a space before and after every word.

/// Secret wherever they stand in a name, also as the end of a word, as in PGPASSWORD.
constexpr auto kCertainEndings = std::to_array<std::string_view>(
    {"password", "passwd", "passphrase", "secret", "apikey", "accesskey", "apitoken", "authtoken", "accesstoken"});
/// Secret as the last word of a name.
constexpr std::string_view kLikelyWords = " token key pass pwd pw auth authorization bearer cookie credential "
                                          "credentials creds pat jwt secrets passcode ";
/// Before "key" or "token" they make it a credential, whatever follows.
constexpr std::string_view kCredentialQualifiers = " api access auth ";
/// Before a likely word they make it a term of language models or of data, as in --eos-token and --sort-key.
constexpr std::string_view kOrdinaryQualifiers =
    " eos bos eot eod pad unk mask sep cls stop start end special per max min num first last next image prefix "
    "placeholder sort json text input output label prompt target source group partition primary foreign data dataset "
    "column cache hash index metric model state config content question answer response public forward backward "
    "second single two multi ";
/// As the last word, they say that the value is about a secret and is not one.
constexpr std::string_view kDescribingWords =
    " file files path dir folder name env var stdin type length len size count id url uri sock socket mode method ";
/// They tell one token from another, as in HF_TOKEN_READ.
constexpr std::string_view kVariantWords = " prod production dev test staging read write old new value base64 b64 ";
constexpr std::string_view kSwitchVerbs = " use no ask with without enable disable require skip add ";
constexpr std::string_view kHarmlessValues = " true false none null auto on off yes no ";

struct TokenShape {
    std::string_view prefix;
    /// The fewest letters and digits that stand in a row in it.
    std::size_t unbrokenBytes;
};
constexpr auto kTokenShapes = std::to_array<TokenShape>({{"hf_", 30},
                                                         {"sk-", 20},
                                                         {"ghp_", 30},
                                                         {"gho_", 30},
                                                         {"ghs_", 30},
                                                         {"github_pat_", 20},
                                                         {"glpat-", 12},
                                                         {"xoxb-", 20},
                                                         {"xoxp-", 20},
                                                         {"nvapi-", 16},
                                                         {"AKIA", 20},
                                                         {"eyJ", 20}});

// Not <cctype>: the profiled program chooses the locale.
constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isUpper(char c) {
    return c >= 'A' && c <= 'Z';
}
constexpr bool isLower(char c) {
    return c >= 'a' && c <= 'z';
}
constexpr bool isAlphanumeric(char c) {
    return isDigit(c) || isUpper(c) || isLower(c);
}
constexpr char toLower(char c) {
    return isUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
}

bool isListed(std::string_view list, const std::string& word) {
    return list.find(' ' + word + ' ') != std::string_view::npos;
}

bool isNumber(std::string_view word) {
    return std::ranges::all_of(word, isDigit);
}

/// "--wandb.apiKey2" gives "wandb", "api" and "key".
std::vector<std::string> wordsOf(std::string_view name) {
    std::vector<std::string> words;
    char previous = ' ';
    for (const char c : name) {
        if (isAlphanumeric(c)) {
            if (!isAlphanumeric(previous) || (isUpper(c) && isLower(previous))) {
                words.emplace_back();
            }
            words.back() += toLower(c);
        }
        previous = c;
    }
    while (!words.empty() && (isNumber(words.back()) || isListed(kVariantWords, words.back()))) {
        words.pop_back();
    }
    if (!words.empty()) {
        words.back().erase(words.back().find_last_not_of("0123456789") + 1);
    }
    return words;
}

std::size_t longestUnbrokenRun(std::string_view word) {
    std::size_t longest = 0;
    for (std::size_t current = 0; const char c : word) {
        current = isAlphanumeric(c) ? current + 1 : 0;
        longest = std::max(longest, current);
    }
    return longest;
}

} // namespace

Secrecy secrecyOf(std::string_view name) {
    if (name == "-u" || name == "--user" || name == "--proxy-user") {
        return Secrecy::Login;
    }
    const std::vector<std::string> words = wordsOf(name);
    if (words.empty() || isListed(kDescribingWords, words.back())) {
        return Secrecy::None;
    }
    std::string previous;
    for (const std::string& word : words) {
        const bool isCredential = (word == "key" || word == "token") && isListed(kCredentialQualifiers, previous);
        if (isCredential || std::ranges::any_of(kCertainEndings, [&](auto ending) { return word.ends_with(ending); })) {
            return Secrecy::Certain;
        }
        previous = word;
    }
    const bool isOrdinary = words.size() > 1 && isListed(kOrdinaryQualifiers, words[words.size() - 2]);
    const bool isLikely = isListed(kLikelyWords, words.back()) || words.back().ends_with("token");
    return isLikely && !isOrdinary ? Secrecy::Likely : Secrecy::None;
}

bool isSwitch(std::string_view option) {
    const std::vector<std::string> words = wordsOf(option);
    return !words.empty() && isListed(kSwitchVerbs, words.front());
}

bool looksLikeToken(std::string_view word) {
    return std::ranges::any_of(kTokenShapes, [word](const TokenShape& shape) {
        return word.starts_with(shape.prefix) && longestUnbrokenRun(word) >= shape.unbrokenBytes;
    });
}

bool isHarmless(std::string_view value, Secrecy secrecy) {
    constexpr std::size_t kLongestHarmlessWord = 5;
    constexpr std::size_t kMostHarmlessDigits = 3;
    std::string lowered(value.substr(0, kLongestHarmlessWord + 1));
    std::ranges::transform(lowered, lowered.begin(), toLower);
    if (value.empty() || (value.size() <= kLongestHarmlessWord && isListed(kHarmlessValues, lowered))) {
        return true;
    }
    if (secrecy == Secrecy::Login) {
        // As in docker's --user 1000:1000, and in an address with a port.
        return isNumber(value) || value.starts_with("//");
    }
    // Base64 may begin with a slash too, but has no dot.
    const bool isPath =
        value.starts_with("./") || value.starts_with("../") || value.starts_with("~/") ||
        (value.starts_with('/') && (value.find('.') != std::string_view::npos || std::ranges::none_of(value, isUpper)));
    return secrecy == Secrecy::Likely && (isPath || (value.size() <= kMostHarmlessDigits && isNumber(value)));
}

} // namespace wg::spool
