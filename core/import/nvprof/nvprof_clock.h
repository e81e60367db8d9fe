#pragma once

#include "core/import/nvprof/nvprof_database.h"

namespace wg {

/// On some machines nvprof stamps GPU work with a clock that is minutes or days away from the host's. This gives what
/// must be added to GPU times so that no work starts before its launch, and the quickest starts with it; or 0 if the
/// two clocks agree.
std::int64_t gpuClockCorrectionNs(const NvprofDatabase& file);

} // namespace wg
