#pragma once

#include "core/analysis/bottlenecks/graph.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

/// Nodes have 32-bit numbers, and an event makes two or three.
inline constexpr std::int64_t kMostAnalysedEvents = 1'000'000'000;

/// Of the time of a whole analysis. Building reports its progress up to this.
inline constexpr double kShareOfBuilding = 0.5;

/// Samples and counters take no part, however many there are.
std::int64_t analysedEvents(const Session& session);

/// Throws `Error` for a session with no timeline, or with too many events.
Graph buildGraph(SessionReader& reader, const Progress& progress, const GraphTuning& tuning = {});

} // namespace wg::bottlenecks
