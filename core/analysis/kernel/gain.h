#pragma once

#include "core/analysis/kernel/diagnosis.h"

namespace wg {

/// A fix takes its waste off some units, and the kernel speeds up until the busiest unit is at its limit again.
std::optional<Gain> gainOf(const Advice& advice, const KernelFacts& facts);

/// "Fixing it would save about 31% of the kernel's time (0% to 38%)", and of the run. Empty with no estimate.
std::string describeGain(const Advice& advice, std::int64_t runNs);

} // namespace wg
