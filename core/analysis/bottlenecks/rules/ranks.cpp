#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/collectives/inquiry.h"

namespace wg::bottlenecks {

Findings findWaitingRanks(const Evidence& evidence) {
    const collectives::Job* job = evidence.graph.job.get();
    if (job == nullptr) {
        return {};
    }
    const Focus& own = evidence.analysis.focus;
    collectives::Focus focus{evidence.setting.phases.focused, std::string(nameOfRecorded(own)), own.recordedNs()};
    // The calls may show a loop, and its warm-up, where no range or kernel does.
    if (own.kind != Focus::Kind::Asked && focus.spans.overlapNs(job->steady) > 0) {
        focus.spans.keepWithin(job->steady);
    }
    Findings findings = collectives::findingsOf(*job, focus);
    // For kernels, the graph knows better what compute could hide them.
    if (evidence.isWorthSaying(evidence.timeOf(Cause::Communication))) {
        std::erase_if(findings, [](const Finding& each) { return each.rule == collectives::kUnhiddenTransfers; });
    }
    return findings;
}

} // namespace wg::bottlenecks
