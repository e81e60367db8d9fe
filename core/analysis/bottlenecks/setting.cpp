#include "core/analysis/bottlenecks/setting.h"

#include "core/analysis/bottlenecks/iteration_times.h"

namespace wg::bottlenecks {

Setting::Setting(SessionReader& reader, const Graph& itsGraph, const std::optional<Scope>& chosen)
    : session(reader.session()), graph(itsGraph), program(factsOfProgram(session)), blames(blamesOf(graph, session)),
      stalls(reader, graph) {
    const Iterations loop = findIterations(reader);
    loopRange = loop.range;
    iterations = timesOf(loop);
    phases = phasesOf(reader, graph, stalls, iterations, chosen);
    // Start-up and teardown go by the whole run's loop.
    if (chosen) {
        iterations = timesOf(chosen->iterations);
    }
}

} // namespace wg::bottlenecks
