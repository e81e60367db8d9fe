#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/storage/session.h"

namespace wg::collectives {

/// Gives ranks that have their calls and their trace's span what they do between those calls, and beside them.
void readActivities(SessionReader& reader, std::vector<Rank>& ranks, const Progress& progress);

} // namespace wg::collectives
