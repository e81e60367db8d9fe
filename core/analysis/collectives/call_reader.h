#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/storage/session.h"

namespace wg::collectives {

/// The ranks of a session with their calls, and nothing yet of what else they do.
std::vector<Rank> readCalls(SessionReader& reader, const Progress& progress);

} // namespace wg::collectives
