#include "core/analysis/bottlenecks/phases.h"

#include "core/analysis/bottlenecks/work_outline.h"
#include "core/analysis/summary/capture_traces.h"
#include "core/storage/event_filter.h"

#include <ranges>

namespace wg::bottlenecks {
namespace {

/// The part that matters holds at least this share of the kernel time.
constexpr double kLeastWorkInFocus = 0.25;
/// With no loop, set-up that takes this share of the time with kernels in it is still start-up.
constexpr double kLongSetUp = 0.05;
/// With this share of the kernel time, what follows the loop is more than teardown.
constexpr double kOtherWork = 0.02;
/// Copies this close to the kernels feed them or fetch their results.
constexpr std::int64_t kLongestFeedingPauseNs = 1'000'000;

bool isCut(const Catalog& catalog) {
    return std::ranges::count(catalog.diagnostics, kCut, &Diagnostic::code) > 0;
}

template <typename Predicate>
std::optional<TimeSpan> spanOfRows(const IndexTop& index, Predicate isWanted) {
    std::optional<TimeSpan> span;
    for (const Row& row : index.rows) {
        if (isWanted(row.kind)) {
            extend(span, row.span);
        }
    }
    return span;
}

bool isMuchWithin(const WorkOutline& work, TimeSpan part) {
    return work.shareWithin(part) >= kLeastWorkInFocus;
}

std::vector<Stall> stallsOfAll(const Stalls& stalls, const Catalog& catalog, Cause cause) {
    std::vector<Stall> all;
    for (std::size_t process = 0; process < catalog.processes.size(); ++process) {
        std::ranges::copy(stalls.of(static_cast<ProcessId>(process), cause), std::back_inserter(all));
    }
    return all;
}

/// Widens a stretch by the copies that lead up to it and follow it.
TimeSpan withTransfers(TimeSpan span, const WorkOutline& work) {
    const SpanSet transfers = work.copiesOutside(span, kLongestFeedingPauseNs);
    const auto takeIfNear = [&span](TimeSpan transfer) {
        const std::int64_t pauseNs = std::max(transfer.startNs - span.endNs, span.startNs - transfer.endNs);
        span = pauseNs <= std::max(kLongestFeedingPauseNs, transfer.durationNs()) ? span.united(transfer) : span;
    };
    std::ranges::for_each(transfers.spans(), takeIfNear);
    std::ranges::for_each(transfers.spans() | std::views::reverse, takeIfNear);
    return span;
}

/// A framework's own profiler is started while the program runs, and so is a cut.
bool showsStartUp(const Catalog& catalog, const Graph& graph, const std::vector<Stall>& setUps, std::int64_t workNs) {
    if (isCut(catalog)) {
        return false;
    }
    const bool isOfFramework = std::ranges::all_of(catalog.info.profilers(), [](const std::string& profiler) {
        return profiler == "pytorch" || profiler == "xla";
    });
    // Nsight Systems can be told to start late. A program that starts from nothing allocates first.
    if (!isOfFramework && catalog.info.source != "nsys") {
        return true;
    }
    std::int64_t setUpNs = 0;
    for (const Stall& stall : setUps) {
        setUpNs = saturatingAdd(setUpNs, stall.span.overlapNs({0, workNs}));
    }
    for (const Node& node : graph.nodes) {
        if (const Role role = graph.contextOf(node).role; role == Role::StartUp || role == Role::Allocate) {
            setUpNs = saturatingAdd(setUpNs, graph.ownSpanOf(node).overlapNs({0, workNs}));
        }
    }
    return setUpNs > (isOfFramework ? workNs / 2 : 0);
}

/// Of the ranges that their user named so, if much follows them.
MaybeInt endOfWarmUp(const Catalog& catalog, const Graph& graph, const WorkOutline& work) {
    MaybeInt endNs;
    if (std::ranges::count(catalog.names, HostActivity::WarmUp,
                           [](const Name& name) { return name.meaning.activity; }) == 0) {
        return endNs;
    }
    for (const Node& node : graph.nodes) {
        if (node.context != kNoContext &&
            catalog.name(graph.contextOf(node).name).meaning.activity == HostActivity::WarmUp) {
            endNs = std::max(endNs, MaybeInt(node.ns));
        }
    }
    return endNs && isMuchWithin(work, {*endNs, kMaxSessionNs}) ? endNs : std::nullopt;
}

/// A loop that is known by its kernels and has copies between them begins and ends with copies too.
TimeSpan withOwnCopies(TimeSpan steady, const IterationTimes& iterations, const Graph& graph, const WorkOutline& work) {
    std::int64_t copyingNs = 0;
    for (const Copy& copy : graph.copies) {
        copyingNs = saturatingAdd(copyingNs, graph.spanOf(graph.work[copy.work]).overlapNs(iterations.span));
    }
    const std::int64_t reachNs =
        std::min(copyingNs / std::max<std::int64_t>(iterations.count - 1, 1), iterations.medianNs) / 4 * 5;
    const TimeSpan wide = withTransfers(steady, work);
    const bool reachesBack = iterations.warmUps == 0 && steady.startNs - wide.startNs <= reachNs;
    return {reachesBack ? wide.startNs : steady.startNs,
            wide.endNs - steady.endNs <= reachNs ? wide.endNs : steady.endNs};
}

TimeSpan steadySpanOf(const IndexTop& index, const Graph& graph, const IterationTimes& iterations,
                      const WorkOutline& work) {
    TimeSpan steady = iterations.steady;
    if (index.gpuSpan && !isMuchWithin(work, steady)) {
        steady.startNs = iterations.span.startNs;
    }
    return iterations.isOfKernels ? withOwnCopies(steady, iterations, graph, work) : steady;
}

/// Libraries often set themselves up only after the first kernels.
std::optional<std::int64_t> endOfLateSetUp(const std::vector<Stall>& setUps, const WorkOutline& work) {
    std::vector<std::int64_t> endsNs;
    for (const Stall& stall : setUps) {
        if (shareOf(stall.span.overlapNs(work.span()), work.span().durationNs()) >= kLongSetUp) {
            endsNs.push_back(stall.span.endNs);
        }
    }
    std::ranges::sort(endsNs);
    const auto tooLate = std::ranges::partition_point(endsNs, [&](std::int64_t ns) {
        return isMuchWithin(work, {ns, kMaxSessionNs});
    });
    return tooLate == endsNs.begin() ? std::nullopt : std::optional(*std::prev(tooLate));
}

TimeSpan completeSpanOf(SessionReader& reader) {
    const Session& session = reader.session();
    if (!isCut(session.catalog)) {
        return spanOfRun(reader);
    }
    // Events that cross an end were kept whole, but nothing that lies wholly beyond it.
    TimeSpan inside{session.index.wallNs, 0};
    forEachAllowed(reader, {}, [&](const IndexEntry& entry, std::int64_t) {
        inside = {std::min(inside.startNs, entry.span.endNs), std::max(inside.endNs, entry.span.startNs)};
    });
    // Where a few long kernels are all there is, they say more.
    if (const std::optional<TimeSpan> work = session.index.gpuSpan;
        work && inside.durationNs() < work->durationNs() / 2) {
        return *work;
    }
    return inside.durationNs() > 0 ? inside : TimeSpan{0, session.index.wallNs};
}

/// The end of the session, but for waits that began before `sinceNs`. Nsight Systems lets them outlast its capture.
std::int64_t endOfActivity(SessionReader& reader, std::int64_t sinceNs) {
    const Session& session = reader.session();
    std::int64_t endNs = std::max(tracedSpanOf(session.index).endNs, sinceNs);
    forEachAllowed(reader, {.range = TimeSpan{endNs, session.index.wallNs}},
                   [&](const IndexEntry& entry, std::int64_t) {
                       const NameClass& meaning = session.catalog.name(entry.name).meaning;
                       const bool isAsleep = meaning.origin == Origin::System &&
                                             meaning.activity == HostActivity::Waiting && entry.span.startNs < sinceNs;
                       endNs = isAsleep ? endNs : std::max(endNs, entry.span.endNs);
                   });
    return endNs;
}

bool isMostlyTeardown(TimeSpan span, const Catalog& catalog, const Graph& graph) {
    std::vector<TimeSpan> calls;
    for (const Node& node : graph.nodes) {
        if (node.ns <= span.startNs || node.context == kNoContext) {
            continue;
        }
        const NameClass& meaning = catalog.name(graph.contextOf(node).name).meaning;
        if (meaning.role == Role::Free || meaning.role == Role::StartUp || meaning.activity == HostActivity::SetUp) {
            calls.push_back(graph.ownSpanOf(node));
        }
    }
    return SpanSet::of(std::move(calls)).overlapNs(span) > span.durationNs() / 2;
}

} // namespace

TimeSpan tracedSpanOf(const IndexTop& index) {
    return spanOfRows(index,
                      [](RowKind kind) {
                          return kind != RowKind::CpuSamples && kind != RowKind::LibraryCalls &&
                                 kind != RowKind::Counter && kind != RowKind::Marks;
                      })
        .value_or(TimeSpan{0, index.wallNs});
}

SpanSet askedPartOf(SessionReader& reader, const std::optional<Scope>& chosen) {
    SpanSet asked = chosen ? chosen->gpu : SpanSet::of({{0, reader.session().index.wallNs}});
    asked.keepWithin(completeSpanOf(reader));
    return asked;
}

Phases phasesOf(SessionReader& reader, const Graph& graph, const Stalls& stalls, const IterationTimes& iterations,
                const std::optional<Scope>& chosen) {
    const Session& session = reader.session();
    const WorkOutline work(graph);
    const std::vector<Stall> setUps = stallsOfAll(stalls, session.catalog, Cause::StartUp);
    const TimeSpan fed = withTransfers(work.span(), work);

    Phases phases{.asked = askedPartOf(reader, chosen),
                  .running = {0, session.index.wallNs},
                  .kernelStarts = work.kernelStarts()};
    Focus& focus = phases.focus;
    focus.followsStartUp = !graph.work.empty() && showsStartUp(session.catalog, graph, setUps, fed.startNs);
    focus.span = tracedSpanOf(session.index);
    if (focus.followsStartUp) {
        phases.running = iterations.count > 0 ? fed.united(iterations.span) : fed;
    }
    if (chosen) {
        focus.kind = Focus::Kind::Asked;
        focus.span = {0, session.index.wallNs};
    } else if (iterations.count > 0) {
        focus.kind = Focus::Kind::Steady;
        focus.span = steadySpanOf(session.index, graph, iterations, work);
    } else if (const MaybeInt readyNs =
                   std::max(endOfLateSetUp(setUps, work), endOfWarmUp(session.catalog, graph, work));
               readyNs || focus.followsStartUp) {
        focus.kind = Focus::Kind::Work;
        focus.span = {readyNs.value_or(fed.startNs), fed.endNs};
    }
    phases.focused = phases.asked;
    phases.focused.keepWithin(focus.span);
    if (phases.focused.totalNs() == 0) {
        focus.kind = chosen ? focus.kind : Focus::Kind::Recording;
        phases.focused = phases.asked;
    }
    const std::vector<TimeSpan>& spans = phases.focused.spans();
    focus.span = spans.empty() ? TimeSpan() : spans.front().united(spans.back());
    focus.ns = phases.focused.totalNs();
    focus.beforeNs = phases.asked.clockAt(focus.span.startNs);
    const TimeSpan after{focus.span.endNs, endOfActivity(reader, focus.span.endNs)};
    focus.afterNs = phases.asked.overlapNs(after);
    focus.endsInTeardown = isMostlyTeardown(after, session.catalog, graph);
    for (const Stall& stall : stallsOfAll(stalls, session.catalog, Cause::Profiler)) {
        const std::int64_t outsideNs = phases.asked.overlapNs(stall.span) - phases.focused.overlapNs(stall.span);
        focus.profilerOutsideNs += outsideNs / session.tracedProcessCount();
    }
    focus.hasWorkAfter = work.shareWithin({focus.span.endNs, kMaxSessionNs}) >= kOtherWork;
    return phases;
}

} // namespace wg::bottlenecks
