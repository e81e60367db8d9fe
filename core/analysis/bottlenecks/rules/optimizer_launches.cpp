#include "core/analysis/bottlenecks/rules/torch_code.h"

namespace wg::bottlenecks {
namespace {

constexpr std::int64_t kLeastKernelsPerStep = 20;
/// A shorter kernel is mostly the cost of being one.
constexpr std::int64_t kShortUpdateNs = 10'000;
/// What is left of the step's host time and of those kernels. Python still goes through the parameters.
constexpr double kBatchedStepFactor = 0.25;

} // namespace

Findings findOptimizerLaunches(const Evidence& evidence, const TorchCodes& codes) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "optimizer_launches",
                    .title = "The optimizer launches kernels for each parameter",
                    .change = "Create it with fused=True, or else foreach=True. In an optimizer of your own, use the "
                              "torch._foreach_ operators.",
                    .remedy = "Updating all parameters together"};
    NodeSet shortened = evidence.noNodes();
    MainSite site;
    std::int64_t single = 0;
    std::int64_t others = 0;
    std::int64_t kernelsNs = 0;
    bool runsModel = false;
    forEachKernel(evidence, codes, [&](Work work, const TorchCode& code) {
        if (code.optimizerStep == nullptr || code.module != nullptr || code.isBackward) {
            return;
        }
        const TimeSpan span = graph.spanOf(work);
        const Name& kernel = evidence.catalog().name(graph.contextOf(graph.nodes[work.end]).name);
        // With a closure, the step holds the whole iteration.
        runsModel = runsModel || isMatrixWork(kernel.meaning.workClass);
        if (code.called == nullptr || code.isIn(TorchUse::MultiTensor) || code.isIn(TorchUse::CompiledRegion)) {
            ++others;
            return;
        }
        ++single;
        kernelsNs = saturatingAdd(kernelsNs, span.durationNs());
        shortened.set(work.end, span.durationNs() < kShortUpdateNs);
        site.add(work, code, span.durationNs());
        evidence.highlight(finding, span);
    });
    std::int64_t steps = 0;
    std::int64_t hostNs = 0;
    for (NodeId id = 1; id <= graph.last() && single > others; ++id) {
        const Node& node = graph.nodes[id];
        const TorchCode& code = codes[node.context];
        if (node.step == Step::Host && code.optimizerStep != nullptr && code.module == nullptr && !code.isBackward &&
            evidence.concerns(node)) {
            steps += codes[graph.nodes[node.before].context].optimizerStep == nullptr ? 1 : 0;
            shortened.set(id);
            hostNs = saturatingAdd(hostNs, graph.spanUpTo(node).durationNs());
            evidence.highlight(finding, graph.spanUpTo(node));
        }
    }
    if (runsModel || steps == 0 || single < steps * kLeastKernelsPerStep) {
        return {};
    }
    finding.evidence =
        fmt::format("Each step launches {} kernels of {} on average, which takes the host {}.",
                    formatCount(single / steps), formatDuration(kernelsNs / single), formatDuration(hostNs / steps));
    site.explain(evidence, codes, finding);
    const auto savingAt = [&](double factor) {
        return evidence.savingOf([&](NodeId id, const Node&) { return Edit{shortened[id] ? factor : 1}; });
    };
    finding.saving = savingAt(kBatchedStepFactor);
    finding.saving.widenTo(savingAt(0).highNs);
    return {finding};
}

} // namespace wg::bottlenecks
