#pragma once

#include "core/analysis/compare/comparison.h"

#include <ostream>

namespace wg {

/// `maxRows` limits each group; 0 is no limit.
void writeComparisonTable(std::ostream& out, const Comparison& comparison, std::size_t maxRows);
/// For a pull request.
void writeComparisonMarkdown(std::ostream& out, const Comparison& comparison, std::size_t maxRows);

void writeComparisonCsv(std::ostream& out, const Comparison& comparison);
void writeComparisonJson(std::ostream& out, const Comparison& comparison);

} // namespace wg
