#pragma once

#include <nlohmann/json.hpp>

#include <optional>

namespace wg {

using Json = nlohmann::ordered_json;

/// Unknown is null.
inline Json jsonOf(std::optional<std::int64_t> value) {
    return value ? Json(*value) : Json();
}

/// An `indent` of -1 gives one line.
inline std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace wg
