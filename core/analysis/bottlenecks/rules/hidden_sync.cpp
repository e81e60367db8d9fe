#include "core/analysis/bottlenecks/rules/torch_code.h"
#include "core/analysis/host/wording.h"

#include <fmt/format.h>

namespace wg::bottlenecks {
namespace {

enum class HiddenWait : std::uint8_t { Value, Shape, Copy };

std::optional<HiddenWait> hiddenWaitOf(const TorchCode& code, const Node& sync) {
    if (code.isIn(TorchUse::ShapedByValues)) {
        return HiddenWait::Shape;
    }
    if (code.isIn(TorchUse::ReadsValue)) {
        return HiddenWait::Value;
    }
    return code.isIn(TorchUse::Copies) && sync.followsReadBack ? std::optional(HiddenWait::Copy) : std::nullopt;
}

std::string_view changeForHiddenWait(HiddenWait wait) {
    switch (wait) {
    case HiddenWait::Value:
        return "This comes from .item(), or from float(), print() or an if on a tensor. Keep such values on the GPU: "
               "accumulate them there and read them only every few steps, and use torch.where in place of an if.";
    case HiddenWait::Shape:
        return "The size of its result depends on the data, as with nonzero, unique and indexing by a mask. Keep "
               "shapes "
               "fixed with torch.where, or multiply by the mask.";
    case HiddenWait::Copy: break;
    }
    return "This comes from .cpu(), .numpy() or .tolist(). Collect results on the GPU and copy them once, or copy into "
           "pinned "
           "memory with non_blocking=True.";
}

struct SyncSite {
    HiddenWait wait = HiddenWait::Value;
    std::int64_t count = 0;
    std::int64_t ns = 0;
    NodeId longest = kOrigin;
    std::int64_t longestNs = -1;
};

/// Marks the copy that comes before a sync within its operator, since the wait is in either. Returns their time.
TimeSpan markReadBack(const Graph& graph, NodeId sync, NodeSet& nodes) {
    const ContextId within = graph.contextOf(graph.nodes[sync]).parent;
    NodeId id = sync;
    for (; id != kOrigin && (graph.nodes[id].context == within || graph.contextOf(graph.nodes[id]).parent == within);
         id = graph.nodes[id].before) {
        if (id != sync && (isSync(graph.roleAt(id)) || graph.roleAt(id) == Role::Launch)) {
            break;
        }
        nodes.set(id, mayWait(graph.roleAt(id)));
    }
    return {graph.nsOf(id), graph.nsOf(sync)};
}

} // namespace

Findings findHiddenSyncs(const Evidence& evidence, const TorchCodes& codes) {
    constexpr std::size_t kMostNamedSites = 3;
    constexpr std::int64_t kLeastSyncs = 2;
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "hidden_sync",
                    .title = "PyTorch waits for the GPU in order to read a result",
                    .remedy = "Removing these waits"};
    NodeSet dropped = evidence.noNodes();
    std::map<std::pair<const Name*, const Name*>, SyncSite> byCaller;
    std::int64_t count = 0;
    for (NodeId id = 0; id <= graph.last(); ++id) {
        const Node& node = graph.nodes[id];
        const TorchCode& code = codes[node.context];
        const std::optional<HiddenWait> wait = isSync(graph.roleAt(id)) ? hiddenWaitOf(code, node) : std::nullopt;
        // After the last kernel there is nothing left to hold up.
        if (wait && code.called != nullptr && node.ns < evidence.computeSpan.endNs && evidence.concerns(node)) {
            const TimeSpan span = markReadBack(graph, id, dropped);
            SyncSite& site = byCaller[{code.called, code.function}];
            site.wait = *wait;
            ++site.count;
            site.ns = saturatingAdd(site.ns, span.durationNs());
            if (span.durationNs() > site.longestNs) {
                site.longest = id;
                site.longestNs = span.durationNs();
            }
            ++count;
            evidence.highlight(finding, span);
        }
    }
    if (count < kLeastSyncs) {
        return {};
    }
    std::vector<SyncSite> sites;
    std::ranges::transform(byCaller, std::back_inserter(sites), [](const auto& entry) { return entry.second; });
    std::ranges::sort(sites, std::greater(), [](const SyncSite& site) { return std::pair(site.ns, site.longest); });
    sites.resize(std::min(sites.size(), kMostNamedSites));
    std::vector<std::string> parts;
    for (const SyncSite& site : sites) {
        const Node& node = graph.nodes[site.longest];
        const SourceFrame place = placeOf(evidence, codes[node.context], node);
        finding.place = parts.empty() ? place : finding.place;
        parts.push_back(fmt::format("{} in {:.80}{}", formatDuration(site.ns), codes[node.context].called->brief,
                                    place.file.empty() ? "" : fmt::format(" from {:.120}", host::titleOf(place))));
    }
    finding.evidence = fmt::format(
        "The host waits {} times for the GPU to finish all its work, and only then launches more. It waits {}.",
        formatCount(count), fmt::join(parts, "; "));
    finding.change = changeForHiddenWait(sites.front().wait);
    finding.saving = evidence.savingWithout(dropped);
    // The program may need the result at once.
    finding.saving.widenTo(0);
    return {finding};
}

} // namespace wg::bottlenecks
