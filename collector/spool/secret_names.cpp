#include "collector/spool/secret_names.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace wg::spool {
namespace {

// Each list has a space before and after every word.

/// Secret wherever they stand in a name, also as the end of a word, as in PGPASSWORD.
constexpr auto kCertainEndings = std::to_array<std::string_view>(
    {"password", "passwd", "passphrase", "secret", "apikey", "accesskey", "apitoken", "authtoken", "accesstoken"});
/// Secret as the last word of a name. People choose these, so they may be plain words.
constexpr std::string_view kPasswordWords =
    " pass pwd pw auth authorization bearer cookie credential credentials creds pat jwt secrets passcode ";
constexpr auto kKeyWords = std::to_array<std::string_view>({"key", "keys", "token", "tokens"});
/// Before a key word they make it a credential, whatever follows.
constexpr std::string_view kCredentialQualifiers = " api access auth ";
/// On either side of a key word they make it a credential.
constexpr std::string_view kServices =
    " hf huggingface face hub wandb comet neptune mlflow kaggle openai anthropic github gitlab gh aws azure gcp google "
    "ngc nvidia docker registry pypi npm vault slack jupyter bot session refresh bearer private license client service "
    "app account admin db ssh encryption signing master ";
/// Before one of those words they make it a term of language models or of data, as in --eos-token and --sort-key.
constexpr std::string_view kOrdinaryQualifiers =
    " eos bos eot eod pad unk mask sep cls stop start end special per max min num first last next image prefix "
    "placeholder sort json text input output label prompt target source group partition primary foreign data dataset "
    "column cache hash index metric model state config content question answer response public forward backward "
    "second single two multi warmup ";
/// As the last word, they say that the value is about a secret and is not one.
constexpr std::string_view kDescribingWords =
    " file files path dir folder name env var stdin type length len size count id url uri sock socket mode method ";
/// They tell one token from another, as in HF_TOKEN_READ.
constexpr std::string_view kVariantWords = " prod production dev test staging read write old new value base64 b64 ";
constexpr std::string_view kSwitchVerbs = " use no ask with without enable disable require skip add ";
constexpr std::string_view kHarmlessValues = " true false none null auto on off yes no ";
constexpr auto kPluralEndings = std::to_array<std::string_view>({"keys", "tokens", "secrets", "passwords"});
/// More letters and digits in a row than this were generated, not chosen.
constexpr std::size_t kLongestWord = 15;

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

bool isKeyWord(std::string_view word) {
    return std::ranges::count(kKeyWords, word) > 0;
}

/// Takes "wandbkey" apart.
std::vector<std::string> withKeyWordsApart(const std::vector<std::string>& words) {
    std::vector<std::string> parts;
    for (const std::string& word : words) {
        const auto* const ending = std::ranges::find_if(kKeyWords, [&](auto each) { return word.ends_with(each); });
        const std::string stem = ending == kKeyWords.end() ? "" : word.substr(0, word.size() - ending->size());
        if (!stem.empty() && (ending->starts_with("token") || isListed(kServices, stem) || stem == "api")) {
            parts.insert(parts.end(), {stem, std::string(*ending)});
        } else {
            parts.push_back(word);
        }
    }
    return parts;
}

Secrecy secrecyOfWord(const std::string& previous, const std::string& word, const std::string& next) {
    if (std::ranges::any_of(kCertainEndings, [&](auto ending) { return word.ends_with(ending); })) {
        return Secrecy::Certain;
    }
    if (isListed(kOrdinaryQualifiers, previous)) {
        return Secrecy::None;
    }
    if (!isKeyWord(word)) {
        return next.empty() && isListed(kPasswordWords, word) ? Secrecy::Likely : Secrecy::None;
    }
    if (isListed(kCredentialQualifiers, previous)) {
        return Secrecy::Certain;
    }
    const bool isAlone = previous.empty() && next.empty() && !word.ends_with('s');
    return isAlone || isListed(kServices, previous) || isListed(kServices, next) ? Secrecy::Likely : Secrecy::Possible;
}

} // namespace

Secrecy secrecyOf(std::string_view name) {
    if (name == "-u" || name == "--user" || name == "--proxy-user") {
        return Secrecy::Login;
    }
    const std::vector<std::string> words = withKeyWordsApart(wordsOf(name));
    if (words.empty() || name == "PWD" || isListed(kDescribingWords, words.back())) {
        return Secrecy::None;
    }
    Secrecy secrecy = Secrecy::None;
    for (std::size_t at = 0; at < words.size(); ++at) {
        secrecy = std::max(
            secrecy, secrecyOfWord(at > 0 ? words[at - 1] : "", words[at], at + 1 < words.size() ? words[at + 1] : ""));
    }
    // Variables seldom name a column or a word, and often a service that no list has.
    const bool isVariable = !name.starts_with('-') && std::ranges::none_of(name, isLower);
    return secrecy == Secrecy::Possible && isVariable && (words.back() == "key" || words.back() == "token")
               ? Secrecy::Likely
               : secrecy;
}

Secrecy secrecyAfterOption(std::string_view option) {
    const Secrecy secrecy = secrecyOf(option);
    const bool mayBeSwitch = secrecy != Secrecy::None && isListed(kSwitchVerbs, wordsOf(option).front());
    return mayBeSwitch ? Secrecy::Possible : secrecy;
}

bool isFurtherSecret(std::string_view option, std::string_view word) {
    if (word.starts_with('-') || longestUnbrokenRun(word) == 0) {
        return false;
    }
    if (std::ranges::any_of(kPluralEndings, [option](auto ending) { return option.ends_with(ending); })) {
        return !isHarmless(word, Secrecy::Likely);
    }
    // vLLM's --api-key takes several too, but after such a name the next word is more often a file or a model.
    return longestUnbrokenRun(word) > kLongestWord && word.find_first_of("./=") == std::string_view::npos;
}

bool looksLikeToken(std::string_view word) {
    return std::ranges::any_of(kTokenShapes, [word](const TokenShape& shape) {
        return word.starts_with(shape.prefix) && longestUnbrokenRun(word) >= shape.unbrokenBytes;
    });
}

bool looksLikeKey(std::string_view word) {
    constexpr std::size_t kShortestKey = 32;
    return longestUnbrokenRun(word) >= kShortestKey;
}

bool isPlain(std::string_view value) {
    char previous = ' ';
    char beforePrevious = ' ';
    for (const char c : value) {
        const bool mixesDigits = isAlphanumeric(previous) && isAlphanumeric(c) && isDigit(previous) != isDigit(c);
        const bool mixesCases =
            (isLower(previous) && isUpper(c)) || (isUpper(beforePrevious) && isUpper(previous) && isLower(c));
        if (mixesDigits || mixesCases) {
            return false;
        }
        beforePrevious = std::exchange(previous, c);
    }
    return longestUnbrokenRun(value) <= kLongestWord;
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
    const bool isPath = value.starts_with("./") || value.starts_with("../") || value.starts_with("~/") ||
                        (value.starts_with('/') && (value.find('.') != std::string_view::npos ||
                                                    std::ranges::none_of(value, isUpper) || isPlain(value)));
    if (secrecy == Secrecy::Possible) {
        return isPath || value.size() <= kLongestHarmlessWord || isPlain(value);
    }
    return secrecy == Secrecy::Likely && (isPath || (value.size() <= kMostHarmlessDigits && isNumber(value)));
}

} // namespace wg::spool
