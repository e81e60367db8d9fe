#pragma once

#include <string>
#include <string_view>

namespace wg {

/// The text of an event's argument as valid UTF-8, without what it or its key shows to be secret.
std::string maskedArgumentText(std::string_view key, std::string_view text);
/// The same for a list or an object, which keeps its structure. One with no secret is given back as it is.
std::string maskedArgumentJson(std::string_view key, std::string_view json);

} // namespace wg
