#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/analysis/summary/scope.h"

namespace wg::bottlenecks {

/// Of the part that was chosen, or else of the whole run. That is kept in the cache, if the session is large.
Analysis analyse(SessionReader& reader, const Graph& graph, const Progress& progress,
                 const std::optional<Scope>& chosen = std::nullopt);

/// Only where the time of a part went.
Breakdown breakdownOf(SessionReader& reader, const Graph& graph, const Scope& part);

} // namespace wg::bottlenecks
