#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

/// What the time of a context is put down to.
struct Blame {
    /// For host code, the outermost range, operator or function that launches no GPU work, such as a data loader, or
    /// else the innermost. Of ranges that differ only in a running number, it is the first.
    std::optional<NameId> owner;
    /// Empty where its role decides.
    std::optional<Cause> cause;
    /// The owner launches nothing.
    bool isApart = false;
    bool isSeries = false;
};

/// By context.
using Blames = PagedArray<Blame>;
Blames blamesOf(const Graph& graph, const Session& session);

} // namespace wg::bottlenecks
