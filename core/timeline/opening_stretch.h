#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/model/span_set.h"
#include "core/storage/session.h"

#include <optional>
#include <span>

namespace wg {

/// Of those in `part`, the nearest to the median that has a fair part of `finding`. Empty if there are none.
std::optional<bottlenecks::Iteration> typicalIteration(const bottlenecks::IterationTimes& iterations, TimeSpan part,
                                                       const SpanSet& finding = {});

/// What to show first: a typical iteration, a few if they are simple, or with no loop all that the headline is about.
/// The first finding can be seen in it.
TimeSpan openingStretch(const Session& session, const bottlenecks::Analysis& analysis);

/// Those that lie at least half in `view`, or else the one that holds its middle.
std::span<const bottlenecks::Iteration> iterationsIn(std::span<const bottlenecks::Iteration> iterations, TimeSpan view);

/// The neighbour of the iteration in view. Of several in view, the first or the last. Null if there is none that way.
const bottlenecks::Iteration* iterationBeside(std::span<const bottlenecks::Iteration> iterations, TimeSpan view,
                                              Direction direction);

} // namespace wg
