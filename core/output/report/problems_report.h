#pragma once

#include "core/analysis/summary/problems.h"
#include "core/output/table/text_page.h"

namespace wg {

/// Nothing if there are none. A `maxRows` of 0 is no limit.
void writeProblems(table::TextPage& page, const Catalog& catalog, const Problems& problems, std::size_t maxRows);
Json jsonOf(const Catalog& catalog, const Problems& problems);

} // namespace wg
