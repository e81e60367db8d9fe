#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findDefaultStreamWaits(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{"default_stream", "The default stream serialises the others"};
    std::int64_t count = 0;
    for (const Node& node : graph.nodes) {
        if (node.step == Step::DefaultStreamJoin) {
            ++count;
            evidence.highlight(finding, graph.spanUpTo(graph.nodes[node.other]));
        }
    }
    if (count < threshold::kLeastRepeats) {
        return {};
    }
    finding.evidence = fmt::format("{} times, launched work waited for another stream, with no event between them and "
                                   "one of the two the default stream.",
                                   formatCount(count));
    finding.change = "Move that work to a stream of its own, create the others with cudaStreamNonBlocking, or build "
                     "with --default-stream per-thread. It gains only where one kernel does not fill the GPU.";
    finding.savingNs = evidence.savingOf([](NodeId, const Node& node) {
        return Edit{1, node.step == Step::DefaultStreamJoin};
    });
    return {finding};
}

} // namespace wg::bottlenecks
