#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/summary/iterations.h"

namespace wg::bottlenecks {

/// The slow iterations at the start are warm-up, and the other slow ones outliers.
IterationTimes timesOf(const Iterations& iterations);

} // namespace wg::bottlenecks
