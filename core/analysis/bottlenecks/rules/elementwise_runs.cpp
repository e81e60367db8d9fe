#include "core/analysis/bottlenecks/rules/torch_code.h"

#include <fmt/format.h>

namespace wg::bottlenecks {
namespace {

constexpr std::size_t kLeastRunKernels = 3;
/// A longer run is taken in parts, to bound its memory.
constexpr std::size_t kMostRunKernels = 100'000;
/// Neighbours need not work on the same tensor, so this share of them is taken to stay.
constexpr double kUnfusedShare = 0.5;

bool canBeFused(const Name& kernel, const TorchCode& code) {
    return kernel.meaning.workClass == WorkClass::Elementwise && kernel.meaning.origin == Origin::PyTorch &&
           code.called != nullptr && code.optimizerStep == nullptr && !code.isIn(TorchUse::CompiledRegion) &&
           !code.isIn(TorchUse::FusedKernel) && !code.isIn(TorchUse::MultiTensor) &&
           !code.isIn(TorchUse::KeepsGradients);
}

/// Marks the host's way from one launch to the next, unless it waits for the GPU on that way or is long.
bool markDispatch(const Graph& graph, NodeId from, NodeId to, std::vector<NodeId>& nodes) {
    if (from == kOrigin || from >= to || graph.nodes[from].track != graph.nodes[to].track ||
        graph.nsOf(to) - graph.nsOf(from) > threshold::kShortestEagerGapNs) {
        return false;
    }
    const std::size_t kept = nodes.size();
    for (NodeId id = to; id > from; id = graph.nodes[id].before) {
        if (isSync(graph.roleAt(id))) {
            nodes.resize(kept);
            return false;
        }
        nodes.push_back(id);
    }
    return true;
}

struct ElementwiseRun {
    std::vector<Work> kernels;
    std::vector<NodeId> dispatch;
};

} // namespace

Findings findElementwiseRuns(const Evidence& evidence, const TorchCodes& codes) {
    constexpr std::size_t kMostNamedOperators = 6;
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "elementwise_runs",
                    .title = "Elementwise operators run one after another, each as a kernel of its own",
                    .remedy = "Fusing them"};
    NodeSet fused = evidence.noNodes();
    MainSite site;
    std::int64_t runs = 0;
    std::int64_t kernels = 0;
    std::int64_t totalNs = 0;
    std::pair<std::int64_t, std::vector<Work>> longest;
    const auto settle = [&](const ElementwiseRun& run) {
        if (run.kernels.size() < kLeastRunKernels) {
            return;
        }
        const auto nsOf = [&](Work work) { return graph.spanOf(work).durationNs(); };
        std::int64_t runNs = 0;
        for (const Work work : run.kernels) {
            fused.set(work.end);
            runNs = saturatingAdd(runNs, nsOf(work));
            site.add(work, codes[graph.nodes[work.end].context], nsOf(work));
            evidence.highlight(finding, graph.spanOf(work));
        }
        // One pass over memory remains.
        fused.set(std::ranges::max(run.kernels, {}, nsOf).end, false);
        std::ranges::for_each(run.dispatch, [&](NodeId id) { fused.set(id); });
        ++runs;
        kernels += std::ssize(run.kernels);
        totalNs = saturatingAdd(totalNs, runNs);
        longest = runNs >= longest.first ? std::pair(runNs, run.kernels) : std::move(longest);
    };
    std::map<TrackId, ElementwiseRun> open;
    bool compilesSome = false;
    forEachKernel(evidence, codes, [&](Work work, const TorchCode& code) {
        const Node& start = graph.nodes[work.start];
        ElementwiseRun& run = open[start.track];
        compilesSome = compilesSome || code.isIn(TorchUse::FusedKernel);
        const bool isMember = canBeFused(evidence.catalog().name(graph.contextOf(start).name), code);
        if (!run.kernels.empty() &&
            (!isMember || run.kernels.size() == kMostRunKernels ||
             !markDispatch(graph, graph.nodes[run.kernels.back().start].other, start.other, run.dispatch))) {
            settle(std::exchange(run, {}));
        }
        if (isMember) {
            run.kernels.push_back(work);
        }
    });
    std::ranges::for_each(open, [&](const auto& entry) { settle(entry.second); });
    if (runs == 0) {
        return {};
    }
    std::vector<std::string_view> names;
    for (const Work work : std::span(longest.second).first(std::min(longest.second.size(), kMostNamedOperators))) {
        names.push_back(std::string_view(codes[graph.nodes[work.end].context].called->brief).substr(0, 60));
    }
    finding.evidence =
        fmt::format("{} kernels in {} take {}. The longest sequence is {}{}.", formatCount(kernels),
                    counted(runs, "such run"), evidence.describe(totalNs / std::ssize(evidence.analysis.devices)),
                    fmt::join(names, ", "), names.size() < longest.second.size() ? " and more" : "");
    site.explain(evidence, codes, finding);
    finding.change = compilesSome
                         ? "These lie outside the code that is compiled. Put them within torch.compile too, or "
                           "find the graph breaks with TORCH_LOGS=graph_breaks."
                         : "Compile this code with torch.compile, which fuses such a sequence into one kernel.";
    const auto savingAt = [&](double factor) {
        return evidence.savingOf([&](NodeId id, const Node&) { return Edit{fused[id] ? factor : 1}; });
    };
    finding.saving = savingAt(kUnfusedShare);
    finding.saving.widenTo(savingAt(0).highNs);
    return {finding};
}

} // namespace wg::bottlenecks
