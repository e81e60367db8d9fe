#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {
namespace {

SpanSet withoutStalls(const SpanSet& stretches, const Stalls& stalls, ProcessId process, Cause cause) {
    SpanSet rest;
    for (const TimeSpan stretch : stretches.spans()) {
        stalls.split(
            process, cause, stretch, [](const Gap&) {}, [&](TimeSpan span) { rest.add(span); });
    }
    return rest;
}

} // namespace

Evidence::Evidence(SessionReader& itsReader, const Setting& itsSetting, const HostWaits& waits, const Analysis& outline)
    : reader(itsReader), setting(itsSetting), graph(setting.graph), program(setting.program), hostWaits(waits),
      analysis(outline), computeSpan(setting.phases.kernelStarts) {
    const auto recordedNs = static_cast<double>(analysis.focus.recordedNs());
    m_leastSavingNs = std::max(static_cast<std::int64_t>(recordedNs * kLeastSavingShare), kLeastSavingNs);
    while (m_stretches.size() < catalog().processes.size()) {
        const auto process = static_cast<ProcessId>(m_stretches.size());
        Stretches& stretches = m_stretches.emplace_back();
        stretches.onHost = stretches.onGpu =
            withoutStalls(setting.phases.focused, setting.stalls, process, Cause::NotRecorded);
        for (const Cause cause : {Cause::StartUp, Cause::Profiler}) {
            stretches.onHost = withoutStalls(stretches.onHost, setting.stalls, process, cause);
        }
    }
}

const SpanSet& Evidence::stretchesFor(const Node& node) const {
    if (setting.blames[node.context].cause || setting.blames[graph.contextOf(node).parent].cause) {
        return m_never;
    }
    const Stretches& stretches = m_stretches[indexOf(setting.processOf(node))];
    return isOnHost(node.step) ? stretches.onHost : stretches.onGpu;
}

bool Evidence::concerns(const Node& node) const {
    return stretchesFor(node).touch(graph.ownSpanOf(node));
}

std::string Evidence::describe(std::int64_t ns) const {
    return describeShare(ns, analysis.focus);
}

const Name* Evidence::callerOf(ContextId call) const {
    // Of operators within operators, the user wrote the outermost.
    const Name* caller = nullptr;
    for (ContextId id = graph.contexts[call].parent; id != kNoContext; id = graph.contexts[id].parent) {
        const Name& name = catalog().name(graph.contexts[id].name);
        const bool isOperator = name.meaning.isOperatorRange ||
                                (name.kind == EventKind::Operator && name.meaning.backward == BackwardPart::None &&
                                 name.meaning.origin == Origin::PyTorch);
        if (name.meaning.isProfilerStep || name.stem() == setting.loopRange || (caller != nullptr && !isOperator)) {
            break;
        }
        const bool isBuiltIn = name.kind == EventKind::PythonFrame && pythonFrameOf(name.full).file.empty();
        caller = graph.contexts[id].role == Role::HostCode && !isBuiltIn ? &name : caller;
    }
    return caller;
}

WorkTally Evidence::tallyWork(Finding& finding, const std::function<bool(NameId)>& isWanted) const {
    WorkTally tally;
    std::map<ContextId, std::int64_t> nsByContext;
    for (const Work work : graph.work) {
        if (const Node& end = graph.nodes[work.end]; isWanted(graph.contextOf(end).name) && concerns(end)) {
            const TimeSpan span = graph.spanOf(work);
            ++tally.count;
            tally.ns = saturatingAdd(tally.ns, span.durationNs());
            nsByContext[end.context] = saturatingAdd(nsByContext[end.context], span.durationNs());
            highlight(finding, span);
            setting.stalls.split(
                setting.processOf(end), Cause::PageFaults, span,
                [&](const Gap& stall) { tally.faultingNs = saturatingAdd(tally.faultingNs, stall.span.durationNs()); },
                [](TimeSpan) {});
        }
    }
    std::map<const Name*, std::int64_t> nsByCaller;
    for (std::int64_t mostNs = 0; const auto& [context, ns] : nsByContext) {
        const Name* caller = callerOf(graph.contexts[context].parent);
        nsByCaller[caller] = saturatingAdd(nsByCaller[caller], ns);
        tally.caller = nsByCaller[caller] > tally.ns / 2 ? caller : tally.caller;
        tally.context = ns > std::exchange(mostNs, std::max(mostNs, ns)) ? context : tally.context;
    }
    return tally;
}

WaitTally Evidence::tallyWaits(Finding& finding, Cause cause, std::int64_t HostWait::*idleNs) const {
    WaitTally tally;
    for (const auto& [key, wait] : hostWaits) {
        if (const auto [itsCause, name] = key; itsCause == cause && name && wait.*idleNs > 0) {
            tally.byName.emplace_back(wait.*idleNs, *name);
            tally.ns = saturatingAdd(tally.ns, wait.*idleNs);
            finding.spans.insert(finding.spans.end(), wait.spans.begin(), wait.spans.end());
        }
    }
    std::ranges::sort(tally.byName, std::greater());
    return tally;
}

std::string describeCaller(const WorkTally& work) {
    return work.caller == nullptr
               ? ""
               : fmt::format(" {} launched within {:.120}.", work.count == 1 ? "It is" : "Most of them, by time, are",
                             titleOf(*work.caller));
}

void Evidence::noteCalls(Finding& finding, NodeId from, NodeId to) const {
    constexpr std::size_t kMostCalls = 10'000;
    if (from != kOrigin && to != kOrigin && finding.calls.size() < kMostCalls) {
        finding.calls.push_back({graph.nodes[to].track, {graph.nsOf(from), graph.nsOf(to)}});
    }
}

void Evidence::noteCall(Finding& finding, const Copy& copy) const {
    const NodeId launch = graph.nodes[graph.work[copy.work].start].other;
    noteCalls(finding, graph.nodes[launch].before, std::max(launch, copy.callEnd));
}

void Evidence::markCall(NodeSet& nodes, const Copy& copy) const {
    const Node& start = graph.nodes[graph.work[copy.work].start];
    for (const NodeId id : {start.other, copy.callEnd}) {
        nodes.set(id, id != kOrigin && graph.nodes[id].context == graph.contextOf(start).parent);
    }
}

} // namespace wg::bottlenecks
