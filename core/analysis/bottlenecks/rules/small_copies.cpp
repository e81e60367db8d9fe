#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findSmallCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Finding finding{"small_copies", "Many small copies"};
    std::vector<bool> calls = evidence.noNodes();
    std::vector<bool> copies = evidence.noNodes();
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    for (const Copy& copy : graph.copies) {
        if (copy.bytes && *copy.bytes <= threshold::kSmallCopyBytes) {
            ++count;
            bytes += *copy.bytes;
            copies[graph.work[copy.work].end] = true;
            evidence.markCall(calls, copy);
            evidence.highlight(finding, graph.spanOf(graph.work[copy.work]));
        }
    }
    if (count < threshold::kManySmallCopies) {
        return {};
    }
    const auto batchedNs = static_cast<std::int64_t>(static_cast<double>(bytes) / threshold::kPcie3BytesPerNs);
    finding.evidence = fmt::format(
        "{} copies between host and device move {} each on average, so their time is nearly all fixed cost.",
        formatCount(count), formatBytes(bytes / count));
    finding.change = "Pack them into one buffer and copy that once. Pass scalars as kernel arguments, and keep results "
                     "on the GPU until many can be read together.";
    finding.savingNs =
        evidence.savingOf([&](NodeId id, const Node&) { return calls[id] || copies[id] ? kGone : Edit(); }) - batchedNs;
    return {finding};
}

} // namespace wg::bottlenecks
