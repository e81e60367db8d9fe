#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findDefaultStreamWaits(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "default_stream",
                    .title = "The default stream serialises the others",
                    .remedy = "Running the streams concurrently"};
    std::int64_t count = 0;
    for (const Node& node : graph.nodes) {
        if (node.step == Step::DefaultStreamJoin && evidence.concerns(graph.nodes[node.other])) {
            ++count;
            evidence.highlight(finding, graph.spanUpTo(graph.nodes[node.other]));
        }
    }
    // A framework's streams do not wait for the default one.
    if (count < threshold::kLeastRepeats || evidence.program.framework != Framework::None) {
        return {};
    }
    finding.evidence = fmt::format("{} times, launched work waited for another stream, with no event between them and "
                                   "one of the two the default stream.",
                                   formatCount(count));
    finding.change = "Move that work to a stream of its own, create the others with cudaStreamNonBlocking, or build "
                     "with --default-stream per-thread. It gains only where one kernel does not fill the GPU.";
    finding.saving = evidence.savingOf([](NodeId, const Node& node) {
        return Edit{1, node.step == Step::DefaultStreamJoin};
    });
    finding.saving.widenTo(0);
    return {finding};
}

} // namespace wg::bottlenecks
