#pragma once

#include <cstdint>
#include <string_view>

namespace wg::spool {

/// What the name of an option, a variable or a field says about its value.
enum class Secrecy : std::uint8_t {
    None,
    /// As in `--token`, which may also take a small number or a path.
    Likely,
    Certain,
    /// USER:PASSWORD, as in curl's `--user`.
    Login,
};

Secrecy secrecyOf(std::string_view name);
/// Whether an option such as `--use-auth-token` takes no value.
bool isSwitch(std::string_view option);
/// Whether it has the prefix and the length of some service's tokens.
bool looksLikeToken(std::string_view word);
/// Whether a value is harmless even under a name of this secrecy, such as "true".
bool isHarmless(std::string_view value, Secrecy secrecy);

} // namespace wg::spool
