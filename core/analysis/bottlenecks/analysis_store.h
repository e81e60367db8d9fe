#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/session.h"

// An analysis is derived, like the index: one that is missing, damaged or of another version is simply made again.
namespace wg::bottlenecks {

/// Does nothing if the file cannot be written just now.
void keepAnalysis(const Session& session, const Analysis& analysis);
std::optional<Analysis> readAnalysis(SessionReader& reader);

} // namespace wg::bottlenecks
