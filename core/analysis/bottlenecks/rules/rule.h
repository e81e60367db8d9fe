#pragma once

#include "core/analysis/bottlenecks/accounting.h"
#include "core/analysis/bottlenecks/replay.h"
#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/bottlenecks/wording.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace wg::bottlenecks {

using NodeSet = PagedFlags;

/// The GPU work of some names, within the focus.
struct WorkTally {
    std::int64_t count = 0;
    std::int64_t ns = 0;
    /// In which it waited for unified memory.
    std::int64_t faultingNs = 0;
    /// The one with the most time.
    ContextId context = kNoContext;
    /// What launched half of it, if one thing did.
    const Name* caller = nullptr;
};

/// The idle time of one cause, within the focus.
struct WaitTally {
    std::int64_t ns = 0;
    /// The longest first.
    std::vector<std::pair<std::int64_t, NameId>> byName;
};

/// " Most are launched by aten::linear.", or nothing.
std::string describeCaller(const WorkTally& work);

/// What the rules have to go on.
class Evidence {
public:
    /// `outline` has all but its findings.
    Evidence(SessionReader& itsReader, const Setting& itsSetting, const HostWaits& waits, const Analysis& outline);

    SessionReader& reader;
    const Setting& setting;
    const Graph& graph;
    const ProgramFacts& program;
    const HostWaits& hostWaits;
    const Analysis& analysis;
    /// From the first kernel's start to the last kernel's.
    TimeSpan computeSpan;

    [[nodiscard]] const Catalog& catalog() const { return setting.session.catalog; }
    /// Within the focus, as are all times here.
    [[nodiscard]] std::int64_t timeOf(Cause cause) const { return analysis.focus.breakdown[indexOf(cause)]; }
    [[nodiscard]] std::int64_t timeWithin(TimeSpan span) const { return setting.phases.focused.overlapNs(span); }
    [[nodiscard]] bool isWorthSaying(std::int64_t ns) const { return ns >= m_leastSavingNs; }
    /// Then the trace likely lacks records, and a saving is only a ceiling.
    [[nodiscard]] bool isMuchUnexplained() const {
        return shareOf(timeOf(Cause::Unknown), analysis.focus.ns) >= threshold::kMuchUnexplained;
    }
    /// Whether it lies in the focus, and is neither set-up nor the profiler's doing.
    [[nodiscard]] bool concerns(const Node& node) const;
    [[nodiscard]] bool concerns(const Copy& copy) const { return concerns(graph.nodes[graph.work[copy.work].end]); }
    /// "360.0 ms (33.8% of the steady state)".
    [[nodiscard]] std::string describe(std::int64_t ns) const;
    /// The innermost operator, range or function around the call of this context.
    [[nodiscard]] const Name* callerOf(ContextId call) const;
    /// Also highlights that work.
    WorkTally tallyWork(Finding& finding, const std::function<bool(NameId)>& isWanted) const;
    /// Also highlights those waits. `idleNs` is the one of their times that counts.
    WaitTally tallyWaits(Finding& finding, Cause cause, std::int64_t HostWait::*idleNs) const;
    void highlight(Finding& finding, TimeSpan span) const {
        bottlenecks::highlight(finding.spans, span, setting.session.index.wallNs);
    }
    /// Adds to the calls by which a finding's line is found: the host's time from one node to another.
    void noteCalls(Finding& finding, NodeId from, NodeId to) const;
    void noteCall(Finding& finding, NodeId end) const { noteCalls(finding, graph.nodes[end].before, end); }
    void noteCall(Finding& finding, const Copy& copy) const;
    [[nodiscard]] NodeSet noNodes() const { return {graph.tuning.paging, graph.nodes.size()}; }

    /// Edits count only for what the findings concern.
    template <typename EditOf>
    [[nodiscard]] Estimate savingOf(EditOf editOf) const {
        return bottlenecks::savingOf(graph, m_leastSavingNs, [&](NodeId id, const Node& node) {
            const Edit edit = editOf(id, node);
            return edit.factor == 1 && !edit.isCut ? edit : keptTo(stretchesFor(node), graph.ownSpanOf(node), edit);
        });
    }
    [[nodiscard]] Estimate savingWithout(const NodeSet& nodes) const {
        return savingOf([&](NodeId id, const Node&) { return nodes[id] ? kGone : Edit(); });
    }
    /// Marks the nodes of the call that made a copy.
    void markCall(NodeSet& nodes, const Copy& copy) const;

private:
    struct Stretches {
        SpanSet onGpu;
        SpanSet onHost;
    };

    [[nodiscard]] const SpanSet& stretchesFor(const Node& node) const;

    std::int64_t m_leastSavingNs = 0;
    /// By process. Where GPU work may be missing nothing can be said to be saved.
    std::vector<Stretches> m_stretches;
    SpanSet m_never;
};

using Findings = std::vector<Finding>;

// One file each. A finding that saves too little is dropped afterwards.
Findings findHostCode(const Evidence& evidence);
Findings findSetUp(const Evidence& evidence);
Findings findLaunchBoundStretches(const Evidence& evidence);
Findings findShortKernels(const Evidence& evidence);
Findings findNeedlessSyncs(const Evidence& evidence);
Findings findLateSyncs(const Evidence& evidence);
Findings findDeviceCopies(const Evidence& evidence);
Findings findPageableCopies(const Evidence& evidence);
Findings findSmallCopies(const Evidence& evidence);
Findings findUnhiddenCopies(const Evidence& evidence);
Findings findDefaultStreamWaits(const Evidence& evidence);
Findings findAllocation(const Evidence& evidence);
Findings findUnifiedMemoryStalls(const Evidence& evidence);
Findings findExposedCommunication(const Evidence& evidence);
Findings findWaitingRanks(const Evidence& evidence);
Findings findTopKernels(const Evidence& evidence);

} // namespace wg::bottlenecks
