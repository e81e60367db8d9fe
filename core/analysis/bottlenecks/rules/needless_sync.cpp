#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

namespace {

/// The syncs after which their thread's next work went to the very stream that they waited for. Any other may be what
/// orders two streams.
NodeSet syncsWithinOneStream(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    NodeSet syncs = evidence.noNodes();
    std::map<TrackId, std::deque<NodeId>> pendingByThread;
    std::int64_t pendingCount = 0;
    for (NodeId id = 0; const Node& node : graph.nodes) {
        if (isSync(graph.contextOf(node).role) && !node.followsReadBack) {
            pendingByThread[node.track].push_back(id);
            ++pendingCount;
        } else if (pendingCount > 0 && node.step == Step::GpuStart && node.other != kOrigin) {
            for (auto& pending = pendingByThread[graph.nodes[node.other].track];
                 !pending.empty() && pending.front() < node.other; pending.pop_front(), --pendingCount) {
                const NodeId awaited = graph.nodes[pending.front()].other;
                if (awaited == kOrigin ||
                    (graph.nodes[awaited].step == Step::GpuEnd && graph.nodes[awaited].track == node.track)) {
                    syncs.set(pending.front());
                }
            }
        }
        ++id;
    }
    return syncs;
}

std::string changeForSyncs(const ProgramFacts& program, const Name* caller, bool followsCopy) {
    switch (program.framework) {
    case Framework::PyTorch:
        if (followsCopy) {
            return "A copy from the CPU waits for everything before it. Make the tensor on the GPU, or copy it with "
                   "non_blocking=True from pinned memory.";
        }
        return caller != nullptr && caller->meaning.origin == Origin::PyTorch && caller->kind != EventKind::PythonFrame
                   ? ""
                   : "Remove torch.cuda.synchronize() wherever it does not guard a measurement.";
    case Framework::TensorFlow: return "";
    case Framework::Directives:
        return "Give the compute regions an async clause, and wait only where the host needs a result.";
    case Framework::None: break;
    }
    return fmt::format("Remove them, since a stream runs its work in order. Keep any that guard a timer{}.",
                       program.usesMpi ? ", an MPI call or mapped host memory" : " or mapped host memory");
}

/// Whether the call just before it on its thread was a copy.
bool followsCopyCall(const Graph& graph, const Node& sync) {
    const NodeId start = sync.before;
    return isCopyCall(graph.roleAt(start)) || isCopyCall(graph.roleAt(graph.nodes[start].before));
}

} // namespace

Findings findNeedlessSyncs(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    // With unified memory the host may read results with no copy to show for it.
    if (std::ranges::count(evidence.reader.session().index.rows, RowKind::UnifiedMemory, &Row::kind) > 0) {
        return {};
    }
    Finding finding{.rule = "needless_sync",
                    .title = "The host waits for the GPU without reading a result",
                    .remedy = "Removing these waits"};
    NodeSet dropped = evidence.noNodes();
    struct Site {
        std::int64_t waitedNs = 0;
        NodeId example = kOrigin;
    };
    std::map<std::pair<NameId, const Name*>, Site> sites;
    std::int64_t count = 0;
    const NodeSet syncs = syncsWithinOneStream(evidence);
    for (NodeId id = 1; id <= graph.last(); ++id) {
        if (!syncs[id]) {
            continue;
        }
        // One that outlasts its work by long was waiting for something that the trace does not show.
        const Node& node = graph.nodes[id];
        if (graph.edgesOf(node).beforeNs <= threshold::kLongestLaunchNs && node.ns > evidence.computeSpan.startNs &&
            evidence.concerns(node)) {
            dropped.set(id);
            Site& site = sites[{graph.contextOf(node).name, evidence.callerOf(node.context)}];
            site = {saturatingAdd(site.waitedNs, graph.spanUpTo(node).durationNs()), id};
            ++count;
            evidence.noteCall(finding, id);
            evidence.highlight(finding, graph.spanUpTo(node));
        }
    }
    if (count < threshold::kLeastRepeats) {
        return {};
    }
    const auto& [where, site] =
        *std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second.waitedNs; });
    const auto [call, caller] = where;
    finding.name = call;
    finding.evidence =
        fmt::format("The host synchronises {} times with no copy to the host pending, and then launches more work into "
                    "the same stream. The GPU sits idle until that launch arrives. {} in {}{}.",
                    formatCount(count), sites.size() > 1 ? "Most of the waiting is" : "The waiting is",
                    evidence.catalog().name(call).brief,
                    caller != nullptr ? fmt::format(", called by {:.120}", titleOf(*caller)) : "");
    finding.change = changeForSyncs(evidence.program, caller, followsCopyCall(graph, graph.nodes[site.example]));
    finding.saving = evidence.savingWithout(dropped);
    return {finding};
}

} // namespace wg::bottlenecks
