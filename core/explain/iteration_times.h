#pragma once

#include "core/analysis/iterations.h"
#include "core/explain/analysis.h"

namespace wg::explain {

/// The slow turns at the start are warm-up, and the other slow ones outliers.
IterationTimes timesOf(const Iterations& iterations);

} // namespace wg::explain
