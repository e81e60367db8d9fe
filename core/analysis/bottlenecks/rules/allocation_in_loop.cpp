#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {
namespace {

std::string changeForAllocating(const ProgramFacts& program) {
    switch (program.framework) {
    case Framework::PyTorch:
        return "PyTorch should be keeping this memory. See whether torch.cuda.empty_cache() is called in the loop, or "
               "PYTORCH_NO_CUDA_MEMORY_CACHING is set. If neither, the GPU is nearly full: use less, or set "
               "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
    case Framework::TensorFlow: return "";
    case Framework::Directives: return "Put one data region around the whole loop, so that its arrays stay allocated.";
    case Framework::None: break;
    }
    return fmt::format("Allocate once before the loop and reuse the buffers{}.",
                       program.usesMemoryPools ? "" : ", or take device memory from a pool with cudaMallocAsync");
}

} // namespace

Findings findAllocationInLoop(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "allocation_in_loop",
                    .title = "Memory is allocated again and again between kernels",
                    .change = changeForAllocating(evidence.program),
                    .remedy = "Allocating once"};
    std::vector<bool> dropped = evidence.noNodes();
    // Several in a row set one phase up. It is a loop if GPU work comes between them.
    std::int64_t rounds = 0;
    bool hasWorkedSince = true;
    std::int64_t totalNs = 0;
    bool hasFreed = false;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        const Role role = graph.contextOf(node).role;
        hasWorkedSince = hasWorkedSince || role == Role::Compute;
        // What comes before any free is still needed, and has to be allocated some time.
        hasFreed = hasFreed || (role == Role::Free && node.ns > evidence.computeSpan.startNs);
        if ((role == Role::Allocate || role == Role::Free) && hasFreed && node.ns <= evidence.computeSpan.endNs &&
            evidence.concerns(node)) {
            dropped[id] = true;
            rounds += role == Role::Allocate && std::exchange(hasWorkedSince, false) ? 1 : 0;
            totalNs = saturatingAdd(totalNs, graph.ownSpanOf(node).durationNs());

            evidence.highlight(finding, graph.spanUpTo(node));
        }
        ++id;
    }
    if (rounds < threshold::kLeastRepeats) {
        return {};
    }
    finding.evidence =
        fmt::format("The host goes back to allocating {} times, and spends {} in allocations and frees. "
                    "A free also waits for the GPU.",
                    formatCount(rounds), evidence.describe(totalNs / std::ssize(evidence.catalog().processes)));
    finding.saving = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
