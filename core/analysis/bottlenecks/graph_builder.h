#pragma once

#include "core/analysis/bottlenecks/graph.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

/// The graph lives in memory, at about this much an event.
inline constexpr std::int64_t kGraphBytesPerEvent = 80;
inline constexpr std::int64_t kMostAnalysedEvents = 200'000'000;

/// Samples and counters take no part, however many there are.
std::int64_t analysedEvents(const Session& session);

/// Throws `Error` for a session with no timeline, or with too many events.
Graph buildGraph(SessionReader& reader, const Progress& progress);

} // namespace wg::bottlenecks
