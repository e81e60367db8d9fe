#pragma once

#include "core/analysis/compare/comparison.h"

#include <ostream>

namespace wg {

/// One web page that needs no other file, and whose size is bounded. `maxRows` limits each table; 0 is the most.
void writeComparisonPage(std::ostream& out, const Comparison& comparison, std::size_t maxRows);

} // namespace wg
