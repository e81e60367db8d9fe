#include "core/analysis/bottlenecks/accounting.h"

#include "core/analysis/bottlenecks/tallies.h"
#include "core/analysis/bottlenecks/thresholds.h"

#include <numeric>

namespace wg::bottlenecks {
namespace {

constexpr std::size_t kMostNamedTimes = 1000;

Cause causeOfHostTime(Role role, const Node& node) {
    switch (role) {
    case Role::Launch:
    case Role::EventRecord:
    case Role::StreamWait: return Cause::Launch;
    case Role::AsyncCopyCall: return node.step == Step::Wait || node.isPageable ? Cause::Sync : Cause::Launch;
    case Role::Allocate:
    case Role::Free:
    case Role::PooledMemory: return Cause::Allocation;
    case Role::StartUp: return Cause::StartUp;
    case Role::Profiler: return Cause::Profiler;
    default: return mayWait(role) ? Cause::Sync : Cause::HostCode;
    }
}

/// Keeps gaps one by one while they are few, and beyond that merges the short ones.
void coarsen(std::vector<Gap>& gaps, std::int64_t leastNs) {
    std::vector<Gap> merged;
    Breakdown byCause{};
    std::int64_t longestNs = 0;
    for (const Gap& gap : gaps) {
        const bool joins = !merged.empty() && gap.span.endNs - merged.back().span.startNs <= leastNs;
        if (!joins) {
            merged.push_back(gap);
            byCause = {};
            longestNs = 0;
        }
        Gap& last = merged.back();
        byCause[indexOf(gap.cause)] += gap.idleNs;
        if (byCause[indexOf(gap.cause)] > byCause[indexOf(last.cause)] ||
            (gap.cause == last.cause && gap.idleNs > longestNs)) {
            last.cause = gap.cause;
            last.name = gap.name;
            longestNs = gap.idleNs;
        }
        if (joins) {
            last = {last.span.united(gap.span), last.cause, last.name, last.idleNs + gap.idleNs, true};
        }
    }
    gaps = std::move(merged);
}

struct GapPiece {
    Gap gap;
    ContextId context = kNoContext;
    TrackId track{};
};

/// Takes one device's work in the order of its starts.
class DeviceAccountant {
public:
    struct Shared {
        const Setting& setting;
        std::int64_t deviceCount = 0;
        /// To collect counters, nvprof ran each kernel many times, and shows one of those runs.
        bool wereKernelsReplayed = false;
        TimeByName hostCode;
        HostWaits waits;
        /// Of the gap at hand, the latest first. With no GPU, that is the whole run.
        PagedArray<GapPiece> pieces{setting.graph.tuning.paging};
    };

    DeviceAccountant(Shared& shared, TrackId track, ProcessId process)
        : m_shared(shared), m_setting(shared.setting), m_phases(m_setting.phases), m_process(process), m_time{track} {}

    void add(Work work) {
        const Graph& graph = m_setting.graph;
        const TimeSpan span = graph.spanOf(work);
        if (!std::exchange(m_hasStarted, true) && followsUnrecordedWork(graph.nodes[work.start])) {
            record({{0, span.startNs}, Cause::NotRecorded});
        } else if (span.startNs > m_busyUntilNs.back()) {
            explain({m_busyUntilNs.back(), span.startNs}, work.start);
        }
        // Each entry is the union of the work of its cause and of those before it.
        constexpr std::array kRolesBeforeCopies{Role::Compute, Role::Communication};
        const auto firstLevel = static_cast<std::size_t>(
            std::ranges::find(kRolesBeforeCopies, graph.roleAt(work.start)) - kRolesBeforeCopies.begin());
        for (std::size_t level = firstLevel; level < m_busyUntilNs.size(); ++level) {
            if (span.endNs > m_busyUntilNs[level]) {
                count(static_cast<Cause>(level), {std::max(span.startNs, m_busyUntilNs[level]), span.endNs});
                m_busyUntilNs[level] = span.endNs;
            }
        }
    }

    DeviceTime finish() {
        explain({m_busyUntilNs.back(), m_setting.session.index.wallNs}, m_setting.graph.last());
        for (Breakdown* parts : {&m_time.breakdown, &m_time.focusBreakdown}) {
            std::adjacent_difference(parts->begin(), parts->begin() + std::ssize(m_busyUntilNs), parts->begin());
        }
        if (m_isCoarse) {
            coarsen(m_time.gaps, finestNs());
        }
        return std::move(m_time);
    }

private:
    [[nodiscard]] std::int64_t mostGaps() const {
        return std::max<std::int64_t>(kFinestParts / m_shared.deviceCount, 2000);
    }
    [[nodiscard]] std::int64_t finestNs() const { return m_setting.session.index.wallNs / mostGaps() * 2 + 2; }

    /// A recording that begins in mid-run lacks the work that was queued before it.
    [[nodiscard]] bool followsUnrecordedWork(const Node& first) const {
        return !m_phases.focus.followsStartUp &&
               (first.other == kOrigin ||
                first.ns - m_setting.graph.nsOf(first.other) > threshold::kLongestUsualCallNs);
    }

    void explain(TimeSpan gap, NodeId endedBy) {
        if (!m_phases.asked.touch(gap)) {
            return;
        }
        const auto keep = [this](const Gap& part) { record(part); };
        m_setting.stalls.split(m_process, Cause::NotRecorded, gap, keep, [&](TimeSpan recorded) {
            m_setting.stalls.split(m_process, Cause::PageFaults, recorded, keep, [&](TimeSpan rest) {
                const std::int64_t fromNs = std::clamp(m_phases.running.startNs, rest.startNs, rest.endNs);
                const std::int64_t toNs = std::clamp(m_phases.running.endNs, fromNs, rest.endNs);
                record({{rest.startNs, fromNs}, Cause::StartUp});
                explainRunning({fromNs, toNs}, endedBy, gap.durationNs());
                record({{toNs, rest.endNs}, Cause::Teardown});
            });
        });
    }

    [[nodiscard]] GapPiece pieceOf(const Node& node, TimeSpan span, bool isBehindWait) const {
        const Graph& graph = m_setting.graph;
        if (node.step == Step::GpuStart) {
            const Cause ifLate = m_shared.wereKernelsReplayed ? Cause::Profiler : Cause::Unknown;
            return {{span, graph.ownSpanOf(node).durationNs() <= threshold::kLongestLaunchNs ? Cause::Launch : ifLate}};
        }
        if (node.step == Step::GpuEnd) {
            return {{span, isBehindWait ? Cause::Sync : Cause::OtherStream}};
        }
        if (!isOnHost(node.step)) {
            return {{span}};
        }
        const Blame& blame = m_setting.blames[node.context];
        return {{span, blame.cause.value_or(causeOfHostTime(graph.contextOf(node).role, node)), blame.owner},
                node.context,
                node.track};
    }

    void explainRunning(TimeSpan part, NodeId endedBy, std::int64_t gapNs) {
        bool isBehindWait = false;
        PagedArray<GapPiece>& pieces = m_shared.pieces;
        pieces.truncate(0);
        m_setting.graph.walkBack(endedBy, part, [&](const Node& node, TimeSpan span) {
            pieces.add(pieceOf(node, span, isBehindWait));
            isBehindWait = isBehindWait || isOnHost(node.step);
        });
        for (std::size_t left = pieces.size(); left > 0;) {
            const GapPiece first = pieces[left - 1];
            std::size_t last = left - 1;
            while (last > 0 && pieces[last - 1].gap.cause == first.gap.cause &&
                   pieces[last - 1].gap.name == first.gap.name) {
                --last;
            }
            const bool isDispatch =
                endedBy != m_setting.graph.last() && isDispatching(first, pieces[last].gap.span.endNs, gapNs);
            for (; left > last; --left) {
                GapPiece piece = pieces[left - 1];
                piece.gap.cause = isDispatch ? Cause::Launch : piece.gap.cause;
                takePiece(piece, gapNs);
            }
        }
    }

    /// A framework's way from one launch to the next is part of launching, unless the user's own code takes it up.
    [[nodiscard]] bool isDispatching(const GapPiece& first, std::int64_t endNs, std::int64_t gapNs) const {
        if (first.gap.cause != Cause::HostCode || !m_setting.program.isEager() ||
            gapNs >= threshold::kShortestEagerGapNs) {
            return false;
        }
        const Blame& blame = m_setting.blames[first.context];
        return !blame.owner || !blame.isApart || endNs - first.gap.span.startNs < threshold::kShortestHostGapNs ||
               m_setting.session.catalog.name(*blame.owner).kind == EventKind::Operator;
    }

    void takePiece(const GapPiece& piece, std::int64_t gapNs) {
        const auto take = [&](const Gap& gap) {
            record(gap);
            tally(gap, piece.context, piece.track, gapNs);
        };
        const auto takeRest = [&](TimeSpan span) { take({span, piece.gap.cause, piece.gap.name}); };
        // The profiler's work on another thread cannot hold up code that makes no CUDA call.
        const bool isOwnCode = piece.gap.cause == Cause::HostCode && m_setting.blames[piece.context].isApart;
        const auto takeUnlessSetUp = [&](TimeSpan span) {
            const bool isNamedSetUp = piece.gap.cause == Cause::StartUp && m_setting.blames[piece.context].cause;
            isNamedSetUp ? takeRest(span) : m_setting.stalls.split(m_process, Cause::StartUp, span, take, takeRest);
        };
        isOwnCode ? takeUnlessSetUp(piece.gap.span)
                  : m_setting.stalls.split(m_process, Cause::Profiler, piece.gap.span, take, takeUnlessSetUp);
    }

    void tally(const Gap& piece, ContextId context, TrackId track, std::int64_t gapNs) {
        const bool isCode =
            piece.cause == Cause::HostCode ||
            (piece.cause == Cause::Launch && piece.name && m_setting.graph.contexts[context].role == Role::HostCode);
        if (!isCode && piece.cause != Cause::StartUp && piece.cause != Cause::Allocation) {
            return;
        }
        const std::int64_t focusNs = m_phases.focused.overlapNs(piece.span);
        if (piece.cause == Cause::HostCode) {
            addTime(m_shared.hostCode, piece.name, m_phases.asked.overlapNs(piece.span), focusNs);
        }
        if (focusNs == 0) {
            return;
        }
        HostWait& wait = m_shared.waits[{isCode ? Cause::HostCode : piece.cause, piece.name}];
        wait.allIdleNs = saturatingAdd(wait.allIdleNs, focusNs);
        if (piece.cause != Cause::Launch && gapNs >= threshold::kShortestHostGapNs) {
            wait.idleNs = saturatingAdd(wait.idleNs, focusNs);
            wait.nsByContext[context] = saturatingAdd(wait.nsByContext[context], focusNs);
            highlight(wait.spans, piece.span, m_setting.session.index.wallNs);
            if (m_setting.program.hasSamples && piece.cause == Cause::HostCode) {
                const TimeSpan focus = m_phases.focus.span;
                wait.pieces.push_back(
                    {track, {std::max(piece.span.startNs, focus.startNs), std::min(piece.span.endNs, focus.endNs)}});
            }
        }
    }

    void count(Cause cause, TimeSpan span) {
        m_time.breakdown[indexOf(cause)] += m_phases.asked.overlapNs(span);
        m_time.focusBreakdown[indexOf(cause)] += m_phases.focused.overlapNs(span);
    }

    void record(Gap gap) {
        gap.idleNs = gap.span.durationNs();
        if (gap.idleNs <= 0) {
            return;
        }
        count(gap.cause, gap.span);
        Gap* last = m_time.gaps.empty() ? nullptr : &m_time.gaps.back();
        if (last != nullptr && last->span.endNs == gap.span.startNs && last->cause == gap.cause &&
            last->name == gap.name) {
            last->span.endNs = gap.span.endNs;
            last->idleNs += gap.idleNs;
            return;
        }
        m_time.gaps.push_back(gap);
        if (std::ssize(m_time.gaps) > 2 * mostGaps()) {
            m_isCoarse = true;
            coarsen(m_time.gaps, finestNs());
        }
    }

    Shared& m_shared;
    const Setting& m_setting;
    const Phases& m_phases;
    ProcessId m_process;
    DeviceTime m_time;
    std::array<std::int64_t, 3> m_busyUntilNs{};
    bool m_hasStarted = false;
    bool m_isCoarse = false;
};

Breakdown meanOf(std::span<const DeviceTime> devices, Breakdown DeviceTime::*parts, std::int64_t totalNs) {
    Breakdown mean{};
    for (const DeviceTime& device : devices) {
        std::ranges::transform(mean, device.*parts, mean.begin(),
                               [&](std::int64_t sumNs, std::int64_t ns) { return sumNs + ns / std::ssize(devices); });
    }
    // What dividing has rounded away.
    *std::ranges::max_element(mean) += totalNs - std::reduce(mean.begin(), mean.end());
    return mean;
}

} // namespace

void highlight(std::vector<TimeSpan>& spans, TimeSpan span, std::int64_t wallNs) {
    const std::int64_t bridgedNs = std::ssize(spans) < kFinestParts / 10 ? 0 : wallNs / kFinestParts * 10;
    if (!spans.empty() && span.startNs <= spans.back().endNs + bridgedNs &&
        span.endNs >= spans.back().startNs - bridgedNs) {
        spans.back() = spans.back().united(span);
    } else {
        spans.push_back(span);
    }
}

HostWaits accountForTime(const Setting& setting, Analysis& analysis) {
    const Session& session = setting.session;
    const std::int64_t count =
        std::max<std::int64_t>(std::ranges::count(session.index.rows, RowKind::DeviceBusy, &Row::kind), 1);
    DeviceAccountant::Shared shared{.setting = setting,
                                    .deviceCount = count,
                                    .wereKernelsReplayed =
                                        session.catalog.info.source == "nvprof" && !session.measuredKernels.empty()};
    Places places(session.catalog);
    std::deque<DeviceAccountant> accountants;
    for (const Work work : setting.graph.work) {
        const Node& start = setting.graph.nodes[work.start];
        const auto [number, isNew] = places.numberOf(start.track);
        (isNew ? accountants.emplace_back(shared, start.track, setting.processOf(start)) : accountants[number])
            .add(work);
    }
    if (accountants.empty()) {
        accountants.emplace_back(shared, TrackId(),
                                 session.untraced.empty() ? ProcessId() : session.untraced.front().process);
    }
    std::ranges::transform(accountants, std::back_inserter(analysis.devices), &DeviceAccountant::finish);
    analysis.breakdown = meanOf(analysis.devices, &DeviceTime::breakdown, analysis.wallNs);
    analysis.focus.breakdown = meanOf(analysis.devices, &DeviceTime::focusBreakdown, analysis.focus.ns);
    if (setting.graph.work.empty()) {
        analysis.devices.clear();
    }
    std::ranges::sort(analysis.devices, {}, [&](const DeviceTime& device) {
        const Track& track = session.catalog.track(device.track);
        return std::pair(session.catalog.process(track.process).rank, track);
    });
    for (auto& [name, time] : shared.hostCode) {
        time = {name, time.ns / count, time.focusNs / count};
    }
    for (auto& [key, wait] : shared.waits) {
        wait.idleNs /= count;
        wait.allIdleNs /= count;
        std::ranges::for_each(wait.nsByContext, [count](auto& entry) { entry.second /= count; });
    }
    analysis.hostCode = largestFirst(shared.hostCode);
    analysis.hostCode.resize(std::min(analysis.hostCode.size(), kMostNamedTimes));
    return std::move(shared.waits);
}

} // namespace wg::bottlenecks
