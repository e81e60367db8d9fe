#pragma once

#include "core/run/debug/mi.h"

namespace wg::debug {

/// A line of a file, or else a function.
struct Spot {
    std::string file;
    std::int64_t line = 0;
    std::string function;

    bool operator==(const Spot&) const = default;
};

struct Breakpoint {
    enum class Binding : std::uint8_t { Bound, Moved, Waiting, BadCondition };

    std::int64_t number = 0;
    /// Where it was put, and where it stops.
    Spot wanted;
    Spot actual;
    std::string condition;
    Binding binding = Binding::Waiting;
    std::int64_t hits = 0;

    [[nodiscard]] bool canStop() const { return binding == Binding::Bound || binding == Binding::Moved; }
    /// In a few words.
    [[nodiscard]] std::string describeBinding() const;
    /// Takes GDB's description of it. `wanted` stays, unless it is empty.
    void update(const MiValue& description);
};

/// The condition that holds in one GPU thread. Each is "3" or "(3,1,0)". Empty if either is not.
std::optional<std::string> threadCondition(std::string_view block, std::string_view thread);
/// "(3,1,0)" from the same forms.
std::optional<std::string> coordinatesOf(std::string_view text);

} // namespace wg::debug
