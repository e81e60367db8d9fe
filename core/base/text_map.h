#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace wg {

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

/// It can be searched for a `string_view` without copying that.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

} // namespace wg
