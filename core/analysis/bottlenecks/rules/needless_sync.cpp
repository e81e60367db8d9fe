#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

namespace {

/// The syncs after which their thread's next work went to the very stream that they waited for. Any other may be what
/// orders two streams.
std::vector<NodeId> syncsWithinOneStream(const Graph& graph) {
    std::vector<NodeId> syncs;
    std::map<TrackId, std::deque<NodeId>> pendingByThread;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        if (isSync(graph.contextOf(node).role) && !node.followsReadBack) {
            pendingByThread[node.track].push_back(id);
        } else if (node.step == Step::GpuStart && node.other != kOrigin) {
            for (auto& pending = pendingByThread[graph.nodes[node.other].track];
                 !pending.empty() && pending.front() < node.other; pending.pop_front()) {
                const NodeId awaited = graph.nodes[pending.front()].other;
                if (awaited == kOrigin ||
                    (graph.nodes[awaited].step == Step::GpuEnd && graph.nodes[awaited].track == node.track)) {
                    syncs.push_back(pending.front());
                }
            }
        }
        ++id;
    }
    std::ranges::sort(syncs);
    return syncs;
}

} // namespace

Findings findNeedlessSyncs(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    // With unified memory the host may read results with no copy to show for it.
    if (std::ranges::count(evidence.reader.session().index.rows, RowKind::UnifiedMemory, &Row::kind) > 0) {
        return {};
    }
    Finding finding{"needless_sync", "The host synchronises without reading a result"};
    std::vector<bool> dropped = evidence.noNodes();
    std::map<NameId, std::int64_t> calls;
    std::int64_t count = 0;
    for (const NodeId id : syncsWithinOneStream(graph)) {
        // One that outlasts its work by long was waiting for something that the trace does not show.
        const Node& node = graph.nodes[id];
        if (graph.edgesOf(node).beforeNs <= threshold::kLongestLaunchNs && node.ns > evidence.computeSpan.startNs) {
            dropped[id] = true;
            ++calls[graph.contextOf(node).name];
            ++count;
            evidence.highlight(finding, graph.spanUpTo(node));
        }
    }
    if (count < threshold::kLeastRepeats) {
        return {};
    }
    finding.name = std::ranges::max_element(calls, {}, [](const auto& entry) { return entry.second; })->first;
    finding.evidence = fmt::format("{} times it waits for a stream with no copy to the host pending, {}in {}, and then "
                                   "launches more into that same stream.",
                                   formatCount(count), calls.size() > 1 ? "mostly " : "",
                                   evidence.catalog().name(*finding.name).brief);
    finding.change = "Remove them, since a stream runs its work in order; keep any that guard host memory or an MPI "
                     "call. In PyTorch, copy with non_blocking=True.";
    finding.savingNs = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
