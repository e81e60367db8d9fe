#pragma once

#include "collector/common/cupti_locator.h"

namespace wg::collector {

/// Follows the launcher's `MeasurePlan`, in place of tracing.
void startMeasuring(const LoadedCupti& cupti);

} // namespace wg::collector
