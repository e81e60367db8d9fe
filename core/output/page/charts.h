#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/compare/comparison.h"
#include "core/analysis/operators/work_tree.h"

#include <optional>
#include <ostream>

// The pictures of a page, other than its timelines. Each has a bounded size.
namespace wg::page {

/// One bar of causes for the focus, and one for each GPU if there are several.
void writeBreakdownChart(std::ostream& out, const Catalog& catalog, const bottlenecks::Analysis& analysis);

/// A column for each iteration; of very many, for the longest of each few. `marked` is pointed out.
void writeIterationChart(std::ostream& out, const bottlenecks::IterationTimes& iterations,
                         const std::optional<bottlenecks::Iteration>& marked);

/// The top levels, each row as wide as its share.
void writeTreeChart(std::ostream& out, const Catalog& catalog, const operators::WorkTree& tree);

/// A step that is within the noise is grey.
void writeWaterfallChart(std::ostream& out, const Comparison& comparison);

} // namespace wg::page
