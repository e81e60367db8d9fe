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

template <typename Predicate>
Traffic largeCopies(const Graph& graph, Predicate isWanted) {
    Traffic traffic;
    for (const Copy& copy : graph.copies) {
        if (copy.bytes > threshold::kSmallCopyBytes && isWanted(copy)) {
            traffic = {traffic.copies + 1, traffic.bytes + static_cast<double>(*copy.bytes),
                       traffic.ns + static_cast<double>(graph.spanOf(graph.work[copy.work]).durationNs())};
        }
    }
    return traffic;
}

std::string changeForPageable(const ProgramFacts& program) {
    switch (program.framework) {
    case Framework::PyTorch:
        return "Pin the tensors on the host (pin_memory=True in a DataLoader), and copy them with non_blocking=True.";
    case Framework::TensorFlow: return "";
    case Framework::Directives:
        return "Have the compiler pin the arrays, as nvc does with -gpu=mem:separate:pinnedalloc.";
    case Framework::None: break;
    }
    return "Allocate the host buffers with cudaMallocHost, or pin them once with cudaHostRegister.";
}

} // namespace

Findings findPageableCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    const Traffic pageable =
        largeCopies(graph, [&](const Copy& copy) { return copy.isPageable && evidence.concerns(copy); });
    const Traffic pinned = largeCopies(graph, [](const Copy& copy) { return copy.isPinned; });
    if (pageable.ns == 0) {
        return {};
    }
    const Track& track = evidence.catalog().track(evidence.analysis.devices.front().track);
    const bool hasPcie4 = evidence.catalog().device(track.process, track.device).computeMajor >= 8;
    const double busBytesPerNs = hasPcie4 ? threshold::kPcie4BytesPerNs : threshold::kPcie3BytesPerNs;
    const double bytesPerNs = pinned.ns > 0 ? pinned.bytes / pinned.ns : busBytesPerNs;
    if (pageable.bytes / pageable.ns > bytesPerNs * threshold::kNearlyPinned) {
        return {};
    }
    Finding finding{.rule = "pageable_copies",
                    .title = "Copies are slow because their host memory is pageable",
                    .change = changeForPageable(evidence.program),
                    .remedy = "Pinning it"};
    std::unordered_map<NodeId, double> factors;
    std::vector<bool> staging = evidence.noNodes();
    for (const Copy& copy : graph.copies) {
        if (copy.isPageable && copy.bytes > threshold::kSmallCopyBytes && evidence.concerns(copy)) {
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
        pinned.ns > 0 ? "reaches, in this session," : "usually reaches, with a GPU of this age,",
        formatQuantity(bytesPerNs * 1e9, "byte/s"));
    finding.saving = evidence.savingOf([&](NodeId id, const Node& node) {
        const auto copy =
            node.step == Step::GpuEnd && graph.contextOf(node).role == Role::Copy ? factors.find(id) : factors.end();
        const double factor = copy != factors.end() ? copy->second : 1;
        return Edit{staging[id] ? 0 : factor};
    });
    return {finding};
}

} // namespace wg::bottlenecks
