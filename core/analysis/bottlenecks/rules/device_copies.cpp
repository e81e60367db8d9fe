#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/model/cuda_terms.h"

namespace wg::bottlenecks {

Findings findDeviceCopies(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    const std::vector<NamedTime>& path = evidence.analysis.criticalPath.byName;
    const auto onPath = std::ranges::find_if(path, [&](const NamedTime& time) {
        const Name* name = time.name ? &evidence.catalog().name(*time.name) : nullptr;
        return name != nullptr && name->kind == EventKind::Memcpy && name->meaning.direction == kDeviceToDevice;
    });
    if (onPath == path.end() || !evidence.isWorthSaying(onPath->focusNs)) {
        return {};
    }
    Finding finding{.rule = "device_copies",
                    .title = "The GPU spends time copying within its own memory",
                    .change = evidence.program.framework == Framework::None
                                  ? "Work in place, or swap buffers, where a copy is not needed."
                                  : "",
                    .remedy = "Making half as many copies",
                    .name = onPath->name};
    const WorkTally copies = evidence.tallyWork(finding, [&](NameId name) { return name == onPath->name; });
    finding.evidence = fmt::format("{} copies are on the critical path for {}.{}", formatCount(copies.count),
                                   evidence.describe(onPath->focusNs), describeCaller(copies));
    finding.saving = evidence.savingOf([&](NodeId, const Node& node) {
        return Edit{node.step == Step::GpuEnd && graph.contextOf(node).name == onPath->name ? 0.5 : 1};
    });
    return {finding};
}

} // namespace wg::bottlenecks
