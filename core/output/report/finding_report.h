#pragma once

#include "core/analysis/summary/finding.h"
#include "core/output/table/text_page.h"

namespace wg {

/// Shares are of `wholeNs`.
table::Columns<Finding> findingColumns(std::int64_t wholeNs);

/// Under a heading of their own. `wholeName` is what takes `wholeNs`, such as "the steady state".
void writeFindings(table::TextPage& page, const std::vector<Finding>& findings, std::int64_t wholeNs,
                   std::string_view wholeName);

} // namespace wg
