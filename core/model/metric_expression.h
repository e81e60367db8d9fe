#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

// Arithmetic on counters: names, whole numbers, + - * / and parentheses.
namespace wg {

using CounterLookup = std::function<std::optional<double>(std::string_view name)>;

/// Empty if a counter has no value, or the result is not finite.
std::optional<double> evaluate(std::string_view expression, const CounterLookup& valueOf);

std::vector<std::string> countersIn(std::string_view expression);

} // namespace wg
