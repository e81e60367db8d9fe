#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/session.h"

// An analysis is derived, like the index: one that is missing, damaged or of another version is simply made again.
namespace wg::bottlenecks {

/// In the cache. Does nothing if that cannot be written.
void keepAnalysis(const Session& session, const Analysis& analysis);
std::optional<Analysis> keptAnalysis(const Session& session);

} // namespace wg::bottlenecks
