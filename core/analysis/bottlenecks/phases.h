#pragma once

#include "core/analysis/bottlenecks/stalls.h"
#include "core/analysis/summary/scope.h"

namespace wg::bottlenecks {

/// How a run divides into start-up, the part that matters, and teardown.
struct Phases {
    /// The whole run, unless it was cut or a part of it was asked for.
    SpanSet asked;
    SpanSet focused;
    /// Without its breakdown.
    Focus focus;
    /// Idle time before it is start-up, and after it teardown.
    TimeSpan running;
    /// From the first kernel's start to the last kernel's.
    TimeSpan kernelStarts;
};

/// From the first traced call or range to the last. Samples and OS calls can go on for far longer.
TimeSpan tracedSpanOf(const IndexTop& index);

/// The part that the user chose, or else the whole run. Of a cut, it keeps to where nothing is missing.
SpanSet askedPartOf(SessionReader& reader, const std::optional<Scope>& chosen);

Phases phasesOf(SessionReader& reader, const Graph& graph, const Stalls& stalls, const IterationTimes& iterations,
                const std::optional<Scope>& chosen);

} // namespace wg::bottlenecks
