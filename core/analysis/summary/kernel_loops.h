#pragma once

#include "core/analysis/summary/iterations.h"

namespace wg {

inline constexpr std::int64_t kLeastIterations = 3;
/// Of the work, for a loop to count as the main one.
inline constexpr double kLeastCover = 0.6;
/// The loop in which the busiest device's kernels repeat, unless those are the layers of a model.
Iterations iterationsOfKernels(SessionReader& reader);

} // namespace wg
