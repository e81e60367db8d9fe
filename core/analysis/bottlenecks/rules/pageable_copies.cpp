#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/kernel/quantity.h"

#include <unordered_map>

namespace wg::bottlenecks {
namespace {

struct Traffic {
    std::int64_t copies = 0;
    double bytes = 0;
    double ns = 0;
};

Traffic largeCopies(const Graph& graph, bool Copy::*isOfKind) {
    Traffic traffic;
    for (const Copy& copy : graph.copies) {
        if (copy.*isOfKind && copy.bytes > threshold::kSmallCopyBytes) {
            traffic = {traffic.copies + 1, traffic.bytes + static_cast<double>(*copy.bytes),
                       traffic.ns + static_cast<double>(graph.spanOf(graph.work[copy.work]).durationNs())};
        }
    }
    return traffic;
}

} // namespace

Findings findPageableCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    const Traffic pageable = largeCopies(graph, &Copy::isPageable);
    const Traffic pinned = largeCopies(graph, &Copy::isPinned);
    if (pageable.ns == 0) {
        return {};
    }
    const Track& track = evidence.catalog().track(evidence.analysis.devices.front().track);
    const bool hasPcie4 = evidence.catalog().device(track.process, track.device).computeMajor >= 8;
    const double busBytesPerNs = hasPcie4 ? threshold::kPcie4BytesPerNs : threshold::kPcie3BytesPerNs;
    const double bytesPerNs = pinned.ns > 0 ? pinned.bytes / pinned.ns : busBytesPerNs;
    Finding finding{"pageable_copies", "Copies use pageable memory"};
    std::unordered_map<NodeId, double> factors;
    std::vector<bool> staging = evidence.noNodes();
    for (const Copy& copy : graph.copies) {
        if (copy.isPageable && copy.bytes > threshold::kSmallCopyBytes) {
            const Work work = graph.work[copy.work];
            const double pinnedNs = static_cast<double>(*copy.bytes) / bytesPerNs;
            factors[work.end] = std::clamp(pinnedNs / static_cast<double>(graph.spanOf(work).durationNs() + 1),
                                           threshold::kBestPinnedFactor, 1.0);
            evidence.markCall(staging, copy);
            evidence.highlight(finding, graph.spanOf(work));
        }
    }
    finding.evidence = fmt::format(
        "{} go through the driver's staging buffer at {}, and block the host meanwhile. Pinned memory {} {}.",
        formatQuantity(pageable.bytes, "byte"), formatQuantity(pageable.bytes / pageable.ns * 1e9, "byte/s"),
        pinned.ns > 0 ? "reaches, in this session," : "is taken to reach", formatQuantity(bytesPerNs * 1e9, "byte/s"));
    finding.change = "Allocate the host buffers with cudaMallocHost, or pin them once with cudaHostRegister. In "
                     "PyTorch, use pin_memory=True.";
    finding.savingNs = evidence.savingOf([&](NodeId id, const Node& node) {
        const auto copy =
            node.step == Step::GpuEnd && graph.contextOf(node).role == Role::Copy ? factors.find(id) : factors.end();
        const double factor = copy != factors.end() ? copy->second : 1;
        return Edit{staging[id] ? 0 : factor};
    });
    return {finding};
}

} // namespace wg::bottlenecks
