#pragma once

#include "core/analysis/compare/comparison.h"
#include "core/output/table/text_page.h"

#include <ostream>

namespace wg {

/// `maxRows` limits each table for people; 0 is no limit.
void writeComparison(std::ostream& out, const Comparison& comparison, ReportFormat format, std::size_t maxRows);

// Its parts.
void writeVerdict(table::TextPage& page, const Comparison& comparison);
std::string_view waterfallTitle(const Comparison& comparison);
void writeChanges(table::TextPage& page, const Comparison& comparison, std::size_t maxRows);
void writeComparisonCsv(std::ostream& out, const Comparison& comparison);
void writeComparisonJson(std::ostream& out, const Comparison& comparison);

} // namespace wg
