#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// GDB's machine interface: one record to a line.
namespace wg::debug {

/// Text, a tuple or a list. Members keep their order, and names may repeat or be empty.
struct MiValue {
    std::string name;
    std::string text;
    std::vector<MiValue> members;

    /// The first of that name, or an empty value.
    const MiValue& operator[](std::string_view member) const;
    [[nodiscard]] std::int64_t number() const;
};

struct MiRecord {
    /// ^ a result, * a change of state, = a notice, ~ console text, & GDB's log, @ the target's output.
    char type = 0;
    /// Of the command that it answers, or 0.
    std::int64_t token = 0;
    /// Its name is the class, such as "done". A stream record has only text.
    MiValue value;
};

/// Empty for the prompt, and for anything that is not a record.
std::optional<MiRecord> parseMi(std::string_view line);

/// As one argument of a command.
std::string miQuoted(std::string_view text);

} // namespace wg::debug
