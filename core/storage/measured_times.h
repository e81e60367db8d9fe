#pragma once

#include "core/storage/index/index_top.h"

namespace wg {

/// The kernels' durations under the profiler that measured them, the largest total first. They stand in for a
/// timeline's statistics where there is no timeline, and so name no events.
std::vector<NameStats> readMeasuredTimes(const Database& database, const Catalog& catalog);

} // namespace wg
