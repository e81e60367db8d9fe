#pragma once

#include "core/analysis/compare/comparison.h"

// Both need the comparison's rows.
namespace wg {

std::vector<Caveat> caveatsOf(const Comparison& comparison);

/// Why the sides cannot be compared at all, or nothing. A range that both have and that `by` names is enough in common.
std::string obstacleTo(const Comparison& comparison, const std::string& by);

} // namespace wg
