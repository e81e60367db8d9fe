#pragma once

#include <string>
#include <vector>

namespace wg::test {

/// One parser, for libFuzzer and for the quick seeded tests. Both functions use the current folder.
struct FuzzTarget {
    std::string_view name;
    /// Writes what `run` needs, and returns valid inputs.
    std::vector<std::string> (*prepare)();
    /// It may throw `Error`; anything else is a bug.
    void (*run)(const std::string& bytes);
};

std::vector<std::string_view> fuzzTargetNames();
const FuzzTarget& fuzzTarget(std::string_view name);

} // namespace wg::test
