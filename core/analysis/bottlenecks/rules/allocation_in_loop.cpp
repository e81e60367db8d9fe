#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findAllocationInLoop(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{"allocation_in_loop", "Memory is allocated in a loop"};
    std::vector<bool> dropped = evidence.noNodes();
    // Several in a row set one phase up. It is a loop if GPU work comes between them.
    std::int64_t rounds = 0;
    bool hasWorkedSince = true;
    std::int64_t totalNs = 0;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        const Role role = graph.contextOf(node).role;
        hasWorkedSince = hasWorkedSince || role == Role::Compute;
        if ((role == Role::Allocate || role == Role::Free) && node.ns > evidence.computeSpan.startNs &&
            node.ns <= evidence.computeSpan.endNs) {
            dropped[id] = true;
            rounds += role == Role::Allocate && std::exchange(hasWorkedSince, false) ? 1 : 0;
            totalNs = saturatingAdd(totalNs, graph.edgesOf(node).beforeNs);
            evidence.highlight(finding, graph.spanUpTo(node));
        }
        ++id;
    }
    if (rounds < threshold::kLeastRepeats) {
        return {};
    }
    finding.evidence = fmt::format("The host allocates {} times between kernels, and spends {} allocating and freeing. "
                                   "Each cudaFree also waits for the GPU.",
                                   formatCount(rounds), evidence.describe(totalNs));
    finding.change =
        "Allocate once before the loop and reuse the buffers, or take them from a pool with cudaMallocAsync.";
    finding.savingNs = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
