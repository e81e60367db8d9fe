#pragma once

#include "core/explain/analysis.h"
#include "core/explain/graph.h"
#include "core/session/session.h"

namespace wg::explain {

/// Also keeps the result, if the session is large and its file can be written.
Analysis analyse(SessionReader& reader, const Graph& graph, const Progress& progress);

/// What `analyse` kept, if anything.
std::optional<Analysis> keptAnalysis(SessionReader& reader);

} // namespace wg::explain
