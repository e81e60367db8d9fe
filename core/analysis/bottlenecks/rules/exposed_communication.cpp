#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

Findings findExposedCommunication(const Evidence& evidence) {
    // With less compute than this beside the collectives, there is little to hide them behind.
    constexpr double kLittleCompute = 0.25;
    const Graph& graph = evidence.graph;
    const std::int64_t exposedNs = evidence.timeOf(Cause::Communication);
    if (!evidence.isWorthSaying(exposedNs)) {
        return {};
    }
    Finding finding{.rule = "exposed_communication"};
    std::map<NameId, std::int64_t> nsByName;
    std::int64_t allNs = 0;
    for (const Work work : graph.work) {
        if (graph.roleAt(work.start) == Role::Communication && evidence.concerns(graph.nodes[work.end])) {
            std::int64_t& ns = nsByName[graph.contextOf(graph.nodes[work.end]).name];
            ns = saturatingAdd(ns, evidence.timeWithin(graph.spanOf(work)));
            allNs = saturatingAdd(allNs, evidence.timeWithin(graph.spanOf(work)));
            evidence.highlight(finding, graph.spanOf(work));
        }
    }
    if (nsByName.empty()) {
        return {};
    }
    finding.name = std::ranges::max_element(nsByName, {}, [](const auto& entry) { return entry.second; })->first;
    finding.evidence =
        fmt::format("For {} a GPU runs collectives and no other kernel. That includes their waiting for "
                    "the other ranks. The one with the most time is {:.120}.",
                    evidence.describe(exposedNs), titleOf(evidence.analysis, evidence.catalog(), finding.name));
    // Compute that already has a collective beside it can hide no more.
    const std::int64_t hiddenNs = std::max<std::int64_t>(allNs / std::ssize(evidence.analysis.devices) - exposedNs, 0);
    const std::int64_t computeNs = std::max<std::int64_t>(evidence.timeOf(Cause::Compute) - hiddenNs, 0);
    const auto savingAt = [&](double factor) {
        return evidence.savingOf([&](NodeId, const Node& node) {
            return Edit{graph.contextOf(node).role == Role::Communication ? factor : 1};
        });
    };
    if (shareOf(computeNs, exposedNs) < kLittleCompute) {
        finding.title = "Collectives take longer than compute can hide";
        if (evidence.analysis.breakdown[indexOf(Cause::Compute)] == 0) {
            finding.title = "Time goes into collectives";
            finding.evidence = fmt::format("They run for {}, which includes their waiting for the other ranks.",
                                           evidence.describe(exposedNs));
        }
        const bool showsPeers =
            std::ranges::any_of(graph.nodes, [](const Node& n) { return n.step == Step::PeerJoin; });
        finding.remedy = showsPeers ? "Halving their transfer time" : "Halving them";
        finding.saving = savingAt(0.5).cappedAt(exposedNs);
        return {finding};
    }
    finding.title = "Communication is not hidden behind compute";
    finding.change = "First see whether one rank comes late. If none does, start each collective as soon as its data "
                     "is ready, beside work that does not need its result; or send less.";
    finding.remedy = "Overlapping it with compute";
    finding.saving = savingAt(0).cappedAt(std::min(exposedNs, computeNs));
    // The trace does not say whether the kernels need its result.
    finding.saving.widenTo(0);
    return {finding};
}

} // namespace wg::bottlenecks
