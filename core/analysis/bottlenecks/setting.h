#pragma once

#include "core/analysis/bottlenecks/blame.h"
#include "core/analysis/bottlenecks/phases.h"
#include "core/analysis/bottlenecks/program_facts.h"
#include "core/analysis/summary/scope.h"

namespace wg::bottlenecks {

/// What is known of a run before any time is accounted for.
struct Setting {
    /// `chosen` is the part that the user asked for, if any.
    Setting(SessionReader& reader, const Graph& itsGraph, const std::optional<Scope>& chosen);

    const Session& session;
    const Graph& graph;
    ProgramFacts program;
    Blames blames;
    Stalls stalls;
    /// The range that marks the loop, without its counter.
    std::string loopRange;
    IterationTimes iterations;
    Phases phases;

    [[nodiscard]] ProcessId processOf(const Node& node) const { return session.catalog.track(node.track).process; }
};

} // namespace wg::bottlenecks
