#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/model/kernel_names.h"

namespace wg::bottlenecks {

Findings findTopKernels(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    Findings findings;
    for (const NamedTime& onPath : evidence.analysis.criticalPath.byName) {
        if (findings.size() == threshold::kTopKernels || !evidence.isWorthSaying(onPath.ns)) {
            break;
        }
        const Name* name = onPath.name ? &evidence.catalog().name(*onPath.name) : nullptr;
        if (name == nullptr || name->kind != EventKind::Kernel || name->meaning.role == Role::Communication) {
            continue;
        }
        const auto isOwn = [&](const Node& node) {
            return node.step == Step::GpuEnd && graph.contextOf(node).name == onPath.name;
        };
        Finding& finding = findings.emplace_back(
            Finding{"top_kernel",
                    fmt::format("Tune {:.120}", name->brief),
                    fmt::format("It is on the critical path for {}. The saving is that of running twice as fast.",
                                evidence.describe(onPath.ns)),
                    {},
                    evidence.savingOf([&](NodeId, const Node& node) {
                        return Edit{isOwn(node) ? threshold::kTunedKernelFactor : 1};
                    }),
                    onPath.name});
        for (const Work work : graph.work) {
            if (isOwn(graph.nodes[work.end])) {
                evidence.highlight(finding, graph.spanOf(work));
            }
        }
    }
    return findings;
}

} // namespace wg::bottlenecks
