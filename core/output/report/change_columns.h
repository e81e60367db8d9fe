#pragma once

#include "core/analysis/compare/comparison.h"
#include "core/output/table/column.h"

namespace wg {

/// A pair has two names.
inline constexpr std::size_t kChangeNameWidth = 160;

/// A row of a comparison, or one metric of that row's kernel.
struct ChangeLine {
    const ChangeRow* row = nullptr;
    const MetricChange* metric = nullptr;
    /// Among the comparison's rows.
    std::size_t rowNumber = 0;
    /// Among all lines, which have the largest change first.
    std::size_t rank = 0;

    [[nodiscard]] const Change& change() const { return metric != nullptr ? *metric : row->total; }
};

/// Each row, followed by its metrics. They point into `comparison`.
std::vector<ChangeLine> changeLines(const Comparison& comparison);
table::Columns<ChangeLine> changeColumns();

table::Columns<FunctionChange> functionChangeColumns();

} // namespace wg
