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

/// A few allocations, or ever new ones, can hold the GPU up too.
Findings findSlowAllocation(const Evidence& evidence) {
    Finding finding{.rule = "slow_allocation",
                    .title = "The GPU waits while the host allocates or frees memory",
                    .remedy = "Doing this beforehand"};
    const auto [idleNs, parts] = evidence.tallyWaits(finding, Cause::Allocation, &HostWait::allIdleNs);
    if (parts.empty() || shareOf(idleNs, evidence.analysis.focus.recordedNs()) < threshold::kMuchAllocating) {
        return {};
    }
    const auto [largestNs, largest] = parts.front();
    finding.name = largest;
    finding.evidence =
        fmt::format("{} idle for {}, of which {} is in {:.80}.", gpuIs(evidence.analysis), evidence.describe(idleNs),
                    formatDuration(largestNs), titleOf(evidence.analysis, evidence.catalog(), finding.name));
    if (evidence.program.framework == Framework::PyTorch) {
        finding.change = "PyTorch allocates only while its cache fills: at first, for new sizes, and after "
                         "torch.cuda.empty_cache(). Profile steps that follow none of these.";
    } else if (evidence.program.framework == Framework::None) {
        finding.change = "Allocate before this work begins, and free after it.";
    }
    finding.saving = Estimate::exactly(idleNs);
    return {finding};
}

} // namespace

Findings findAllocation(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "allocation_in_loop",
                    .title = "Memory is allocated again and again between kernels",
                    .change = changeForAllocating(evidence.program),
                    .remedy = "Allocating once"};
    NodeSet dropped = evidence.noNodes();
    // Several in a row set one phase up. It is a loop if GPU work comes between them.
    std::int64_t rounds = 0;
    bool hasWorkedSince = true;
    std::int64_t totalNs = 0;
    // By thread. Only what was freed can be allocated again; the rest has to be allocated some time.
    std::map<TrackId, std::int64_t> freed;
    // PyTorch frees next to nothing, but after one iteration its cache should hold all that the next needs.
    const IterationTimes& loop = evidence.analysis.iterations;
    const std::int64_t cacheFullNs = evidence.program.framework == Framework::PyTorch && !loop.listed.empty()
                                         ? loop.listed.front().span.endNs
                                         : kMaxSessionNs;
    bool hasFreed = false;
    for (NodeId id = 0; id <= graph.last(); ++id) {
        const Node& node = graph.nodes[id];
        const Role role = graph.contextOf(node).role;
        hasWorkedSince = hasWorkedSince || role == Role::Compute;
        if ((role != Role::Allocate && role != Role::Free) || node.ns <= evidence.computeSpan.startNs ||
            node.ns > evidence.computeSpan.endNs ||
            (role == Role::Allocate && freed[node.track] == 0 && node.ns <= cacheFullNs)) {
            continue;
        }
        freed[node.track] = std::max<std::int64_t>(freed[node.track] + (role == Role::Free ? 1 : -1), 0);
        if (const Name* caller = evidence.callerOf(node.context);
            evidence.concerns(node) && (caller == nullptr || caller->meaning.origin != Origin::Nccl)) {
            dropped.set(id);
            evidence.noteCall(finding, id);
            hasFreed = hasFreed || role == Role::Free;
            rounds += role == Role::Allocate && std::exchange(hasWorkedSince, false) ? 1 : 0;
            totalNs = saturatingAdd(totalNs, graph.ownSpanOf(node).durationNs());
            evidence.highlight(finding, graph.spanUpTo(node));
        }
    }
    if (rounds < threshold::kLeastRepeats) {
        return findSlowAllocation(evidence);
    }
    const std::string time = evidence.describe(totalNs / evidence.setting.session.tracedProcessCount());
    finding.evidence = fmt::format("The host allocates memory again {} times, and spends {} in allocations and frees. "
                                   "A free also waits for the GPU.",
                                   formatCount(rounds), time);
    if (!hasFreed && evidence.program.framework == Framework::PyTorch) {
        finding.title = "PyTorch keeps asking CUDA for more memory";
        finding.evidence = fmt::format("After the first iteration it allocates {} more times, which takes {}.",
                                       formatCount(rounds), time);
        finding.change =
            "Either sizes vary, or tensors are kept from step to step, as a list of losses is. Pad to a few "
            "sizes, or set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. 'warpglass memory' shows "
            "what is kept.";
    }
    finding.saving = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
