#pragma once

#include "core/analysis/bottlenecks/accounting.h"
#include "core/analysis/bottlenecks/replay.h"
#include "core/analysis/bottlenecks/thresholds.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace wg::bottlenecks {

/// What the rules have to go on.
struct Evidence {
    SessionReader& reader;
    const Graph& graph;
    const Owners& owners;
    const HostWaits& hostWaits;
    /// With all but its findings.
    const Analysis& analysis;
    /// From the first kernel's start to the last kernel's.
    TimeSpan computeSpan;

    [[nodiscard]] const Catalog& catalog() const { return reader.session().catalog; }
    [[nodiscard]] std::int64_t timeOf(Cause cause) const { return analysis.breakdown[indexOf(cause)]; }
    [[nodiscard]] bool isWorthSaying(std::int64_t ns) const {
        return ns > 0 && shareOf(ns, graph.traced.durationNs()) >= threshold::kLeastSaving;
    }
    /// "360.0 ms (33.8% of the run)".
    [[nodiscard]] std::string describe(std::int64_t ns) const {
        return fmt::format("{} ({} of the run)", formatDuration(ns), formatShare(shareOf(ns, analysis.wallNs)));
    }
    void highlight(Finding& finding, TimeSpan span) const {
        bottlenecks::highlight(finding.spans, span, analysis.wallNs);
    }
    [[nodiscard]] std::vector<bool> noNodes() const { return std::vector<bool>(graph.nodes.size()); }

    template <typename EditOf>
    [[nodiscard]] std::int64_t savingOf(EditOf editOf) const {
        if (reader.session().untraced.empty()) {
            return analysis.wallNs - replay(graph, editOf);
        }
        return analysis.wallNs -
               replay(graph, [&](NodeId id, const Node& node) { return isUntraced(node) ? Edit() : editOf(id, node); });
    }
    /// Nothing can be said to be saved there: the host may have been waiting for GPU work that is missing.
    [[nodiscard]] bool isUntraced(const Node& node) const {
        const std::span<const UntracedSpan> spans = reader.session().untracedOf(catalog().track(node.track).process);
        const TimeSpan step = graph.spanUpTo(node);
        const auto next =
            std::ranges::upper_bound(spans, step.startNs, {}, [](const UntracedSpan& each) { return each.span.endNs; });
        return next != spans.end() && next->span.startNs < step.endNs;
    }
    [[nodiscard]] std::int64_t savingWithout(const std::vector<bool>& nodes) const {
        return savingOf([&](NodeId id, const Node&) { return nodes[id] ? kGone : Edit(); });
    }
    /// Marks the nodes of the call that made a copy.
    void markCall(std::vector<bool>& nodes, const Copy& copy) const {
        const ContextId call = graph.contextOf(graph.nodes[graph.work[copy.work].start]).parent;
        const NodeId launched = graph.nodes[graph.work[copy.work].start].other;
        for (const NodeId id : {launched, copy.callEnd}) {
            nodes[id] = id != kOrigin && graph.nodes[id].context == call;
        }
    }
};

using Findings = std::vector<Finding>;

// One file each. A finding that saves too little is dropped afterwards.
Findings findHostCode(const Evidence& evidence);
Findings findLaunchBoundStretches(const Evidence& evidence);
Findings findNeedlessSyncs(const Evidence& evidence);
Findings findPageableCopies(const Evidence& evidence);
Findings findSmallCopies(const Evidence& evidence);
Findings findUnhiddenCopies(const Evidence& evidence);
Findings findDefaultStreamWaits(const Evidence& evidence);
Findings findAllocationInLoop(const Evidence& evidence);
Findings findThrashing(const Evidence& evidence);
Findings findExposedCommunication(const Evidence& evidence);
Findings findStraggler(const Evidence& evidence);
Findings findTopKernels(const Evidence& evidence);

} // namespace wg::bottlenecks
