#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findUnhiddenCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{"copy_overlap", "Copies could overlap compute"};
    std::vector<bool> hidden = evidence.noNodes();
    std::array<std::int64_t, 2> nsByDirection{};
    std::int64_t count = 0;
    for (const Copy& copy : graph.copies) {
        // The first upload and the last download have nothing to hide behind.
        const TimeSpan span = graph.spanOf(graph.work[copy.work]);
        if (!copy.overlapsCompute && copy.bytes > threshold::kSmallCopyBytes &&
            span.startNs > evidence.computeSpan.startNs && span.endNs <= evidence.computeSpan.endNs) {
            hidden[graph.work[copy.work].end] = true;
            std::int64_t& sumNs = nsByDirection[copy.isToDevice ? 1 : 0];
            sumNs = std::min(sumNs + span.durationNs(), kMaxSessionNs - 1);
            ++count;
            evidence.highlight(finding, span);
        }
    }
    if (count < threshold::kLeastRepeats) {
        return {};
    }
    const std::int64_t devices = std::ssize(evidence.analysis.devices);
    finding.evidence = fmt::format("{} copies between kernels take {} while no kernel runs.", formatCount(count),
                                   evidence.describe((nsByDirection[0] + nsByDirection[1]) / devices));
    finding.change = "Give alternate batches their own streams and buffers, and copy with cudaMemcpyAsync from pinned "
                     "memory, so that one batch moves while another computes.";
    // Compute and the two directions can run at once, so the longest of the three remains.
    const std::int64_t hideableNs = evidence.timeOf(Cause::Compute) + std::ranges::min(nsByDirection) / devices;
    finding.savingNs = std::min(evidence.savingWithout(hidden), hideableNs);
    return {finding};
}

} // namespace wg::bottlenecks
