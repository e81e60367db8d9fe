#pragma once

#include "core/import/chrome/json_values.h"

#include <cstring>
#include <vector>

// Profilers print their JSON by hand, and get it wrong in ways that no JSON library forgives. This reads what they
// meant.
namespace wg {

/// A value as it stands in the file: a string with its quotes, a bare word or number, or a whole object or array.
struct JsonMember {
    std::string_view key;
    std::string_view raw;
};

/// An object's members, with those of its "args" apart. They point into the text that was scanned.
struct JsonObject {
    std::vector<JsonMember> members;
    std::vector<JsonMember> args;
    /// All of it.
    std::string_view text;
    /// It was not valid JSON, but could be read.
    bool wasRepaired = false;
    /// If not, its keys and strings are as they stand.
    bool mayHaveEscapes = false;
};

/// Empty if there is no such key. Inline, so that a literal key is compared without a call.
[[gnu::always_inline]] inline std::string_view rawOf(const std::vector<JsonMember>& members, std::string_view key) {
    for (const JsonMember& member : members) {
        if (member.key.size() == key.size() && std::memcmp(member.key.data(), key.data(), key.size()) == 0) {
            return member.raw;
        }
    }
    return {};
}

enum class ScanResult : std::uint8_t { Read, NeedsMore, Damaged };

/// Scans the object at the start of `text`, and takes it off if it could be read. Forgiven are: backslashes and quotes
/// that were not escaped, control characters, NaN and other bare words, missing values, stray commas, and numbers
/// printed in a locale.
ScanResult scanObject(std::string_view& text, JsonObject& object);

} // namespace wg
