#include "core/analysis/bottlenecks/rules/torch_code.h"

namespace wg::bottlenecks {

Findings findRecompilation(const Evidence& evidence, const TorchCodes& codes) {
    const Graph& graph = evidence.graph;
    const std::vector<Iteration>& iterations = evidence.analysis.iterations.listed;
    if (iterations.empty()) {
        return {};
    }
    Finding finding{.rule = "recompilation",
                    .title = "torch.compile compiles again inside the loop",
                    .change = "Run with TORCH_LOGS=recompiles to see which guard fails. If it is a shape, mark that "
                              "dimension with torch._dynamo.mark_dynamic, or pad to a few sizes. If it is a Python "
                              "number that changes, pass it as a tensor.",
                    .remedy = "Compiling only once"};
    NodeSet dropped = evidence.noNodes();
    std::int64_t count = 0;
    std::int64_t totalNs = 0;
    NodeId first = kOrigin;
    for (NodeId id = 1; id <= graph.last(); ++id) {
        const Node& node = graph.nodes[id];
        // The first iteration has to compile, once for each of its graphs.
        if (isOnHost(node.step) && codes[node.context].isIn(TorchUse::Compiling) &&
            node.ns > iterations.front().span.endNs && evidence.timeWithin(graph.spanUpTo(node)) > 0) {
            count += codes[graph.nodes[node.before].context].isIn(TorchUse::Compiling) ? 0 : 1;
            first = first == kOrigin ? id : first;
            dropped.set(id);
            totalNs = saturatingAdd(totalNs, evidence.timeWithin(graph.spanUpTo(node)));
            evidence.highlight(finding, graph.spanUpTo(node));
        }
    }
    if (count == 0) {
        return {};
    }
    const TorchCode& code = codes[graph.nodes[first].context];
    finding.place = placeOf(evidence, code, graph.nodes[first]);
    finding.evidence =
        fmt::format("After the first iteration it compiles {}, for {}.{}", count == 1 ? "once" : counted(count, "time"),
                    evidence.describe(totalNs / evidence.setting.session.tracedProcessCount()),
                    describePlace("It begins", code, finding.place));
    finding.saving = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
