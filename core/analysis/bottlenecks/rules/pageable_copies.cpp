#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/kernel/quantity.h"
#include "core/analysis/paging/order_statistic.h"

namespace wg::bottlenecks {
namespace {

struct Traffic {
    double bytes = 0;
    /// Of the median copy, so that a few that stalled do not count. 0 if there are none.
    double bytesPerNs = 0;
};

template <typename Predicate>
Traffic largeCopies(const Graph& graph, Predicate isWanted) {
    Traffic traffic;
    PagedArray<double> rates(graph.tuning.paging);
    for (const Copy& copy : graph.copies) {
        if (copy.bytes > threshold::kSmallCopyBytes && isWanted(copy)) {
            traffic.bytes += static_cast<double>(*copy.bytes);
            rates.add(shareOf(*copy.bytes, graph.spanOf(graph.work[copy.work]).durationNs()));
        }
    }
    if (!rates.empty()) {
        traffic.bytesPerNs = valueOfRank(rates, rates.size() / 2);
    }
    return traffic;
}

threshold::PinnedSpeed pinnedSpeedOf(const Device& gpu) {
    if (gpu.computeMajor >= 9) {
        return threshold::kPcie5;
    }
    return gpu.computeMajor == 8 ? threshold::kPcie4 : threshold::kPcie3;
}

/// Never 0.
double lengthNsOf(const Graph& graph, const Copy& copy) {
    return static_cast<double>(graph.spanOf(graph.work[copy.work]).durationNs() + 1);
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
    if (pageable.bytesPerNs == 0) {
        return {};
    }
    const Track& track = evidence.catalog().track(evidence.analysis.devices.front().track);
    const threshold::PinnedSpeed usual = pinnedSpeedOf(evidence.catalog().device(track.process, track.device));
    const double bytesPerNs =
        pinned.bytesPerNs > 0 ? pinned.bytesPerNs : std::min(usual.bytesPerNs, pageable.bytesPerNs * usual.mostGain);
    if (pageable.bytesPerNs > bytesPerNs * threshold::kNearlyPinned) {
        return {};
    }
    Finding finding{.rule = "pageable_copies",
                    .title = "Copies are slow because their host memory is pageable",
                    .change = changeForPageable(evidence.program),
                    .remedy = "Pinning it"};
    const auto gainNsOf = [&](const Copy& copy) {
        const double pinnedNs = static_cast<double>(*copy.bytes) / bytesPerNs;
        const double usualNs = static_cast<double>(*copy.bytes) / pageable.bytesPerNs;
        return std::max(std::min(lengthNsOf(graph, copy), usualNs) - pinnedNs, 0.0);
    };
    double allGainsNs = 0;
    NodeSet ends = evidence.noNodes();
    NodeSet staging = evidence.noNodes();
    for (const Copy& copy : graph.copies) {
        if (copy.isPageable && copy.bytes > threshold::kSmallCopyBytes && evidence.concerns(copy)) {
            const Work work = graph.work[copy.work];
            ends.set(work.end);
            allGainsNs += gainNsOf(copy);
            evidence.markCall(staging, copy);
            evidence.noteCall(finding, copy);
            evidence.highlight(finding, graph.spanOf(work));
        }
    }
    finding.evidence =
        fmt::format("{} go through the driver's staging buffer, typically at {}, and block the host meanwhile. {}.",
                    formatQuantity(pageable.bytes, "byte"), formatQuantity(pageable.bytesPerNs * 1e9, "byte/s"),
                    pinned.bytesPerNs > 0
                        ? "Pinned memory reaches " + formatQuantity(bytesPerNs * 1e9, "byte/s") + " in this session"
                        : fmt::format("The estimate assumes that pinned memory is {:.1f} times as fast",
                                      bytesPerNs / pageable.bytesPerNs));
    std::size_t number = 0;
    finding.saving = evidence.savingOf([&](NodeId id, const Node& node) {
        if (!ends[id]) {
            return Edit{staging[id] ? 0.0 : 1.0};
        }
        number = graph.copies.partitionPoint(number, [&](const Copy& copy) {
            return graph.work[copy.work].start <= node.before;
        }) - 1;
        return Edit{1 - gainNsOf(graph.copies[number]) / lengthNsOf(graph, graph.copies[number])};
    });
    // Beyond the copies' own gain there is time in their calls, not all of which need be staging.
    const Estimate replayed = finding.saving;
    finding.saving = replayed.cappedAt(static_cast<std::int64_t>(allGainsNs) / std::ssize(evidence.analysis.devices));
    finding.saving.widenTo(replayed.highNs);
    finding.saving.widenTo(pinned.bytesPerNs > 0 ? finding.saving.ns : finding.saving.ns / 2);
    return {finding};
}

} // namespace wg::bottlenecks
