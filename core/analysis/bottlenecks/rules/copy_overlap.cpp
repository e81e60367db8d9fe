#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/kernel/quantity.h"

#include <set>

namespace wg::bottlenecks {
namespace {

/// The large copies that ran with no kernel beside them.
struct Exposure {
    NodeSet nodes;
    std::array<std::int64_t, 2> nsByDirection{};
    double bytes = 0;
    std::int64_t copies = 0;
    /// The first upload and the last download have nothing to hide behind.
    std::int64_t betweenKernels = 0;
    std::int64_t pageable = 0;
    std::set<TrackId> streams;

    [[nodiscard]] std::int64_t ns() const { return nsByDirection[0] + nsByDirection[1]; }
};

std::string changeForOverlap(const ProgramFacts& program, const Exposure& exposure) {
    const bool isPageable = exposure.pageable * 2 > exposure.copies;
    // What the host reads between kernels often decides their arguments, as a solver's dot products do.
    if (exposure.nsByDirection[0] > exposure.ns() / 4 * 3) {
        return "These are mostly read-backs. If the host only reduces them, to a sum or a norm, do that on the GPU and "
               "copy the result. They can overlap only kernels that do not depend on them.";
    }
    switch (program.framework) {
    case Framework::PyTorch:
        return fmt::format("Copy the next batch on a torch.cuda.Stream of its own while this one computes{}.",
                           isPageable ? ", with pin_memory=True and non_blocking=True" : "");
    case Framework::TensorFlow: return "Prefetch the next batch to the device while this one computes.";
    case Framework::Directives:
        return "Keep the arrays on the GPU in a data region, or update them with async clauses.";
    case Framework::None: break;
    }
    if (!isPageable && exposure.streams.size() > 1) {
        return "";
    }
    return fmt::format("Where the next kernel does not need the data, copy it in a stream of its own{}.",
                       isPageable ? ", with cudaMemcpyAsync and page-locked buffers" : "");
}

} // namespace

Findings findUnhiddenCopies(const Evidence& evidence) {
    // With less compute than this beside the copies, there is little to hide them behind.
    constexpr double kLittleCompute = 0.1;
    const Graph& graph = evidence.graph;
    Finding finding;
    Exposure exposure{evidence.noNodes()};
    for (const Copy& copy : graph.copies) {
        const Work work = graph.work[copy.work];
        const TimeSpan span = graph.spanOf(work);
        if (!copy.overlapsCompute && copy.bytes > threshold::kSmallCopyBytes && evidence.concerns(copy)) {
            exposure.nodes.set(work.end);
            std::int64_t& sumNs = exposure.nsByDirection[copy.isToDevice ? 1 : 0];
            sumNs = std::min(sumNs + evidence.timeWithin(span), kMaxSessionNs - 1);
            exposure.bytes += static_cast<double>(*copy.bytes) * shareOf(evidence.timeWithin(span), span.durationNs());
            ++exposure.copies;
            exposure.betweenKernels +=
                span.startNs > evidence.computeSpan.startNs && span.endNs <= evidence.computeSpan.endNs ? 1 : 0;
            exposure.pageable += copy.isPageable ? 1 : 0;
            exposure.streams.insert(graph.nodes[work.start].track);
            evidence.highlight(finding, span);
            evidence.noteCall(finding, copy);
        }
    }
    const std::int64_t devices = std::ssize(evidence.analysis.devices);
    const std::int64_t exposedNs = std::min(exposure.ns() / devices, evidence.timeOf(Cause::Copies));
    const std::int64_t computeNs = evidence.timeOf(Cause::Compute) + evidence.timeOf(Cause::Communication);
    if (!evidence.isWorthSaying(exposedNs)) {
        return {};
    }
    finding.evidence = fmt::format("While no kernel is running, {} copies {} to or from the host, which takes {}.",
                                   devices > 1 ? "each GPU on average" : "the GPU",
                                   formatQuantity(exposure.bytes / static_cast<double>(devices), "byte"),
                                   evidence.describe(exposedNs));
    if (exposure.streams.size() > 1 && devices == 1 && std::ranges::min(exposure.nsByDirection) > exposedNs / 10 &&
        exposure.ns() <= evidence.timeOf(Cause::Copies)) {
        finding.evidence +=
            fmt::format(" Uploads and downloads do not overlap each other either, though they use {} streams.",
                        exposure.streams.size());
    }
    if (shareOf(computeNs, exposedNs) < kLittleCompute) {
        finding.rule = "copy_bound";
        finding.title = "Copies take far longer than the kernels";
        finding.evidence += fmt::format(" Kernels run for {}, so overlap cannot hide them.", formatDuration(computeNs));
        finding.change = "Move less: keep the data on the GPU, do more with it there, or use a narrower type.";
        finding.remedy = "Copying half as many bytes";
        finding.saving = evidence.savingOf([&](NodeId id, const Node&) { return Edit{exposure.nodes[id] ? 0.5 : 1}; });
        return {finding};
    }
    if (exposure.betweenKernels < threshold::kLeastRepeats) {
        return {};
    }
    finding.rule = "copy_overlap";
    finding.title = "Copies do not overlap compute";
    finding.change = changeForOverlap(evidence.program, exposure);
    finding.remedy = "Overlapping them with kernels";
    finding.saving = evidence.savingWithout(exposure.nodes).cappedAt(std::min(computeNs, exposedNs));
    // The trace does not say whether the kernels need these data.
    finding.saving.widenTo(0);
    return {finding};
}

} // namespace wg::bottlenecks
