#include "core/model/argument_secrets.h"

#include "collector/spool/secret_names.h"
#include "core/base/text.h"
#include "core/model/secrets.h"

#include <nlohmann/json.hpp>

namespace wg {
namespace {

using spool::Secrecy;

/// Deeper lists are not looked into, so they are masked whole.
constexpr int kDeepestMaskedLevel = 100;

bool isSecretUnder(Secrecy key, std::string_view text) {
    // An argument called "key" or "token" is mostly a word of the program's own.
    const bool hasSecretName = key == Secrecy::Certain || (key == Secrecy::Likely && !spool::isPlain(text));
    return hasSecretName && !spool::isHarmless(text, key);
}

/// A list may be a command's arguments, where one word says that the next is secret.
void maskAsWords(nlohmann::json& list) {
    std::vector<std::string> words;
    for (const nlohmann::json& element : list) {
        words.push_back(element.is_string() ? element.get<std::string>() : "");
    }
    for (auto element = list.begin(); std::string & word : SecretMask().maskWords(words)) {
        if (element->is_string()) {
            *element = std::move(word);
        }
        ++element;
    }
}

/// `keys` is the greatest secrecy among the keys that lead to the value.
nlohmann::json maskedValue(const nlohmann::json& value, Secrecy keys, int level) {
    if (value.is_string()) {
        const auto& text = value.get_ref<const std::string&>();
        return isSecretUnder(keys, text) ? std::string(kRedacted) : SecretMask().maskText(text);
    }
    if (value.is_primitive()) {
        return value;
    }
    if (level == kDeepestMaskedLevel) {
        return kRedacted;
    }
    nlohmann::json masked(value.type());
    if (value.is_object()) {
        for (auto member = value.begin(); member != value.end(); ++member) {
            const Secrecy own = spool::secrecyOf(member.key());
            masked[spool::maskUrls(member.key())] =
                maskedValue(*member, own == Secrecy::Login ? keys : std::max(keys, own), level + 1);
        }
        return masked;
    }
    for (const nlohmann::json& element : value) {
        masked.push_back(maskedValue(element, keys, level + 1));
    }
    maskAsWords(masked);
    return masked;
}

} // namespace

std::string maskedArgumentText(std::string_view key, std::string_view text) {
    return isSecretUnder(spool::secrecyOf(key), text) ? std::string(kRedacted) : validUtf8(SecretMask().maskText(text));
}

std::string maskedArgumentJson(std::string_view key, std::string_view json) {
    std::string valid = validUtf8(json);
    // Most are shapes, which hold no text.
    if (valid.find_first_not_of("[]0123456789,-. \r\n") == std::string::npos) {
        return valid;
    }
    const auto value = nlohmann::json::parse(valid, nullptr, false);
    if (value.is_discarded()) {
        return maskedArgumentText(key, valid);
    }
    const nlohmann::json masked = maskedValue(value, spool::secrecyOf(key), 0);
    return masked == value ? valid : masked.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace wg
