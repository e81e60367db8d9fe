#pragma once

#include <optional>
#include <string>

namespace wg {

/// A metric's value in the unit that suits it: "1.50 GiB", "345 GB/s", "66.6%", "1,234 cycle"; or "n/a".
std::string formatQuantity(std::optional<double> value, std::string_view unit);

} // namespace wg
