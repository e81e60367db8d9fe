#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/model/span_set.h"
#include "core/storage/event_filter.h"

namespace wg::bottlenecks {
namespace {

Estimate savingWithoutStalls(const Evidence& evidence, const SpanSet& stalls) {
    const Graph& graph = evidence.graph;
    return evidence.savingOf([&](NodeId, const Node& node) {
        const Role role = graph.contextOf(node).role;
        const TimeSpan span = graph.spanUpTo(node);
        const bool mayFault =
            (node.step == Step::GpuEnd && role == Role::Compute) || (node.step == Step::Host && role == Role::HostCode);
        return Edit{mayFault ? 1 - shareOf(stalls.overlapNs(span), span.durationNs()) : 1};
    });
}

/// The pages have to move once in any case, so only the time between their copies is saved.
Findings findFirstTouches(const Evidence& evidence, const SpanSet& copying, std::int64_t bytes) {
    const Catalog& catalog = evidence.catalog();
    if (std::ranges::any_of(catalog.names, [](const Name& name) { return name.meaning.isPrefetchCall; })) {
        return {};
    }
    std::vector<TimeSpan> spans;
    for (std::size_t process = 0; process < catalog.processes.size(); ++process) {
        std::ranges::transform(evidence.setting.stalls.of(static_cast<ProcessId>(process), Cause::PageFaults),
                               std::back_inserter(spans), &Stall::span);
    }
    SpanSet faulting = SpanSet::of(std::move(spans));
    faulting.keepWithin(evidence.analysis.focus.span);
    Estimate saving = savingWithoutStalls(evidence, faulting).cappedAt(faulting.totalNs() - copying.totalNs());
    // A kernel may also have been at work between its faults.
    saving.widenTo(0);
    return {{.rule = "page_faults",
             .title = "Unified memory moves one fault at a time",
             .evidence = fmt::format("Over {}, {} of pages migrate on demand, and only {} of that time is copying.",
                                     evidence.describe(faulting.totalNs()), formatBytes(bytes),
                                     formatDuration(copying.totalNs())),
             .change = "Move the data ahead with cudaMemPrefetchAsync, to the GPU before the kernel and back before "
                       "the host reads it. Or first touch it on the GPU.",
             .remedy = "Prefetching",
             .saving = saving,
             .spans = faulting.spans()}};
}

} // namespace

Findings findUnifiedMemoryStalls(const Evidence& evidence) {
    std::optional<NameId> direction;
    std::int64_t reversals = 0;
    std::int64_t bytes = 0;
    std::int64_t repeatedBytes = 0;
    SpanSet copying;
    SpanSet repeats;
    forEachAllowed(evidence.reader, {kindsOf({EventKind::Migration, EventKind::PageFault})},
                   [&](const IndexEntry& entry, std::int64_t) {
                       if (!evidence.setting.phases.focused.touch(entry.span)) {
                           return;
                       }
                       const bool isMigration = entry.kind == EventKind::Migration;
                       if (isMigration) {
                           reversals += direction && direction != entry.name ? 1 : 0;
                           direction = entry.name;
                           bytes = saturatingAdd(bytes, entry.amount());
                           copying.add(entry.span);
                       }
                       // Going there once, and coming back, cannot be helped.
                       if (reversals >= 2 || (reversals == 1 && entry.span.startNs < evidence.computeSpan.endNs)) {
                           repeats.add(entry.span);
                           repeatedBytes = saturatingAdd(repeatedBytes, isMigration ? entry.amount() : 0);
                       }
                   });
    if (reversals < threshold::kThrashingReversals) {
        return direction ? findFirstTouches(evidence, copying, bytes) : Findings();
    }
    Finding finding{.rule = "unified_memory_thrashing",
                    .title = "Unified memory moves back and forth",
                    .remedy = "Moving the data only once in each direction",
                    .saving = savingWithoutStalls(evidence, repeats)};
    std::ranges::for_each(repeats.spans(), [&](TimeSpan span) { evidence.highlight(finding, span); });
    finding.evidence = fmt::format(
        "Migrations change direction {} times. After the first trip, {} move again, which with their faults takes {}.",
        formatCount(reversals), formatBytes(repeatedBytes), evidence.describe(repeats.totalNs()));
    finding.change = "Keep the host off these pages between kernels. Or mark them cudaMemAdviseSetReadMostly, or give "
                     "them a preferred location.";
    return {finding};
}

} // namespace wg::bottlenecks
