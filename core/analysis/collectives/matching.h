#pragma once

#include "core/analysis/collectives/job.h"

namespace wg::collectives {

/// From a job's ranks: its groups, the members of its collectives, what is unmatched, and the clocks' offsets.
void match(Job& job);

} // namespace wg::collectives
