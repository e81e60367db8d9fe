#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/model/span_set.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

inline constexpr double kLargestFactor = 1000;

/// Some names, were they to take `factor` times as long. A range takes with it all that it holds and launches.
struct WhatIf {
    std::vector<NameId> names;
    double factor = 1;
    /// What the user called them.
    std::string label;
    /// In place of names, a function that only samples show. It takes its host time with it, but not its GPU work.
    bool isSampledFunction = false;
};

/// Whether a what-if can be asked of it.
bool isInGraph(const Name& name);

/// Reads "NAME=FACTOR". Throws `Error` if it is malformed, or names nothing.
WhatIf parseWhatIf(SessionReader& reader, std::string_view text);

struct Prediction {
    std::vector<WhatIf> changes;
    Estimate wall;
    /// Only where much of the run lies outside its steady state, and so hides what the loop gains.
    MaybeInt steadyNs;
};

/// How long `part` would take, with the changes made within it.
Prediction predict(SessionReader& reader, const Graph& graph, const SpanSet& part, const Focus& focus,
                   std::vector<WhatIf> changes, const Progress& progress);

} // namespace wg::bottlenecks
