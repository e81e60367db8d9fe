#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findSmallCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "small_copies", .title = "Many small copies", .remedy = "Merging them into one copy"};
    NodeSet calls = evidence.noNodes();
    NodeSet copies = evidence.noNodes();
    std::int64_t count = 0;
    std::int64_t uploads = 0;
    std::int64_t bytes = 0;
    for (const Copy& copy : graph.copies) {
        if (copy.bytes && *copy.bytes <= threshold::kSmallCopyBytes && evidence.concerns(copy)) {
            ++count;
            uploads += copy.isToDevice ? 1 : 0;
            bytes += *copy.bytes;
            copies.set(graph.work[copy.work].end);
            evidence.markCall(calls, copy);
            evidence.noteCall(finding, copy);
            evidence.highlight(finding, graph.spanOf(graph.work[copy.work]));
        }
    }
    if (count < threshold::kManySmallCopies) {
        return {};
    }
    const auto batchedNs = static_cast<std::int64_t>(static_cast<double>(bytes) / threshold::kPcie3.bytesPerNs);
    finding.evidence = fmt::format(
        "{} copies between host and device move {} each on average, so their time is nearly all fixed cost.",
        formatCount(count), formatBytes(bytes / count));
    if (uploads * 2 < count) {
        finding.change = evidence.program.framework == Framework::PyTorch
                             ? "Each .item() or .cpu() waits for the GPU. Keep results there until many can be read "
                               "together."
                             : "Keep results on the GPU until many can be read together.";
    } else {
        finding.change = evidence.program.framework == Framework::None
                             ? "Pack them into one buffer and copy that once, or pass scalars as kernel arguments."
                             : "Make small values on the GPU, or keep them there from one step to the next.";
    }
    const Estimate gone =
        evidence.savingOf([&](NodeId id, const Node&) { return calls[id] || copies[id] ? kGone : Edit(); });
    finding.saving = {gone.ns - batchedNs, gone.lowNs - batchedNs, gone.highNs - batchedNs};
    return {finding};
}

} // namespace wg::bottlenecks
