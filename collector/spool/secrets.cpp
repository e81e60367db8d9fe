#include "collector/spool/secrets.h"

#include "collector/spool/secret_names.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

namespace wg::spool {
namespace {

constexpr std::string_view kNameBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.";
constexpr std::string_view kWordBytes = kNameBytes.substr(0, kNameBytes.size() - 1);
constexpr std::string_view kSpaces = " \t\n";
constexpr std::string_view kSpacesAndQuotes = " \t\n'\"";
/// How a shell writes a single quote inside single quotes.
constexpr std::string_view kInnerQuote = R"('\'')";
/// A shorter value would turn up by chance in other text.
constexpr std::size_t kShortestKnownValue = 6;
/// Looking ahead no further keeps the time linear.
constexpr std::size_t kLongestLookAhead = 4096;

/// Parts of one text, in order.
using Secrets = std::vector<std::string_view>;

enum class TextKind : std::uint8_t {
    /// Several words, with their quotes.
    Line,
    /// One argument. If it begins with a secret's name, all the rest is the value.
    Word,
    Output,
};

bool isAmong(std::string_view bytes, char c) {
    return bytes.find(c) != std::string_view::npos;
}

std::string_view upTo(std::string_view text, std::string_view ends) {
    return text.substr(0, text.find_first_of(ends));
}

std::string_view after(std::string_view text, std::string_view skipped) {
    return text.substr(std::min(text.find_first_not_of(skipped), text.size()));
}

std::string_view upToClosingQuote(std::string_view text, char quote) {
    std::size_t end = text.find(quote);
    while (end != std::string_view::npos) {
        if (text.substr(end).starts_with(kInnerQuote)) {
            end = text.find(quote, end + kInnerQuote.size());
        } else if (quote == '"' && text.substr(0, end).ends_with('\\')) {
            end = text.find(quote, end + 1);
        } else {
            break;
        }
    }
    return text.substr(0, end);
}

/// What stands inside the quotes that `text` begins with, if it does.
std::optional<std::string_view> quotedValue(std::string_view text) {
    if (text.starts_with(kInnerQuote)) {
        return upTo(text.substr(kInnerQuote.size()), "'");
    }
    if (text.starts_with("\\\"")) {
        return upTo(text.substr(2), "\\");
    }
    if (text.starts_with('\'') || text.starts_with('"')) {
        return upToClosingQuote(text.substr(1), text.front());
    }
    return std::nullopt;
}

bool looksLikeOption(std::string_view word) {
    return word.starts_with("--") || (word.starts_with('-') && word.size() <= 2);
}

/// As a shell's -c and -euxc do.
bool takesScript(std::string_view option) {
    return option.starts_with('-') && option.ends_with('c') && after(option.substr(1), "aefilnpuvx") == "c";
}

/// `rest` follows the scheme's "://".
std::optional<std::string_view> credentialsOf(std::string_view scheme, std::string_view rest) {
    const std::string_view url = upTo(rest.substr(0, kLongestLookAhead), kSpacesAndQuotes);
    const std::string_view authority = upTo(url, "/?#");
    const std::size_t colon = authority.find(':');
    const bool hasColon = colon != std::string_view::npos && !authority.starts_with('[');
    std::size_t at = authority.rfind('@');
    if (at == std::string_view::npos && hasColon && !after(authority.substr(colon + 1), "0123456789").empty()) {
        // It is no port, so it is a password with a slash that nobody escaped.
        at = url.find('@');
    }
    // On the web a lone user is a token. Elsewhere, as in ssh://git@host, it is a user.
    const bool isWeb = scheme.ends_with("http") || scheme.ends_with("https");
    const bool isSecret = isWeb || (hasColon && colon < at);
    if (at == std::string_view::npos || at == 0 || !isSecret || url.substr(at).starts_with("@sha256:")) {
        return std::nullopt;
    }
    return url.substr(0, at);
}

std::optional<std::string_view> secretIn(std::string_view value, Secrecy secrecy) {
    if (secrecy == Secrecy::Login) {
        // Python's -u is followed by a script.
        if (upTo(value, ":").find('/') != std::string_view::npos) {
            return std::nullopt;
        }
        value = value.substr(std::min(upTo(value, ":").size() + 1, value.size()));
    }
    return isHarmless(value, secrecy) ? std::nullopt : std::optional(value);
}

/// A name in a text, with what stands on either side.
struct NameInText {
    std::string_view before;
    std::string_view name;
    std::string_view rest;

    [[nodiscard]] bool isUrlParameter() const {
        return rest.starts_with('=') && (before.ends_with('?') || before.ends_with('&'));
    }
    [[nodiscard]] bool followsQuote() const { return before.ends_with('\'') || before.ends_with('"'); }
    [[nodiscard]] bool beginsScript() const {
        constexpr std::size_t kLongestOption = 16;
        const std::string_view near = before.substr(before.size() - std::min(before.size(), kLongestOption));
        const std::size_t dash = near.rfind('-');
        return dash != std::string_view::npos && near.substr(0, near.size() - 1).ends_with(' ') &&
               takesScript(upTo(near.substr(dash), kSpaces));
    }
    /// As a key is in JSON.
    [[nodiscard]] bool isQuoted() const { return followsQuote() && after(rest, "\\").starts_with(before.back()); }

    [[nodiscard]] Secrecy secrecy() const {
        const bool signsUrl = isUrlParameter() && (name == "sig" || name.ends_with("ignature"));
        if (signsUrl) {
            return Secrecy::Certain;
        }
        return name.starts_with('-') && rest.starts_with(' ') ? secrecyAfterOption(name) : secrecyOf(name);
    }

    /// The text from where its value begins, if one is given to it.
    [[nodiscard]] std::optional<std::string_view> valueOnwards() const {
        const std::string_view sign = isQuoted() ? after(rest, "\\").substr(1) : rest;
        const bool isHeader =
            ((name.front() >= 'A' && name.front() <= 'Z') || name.starts_with("x-") || name == "authorization") &&
            !sign.starts_with("::");
        if (sign.starts_with('=')) {
            return sign.substr(1);
        }
        if (sign.starts_with(" = ") || sign.starts_with(" : ")) {
            return sign.substr(3);
        }
        if (sign.starts_with(": ") || (sign.starts_with(':') && (isQuoted() || isHeader))) {
            return after(sign.substr(1), kSpaces);
        }
        const std::string_view next = after(sign, kSpaces);
        const bool isOptionWithValue =
            name.starts_with('-') && next.size() < sign.size() && !looksLikeOption(upTo(next.substr(0, 3), kSpaces));
        return isOptionWithValue ? std::optional(next) : std::nullopt;
    }

    [[nodiscard]] std::string_view cutValue(std::string_view onwards, TextKind kind) const {
        // Hydra puts a plus before a name.
        if (kind == TextKind::Word && after(before.substr(0, 3), "+").empty() && !rest.starts_with(' ')) {
            return onwards;
        }
        if (const std::optional<std::string_view> quoted = quotedValue(onwards)) {
            return *quoted;
        }
        if (isUrlParameter()) {
            return upTo(onwards, "&# \t\n'\"");
        }
        if (isQuoted()) {
            return upTo(onwards, ",} \t\n");
        }
        // As in Slurm's --export=ALL,NAME=VALUE,OTHER=VALUE.
        if (before.ends_with(',')) {
            return upTo(onwards, ", \t\n'\"");
        }
        // The quote may enclose one argument, or a script that begins with an assignment.
        if (followsQuote() && !beginsScript()) {
            return upToClosingQuote(onwards, before.back());
        }
        const std::string_view word = upTo(onwards, kSpacesAndQuotes);
        if (const std::string_view next = onwards.substr(word.size());
            next.starts_with(' ') && (word == "Bearer" || word == "Basic")) {
            return upTo(next.substr(1), kSpacesAndQuotes);
        }
        return word.substr(0, word.size() - (word.ends_with(';') ? 1 : 0));
    }
};

std::optional<std::string_view> secretOfUrl(const NameInText& found) {
    if (found.rest.starts_with("://")) {
        return credentialsOf(found.name, found.rest.substr(3));
    }
    if (found.isUrlParameter() && found.secrecy() != Secrecy::None) {
        return secretIn(found.cutValue(found.rest.substr(1), TextKind::Line), found.secrecy());
    }
    return std::nullopt;
}

std::optional<std::string_view> secretAt(const NameInText& found, TextKind kind) {
    if (found.rest.starts_with("://")) {
        return secretOfUrl(found);
    }
    if (looksLikeToken(found.name) || (found.before.ends_with("login ") && looksLikeKey(found.name))) {
        return found.name;
    }
    const std::optional<std::string_view> onwards = found.valueOnwards();
    const Secrecy secrecy = onwards ? found.secrecy() : Secrecy::None;
    const bool isPassedOver = kind == TextKind::Output && secrecy < Secrecy::Certain && !found.isUrlParameter();
    return secrecy == Secrecy::None || isPassedOver ? std::nullopt : secretIn(found.cutValue(*onwards, kind), secrecy);
}

/// `before` and `rest` stand on either side of a secret value of `option`.
std::optional<std::string_view> furtherSecretOf(std::string_view option, std::string_view before,
                                                std::string_view rest) {
    // Only the value's own quote is passed: any other ends the script that the option is in.
    const std::string_view quote = before.substr(before.find_last_not_of("'\"\\") + 1);
    if (!rest.starts_with(quote) || !rest.substr(quote.size()).starts_with(' ')) {
        return std::nullopt;
    }
    const std::string_view onwards = after(rest.substr(quote.size()), " ");
    const std::string_view word = quotedValue(onwards).value_or(upTo(onwards, " \t\n'\";&|<>)"));
    return isFurtherSecret(option, word) ? std::optional(word) : std::nullopt;
}

/// `secretOf` gives the secret that a name is, or leads to.
template <typename SecretOf>
Secrets scan(std::string_view text, SecretOf secretOf) {
    Secrets secrets;
    for (std::size_t start = text.find_first_of(kNameBytes); start != std::string_view::npos;) {
        std::size_t end = std::min(text.find_first_not_of(kNameBytes, start), text.size());
        const NameInText found{text.substr(0, start), text.substr(start, end - start), text.substr(end)};
        const bool mayTakeSeveral = found.name.starts_with("--") && found.rest.starts_with(' ');
        for (std::optional<std::string_view> secret = secretOf(found); secret;) {
            secrets.push_back(*secret);
            const std::string_view before(text.data(), secret->data());
            end = before.size() + secret->size();
            secret = mayTakeSeveral ? furtherSecretOf(found.name, before, text.substr(end)) : std::nullopt;
        }
        start = text.find_first_of(kNameBytes, end);
    }
    return secrets;
}

Secrets secretsOfText(std::string_view text, TextKind kind) {
    return scan(text, [kind](const NameInText& found) { return secretAt(found, kind); });
}

Secrets secretsOfWord(std::string_view previous, std::string_view word) {
    const bool followsOption = previous.starts_with('-') && after(previous, kNameBytes).empty();
    if (const Secrecy secrecy = followsOption ? secrecyAfterOption(previous) : Secrecy::None;
        secrecy != Secrecy::None && !looksLikeOption(word)) {
        if (const std::optional<std::string_view> secret = secretIn(word, secrecy)) {
            return {*secret};
        }
    }
    if (previous == "login" && looksLikeKey(word)) {
        return {word};
    }
    return secretsOfText(word, takesScript(previous) ? TextKind::Line : TextKind::Word);
}

/// Those of each word.
std::vector<Secrets> secretsOfWords(std::span<const std::string> words) {
    std::vector<Secrets> secrets;
    std::string_view previous;
    std::string_view secretOption;
    for (const std::string& word : words) {
        if (!secretOption.empty() && isFurtherSecret(secretOption, word)) {
            secrets.push_back({word});
        } else {
            secrets.push_back(secretsOfWord(previous, word));
            const bool isSecretValue = previous.starts_with("--") && secrets.back() == Secrets{word} &&
                                       secrecyAfterOption(previous) != Secrecy::None;
            secretOption = isSecretValue ? previous : "";
        }
        previous = word;
    }
    return secrets;
}

std::string without(std::string_view text, const Secrets& secrets) {
    std::string masked;
    for (const std::string_view secret : secrets) {
        const auto start = static_cast<std::size_t>(secret.data() - text.data());
        masked.append(text.substr(0, start)).append(kRedacted);
        text.remove_prefix(start + secret.size());
    }
    return masked.append(text);
}

} // namespace

void SecretMask::learn(std::span<const std::string> words) {
    for (const Secrets& secrets : secretsOfWords(words)) {
        for (const std::string_view secret : secrets) {
            if (secret.size() >= kShortestKnownValue && secret != kRedacted) {
                m_values.emplace(secret);
            }
        }
    }
}

void SecretMask::learnEnvironment() {
    std::vector<std::string> assignments;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        assignments.emplace_back(*entry);
    }
    learn(assignments);
}

std::string SecretMask::withoutKnownValues(std::string text) const {
    // From the last, since a value sorts after any other that it begins with.
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot parse views::reverse.
    for (auto value = m_values.rbegin(); value != m_values.rend(); ++value) {
        Secrets places;
        for (std::size_t start = text.find(*value); start != std::string::npos;) {
            const std::size_t end = start + value->size();
            // As in -pSECRET.
            const bool followsLetterOption = start >= 2 && text[start - 2] == '-' && text[start - 1] != '-' &&
                                             (start == 2 || text[start - 3] == ' ');
            const bool beginsWord = start == 0 || !isAmong(kWordBytes, text[start - 1]) || followsLetterOption;
            const bool endsWord = end == text.size() || !isAmong(kWordBytes, text[end]);
            // A password such as "postgres" is no secret where it names a folder.
            const bool isInPath = (start > 0 && text[start - 1] == '/') || text[end] == '/';
            if (beginsWord && endsWord && (!isInPath || !isPlain(*value))) {
                places.push_back(std::string_view(text).substr(start, value->size()));
            }
            start = text.find(*value, end);
        }
        if (!places.empty()) {
            text = without(text, places);
        }
    }
    return text;
}

std::vector<std::string> SecretMask::maskWords(std::span<const std::string> words) const {
    std::vector<std::string> masked;
    for (const Secrets& secrets : secretsOfWords(words)) {
        masked.push_back(withoutKnownValues(without(words[masked.size()], secrets)));
    }
    return masked;
}

std::string SecretMask::maskText(std::string_view text) const {
    // Known values first: in a line with no quotes, nothing else tells where one that holds a space ends.
    const std::string line = withoutKnownValues(std::string(text));
    return without(line, secretsOfText(line, TextKind::Line));
}

std::string SecretMask::maskOutput(std::string_view text) const {
    const std::string line = withoutKnownValues(std::string(text));
    return without(line, secretsOfText(line, TextKind::Output));
}

std::string maskUrls(std::string_view text) {
    return text.find("://") == std::string_view::npos ? std::string(text) : without(text, scan(text, secretOfUrl));
}

} // namespace wg::spool
