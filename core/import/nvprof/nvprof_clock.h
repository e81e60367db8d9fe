#pragma once

#include "core/import/common/cupti_events.h"
#include "core/import/nvprof/nvprof_database.h"

namespace wg {

/// On some machines nvprof stamps GPU work with a clock that is minutes or days away from the host's. This gives what
/// must be added to GPU times so that no work starts before its launch, and the quickest starts with it; or 0 if the
/// two clocks agree.
std::int64_t gpuClockCorrectionNs(const NvprofDatabase& file);

/// Such a clock also drifts and jumps. This changes the correction, at pauses in the GPU's work and by as little as it
/// can, so that no work ends after a synchronisation that waited for it either.
std::vector<ClockStep> gpuClockSteps(const NvprofDatabase& file, std::int64_t correctionNs);

} // namespace wg
