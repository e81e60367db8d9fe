#pragma once

#include "core/explain/analysis.h"
#include "core/session/session.h"

// An analysis is derived, like the index: one that is missing, damaged or of another version is simply made again.
namespace wg::explain {

/// Does nothing if the file cannot be written just now.
void keepAnalysis(const Session& session, const Analysis& analysis);
std::optional<Analysis> readAnalysis(SessionReader& reader);

} // namespace wg::explain
