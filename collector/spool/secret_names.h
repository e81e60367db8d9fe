#pragma once

#include <cstdint>
#include <string_view>

namespace wg::spool {

/// What the name of an option, a variable or a field says about its value.
enum class Secrecy : std::uint8_t {
    None,
    /// As in `--video-key`, which may as well take a plain word.
    Possible,
    /// As in `--token`, which may also take a small number or a path.
    Likely,
    Certain,
    /// USER:PASSWORD, as in curl's `--user`.
    Login,
};

Secrecy secrecyOf(std::string_view name);
/// Of the next argument. An option such as `--use-auth-token` may take none.
Secrecy secrecyAfterOption(std::string_view option);
/// Whether a word that follows a secret value of `option` is another, as in `--api-keys A B`.
bool isFurtherSecret(std::string_view option, std::string_view word);
/// Whether it has the prefix and the length of some service's tokens.
bool looksLikeToken(std::string_view word);
/// The same for the key in `wandb login KEY`, which has no prefix.
bool looksLikeKey(std::string_view word);
/// Whether it is made of short words and numbers, as no generated key is.
bool isPlain(std::string_view value);
/// Whether a value is harmless even under a name of this secrecy, such as "true".
bool isHarmless(std::string_view value, Secrecy secrecy);

} // namespace wg::spool
