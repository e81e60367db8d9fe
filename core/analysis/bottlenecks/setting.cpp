#include "core/analysis/bottlenecks/setting.h"

#include "core/analysis/bottlenecks/iteration_times.h"

namespace wg::bottlenecks {
namespace {

/// What was launched before the recording began is no part of the first iteration.
void leaveOutBacklog(TimeSpan& first, const Graph& graph) {
    std::int64_t backlogEndNs = 0;
    for (const Work work : graph.work) {
        if (graph.nodes[work.start].other == kOrigin) {
            backlogEndNs = std::max(backlogEndNs, graph.nsOf(work.end));
        }
    }
    first.startNs = backlogEndNs < first.endNs ? std::max(first.startNs, backlogEndNs) : first.startNs;
}

} // namespace

Setting::Setting(SessionReader& reader, const Graph& itsGraph, const std::optional<Scope>& chosen)
    : session(reader.session()), graph(itsGraph), program(factsOfProgram(reader)), blames(blamesOf(graph, session)),
      stalls(reader, graph) {
    Iterations loop = findIterations(reader);
    if (!loop.range.empty() && !loop.spans.empty() && graph.guesses.launches > 0) {
        leaveOutBacklog(loop.spans.front(), graph);
    }
    loopRange = loop.range;
    iterations = timesOf(loop);
    phases = phasesOf(reader, graph, stalls, iterations, chosen);
    // Start-up and teardown go by the whole run's loop.
    if (chosen) {
        iterations = timesOf(chosen->iterations);
    }
}

} // namespace wg::bottlenecks
