#pragma once

#include "core/analysis/summary/summary.h"
#include "core/output/table/column.h"

namespace wg {

/// `catalog` must outlive them.
table::Columns<SummaryRow> summaryColumns(const Catalog& catalog);

/// "1.50 MiB" or "12 faults", for a kind that `hasAmount`.
std::string formatAmount(EventKind kind, std::int64_t amount);

} // namespace wg
