#include "core/analysis/bottlenecks/accounting.h"

#include "core/analysis/bottlenecks/tallies.h"
#include "core/analysis/bottlenecks/thresholds.h"

#include <numeric>
#include <ranges>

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

/// Takes one device's work in the order of its starts.
class DeviceAccountant {
public:
    struct Shared {
        const Graph& graph;
        const Owners& owners;
        std::int64_t wallNs = 0;
        std::int64_t deviceCount = 0;
        /// Start-up is over by then.
        std::int64_t loopStartNs = 0;
        TimeByName hostCode;
        HostWaits waits;
    };

    DeviceAccountant(Shared& shared, TrackId track, std::span<const UntracedSpan> untraced)
        : m_shared(shared), m_untraced(untraced), m_time{track} {}

    void add(Work work) {
        const TimeSpan span = m_shared.graph.spanOf(work);
        if (!std::exchange(m_hasStarted, true)) {
            const std::int64_t readyNs = std::min(span.startNs, m_shared.loopStartNs);
            forRecordedParts({0, readyNs}, [this](TimeSpan part) { record({part, Cause::StartUp}); });
            explain({readyNs, span.startNs}, work.start);
        } else if (span.startNs > m_busyUntilNs.back()) {
            explain({m_busyUntilNs.back(), span.startNs}, work.start);
        }
        // Each entry is the union of the work of its cause and of those before it.
        const Role role = m_shared.graph.roleAt(work.start);
        constexpr std::array kRolesBeforeCopies{Role::Compute, Role::Communication};
        const auto firstLevel =
            static_cast<std::size_t>(std::ranges::find(kRolesBeforeCopies, role) - kRolesBeforeCopies.begin());
        for (std::size_t level = firstLevel; level < m_busyNs.size(); ++level) {
            m_busyNs[level] += span.overlapNs({m_busyUntilNs[level], kMaxSessionNs});
            m_busyUntilNs[level] = std::max(m_busyUntilNs[level], span.endNs);
        }
    }

    DeviceTime finish() {
        explain({m_busyUntilNs.back(), m_shared.wallNs}, m_shared.graph.last());
        std::adjacent_difference(m_busyNs.begin(), m_busyNs.end(), m_time.breakdown.begin());
        if (m_isCoarse) {
            coarsen(m_time.gaps, finestNs());
        }
        return std::move(m_time);
    }

private:
    [[nodiscard]] std::int64_t mostGaps() const {
        return std::max<std::int64_t>(kFinestParts / m_shared.deviceCount, 2000);
    }
    [[nodiscard]] std::int64_t finestNs() const { return m_shared.wallNs / mostGaps() * 2 + 2; }

    /// Gaps come in order. What lies between the parts is put down as not recorded.
    void forRecordedParts(TimeSpan gap, const std::function<void(TimeSpan)>& visit) {
        for (; !m_untraced.empty() && m_untraced.front().span.startNs < gap.endNs; m_untraced = m_untraced.subspan(1)) {
            const UntracedSpan& untraced = m_untraced.front();
            if (untraced.span.startNs > gap.startNs) {
                visit({gap.startNs, untraced.span.startNs});
                gap.startNs = untraced.span.startNs;
            }
            const std::int64_t endNs = std::clamp(untraced.span.endNs, gap.startNs, gap.endNs);
            record({{std::exchange(gap.startNs, endNs), endNs}, Cause::NotRecorded, untraced.name});
            if (untraced.span.endNs > gap.endNs) {
                return;
            }
        }
        visit(gap);
    }

    void explain(TimeSpan gap, NodeId endedBy) {
        forRecordedParts(gap, [&](TimeSpan part) { explainRecorded(part, endedBy); });
    }

    void explainRecorded(TimeSpan gap, NodeId endedBy) {
        const Graph& graph = m_shared.graph;
        bool isBehindWait = false;
        m_pieces.clear();
        graph.walkBack(endedBy, gap, [&](const Node& node, TimeSpan span) {
            Gap piece{span};
            if (node.step == Step::GpuStart) {
                const Edges edges = graph.edgesOf(node);
                piece.cause = (edges.otherBinds ? edges.otherNs : edges.beforeNs) <= threshold::kLongestLaunchNs
                                  ? Cause::Launch
                                  : Cause::Unknown;
            } else if (node.step == Step::GpuEnd) {
                piece.cause = isBehindWait ? Cause::Sync : Cause::OtherStream;
            } else if (node.step != Step::Tail) {
                piece.cause = causeOfHostTime(graph.contextOf(node).role, node);
                piece.name = m_shared.owners[node.context];
                isBehindWait = true;
            }
            if (!m_pieces.empty() && m_pieces.back().cause == piece.cause && m_pieces.back().name == piece.name) {
                m_pieces.back().span.startNs = span.startNs;
            } else {
                m_pieces.push_back(piece);
            }
        });
        for (const Gap& piece : m_pieces | std::views::reverse) {
            record(piece);
            if (piece.cause == Cause::HostCode) {
                std::int64_t& hostNs = m_shared.hostCode[piece.name];
                hostNs = saturatingAdd(hostNs, piece.span.durationNs());
                if (gap.durationNs() >= threshold::kShortestHostGapNs) {
                    HostWait& wait = m_shared.waits[piece.name];
                    wait.idleNs = saturatingAdd(wait.idleNs, piece.span.durationNs());
                    highlight(wait.spans, piece.span, m_shared.wallNs);
                }
            }
        }
    }

    void record(Gap gap) {
        gap.idleNs = gap.span.durationNs();
        if (gap.idleNs > 0) {
            m_time.breakdown[indexOf(gap.cause)] += gap.idleNs;
            m_time.gaps.push_back(gap);
        }
        if (std::ssize(m_time.gaps) > 2 * mostGaps()) {
            m_isCoarse = true;
            coarsen(m_time.gaps, finestNs());
        }
    }

    Shared& m_shared;
    /// Those of its process that are still to come.
    std::span<const UntracedSpan> m_untraced;
    DeviceTime m_time;
    std::array<std::int64_t, 3> m_busyNs{};
    std::array<std::int64_t, 3> m_busyUntilNs{};
    std::vector<Gap> m_pieces;
    bool m_hasStarted = false;
    bool m_isCoarse = false;
};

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

Owners ownersOf(const Graph& graph, const Session& session) {
    // A range around everything names nothing, even if only other threads launch.
    constexpr double kWholeRun = 0.9;
    std::vector<bool> launchesWork(session.catalog.names.size());
    for (const NameStats& stats : session.index.stats) {
        launchesWork[indexOf(stats.name)] = stats.launchedNs > 0 || stats.launchedKernels > 0 ||
                                            shareOf(stats.totalNs, graph.traced.durationNs()) > kWholeRun;
    }
    Owners owners(graph.contexts.size());
    for (std::size_t id = 1; id < owners.size(); ++id) {
        const Context& context = graph.contexts[id];
        const std::optional<NameId> outer = owners[context.parent];
        const bool isInHostRange =
            outer && graph.contexts[context.parent].role == Role::HostCode && !launchesWork[indexOf(*outer)];
        owners[id] = isInHostRange && context.role == Role::HostCode ? outer : context.name;
    }
    return owners;
}

HostWaits accountForTime(const Graph& graph, const Session& session, const Owners& owners, Analysis& analysis) {
    const std::int64_t deviceCount =
        std::max<std::int64_t>(std::ranges::count(session.index.rows, RowKind::DeviceBusy, &Row::kind), 1);
    DeviceAccountant::Shared shared{
        graph, owners, session.index.wallNs, deviceCount,
        analysis.iterations.listed.empty() ? kMaxSessionNs : analysis.iterations.listed.front().span.startNs};
    Places places(session.catalog);
    std::deque<DeviceAccountant> accountants;
    for (const Work work : graph.work) {
        const TrackId track = graph.nodes[work.start].track;
        const auto [number, isNew] = places.numberOf(track);
        (isNew ? accountants.emplace_back(shared, track, session.untracedOf(session.catalog.track(track).process))
               : accountants[number])
            .add(work);
    }
    if (accountants.empty()) {
        const ProcessId process = session.untraced.empty() ? ProcessId{} : session.untraced.front().process;
        analysis.breakdown = DeviceAccountant(shared, {}, session.untracedOf(process)).finish().breakdown;
    }
    for (DeviceAccountant& accountant : accountants) {
        analysis.devices.push_back(accountant.finish());
    }
    std::ranges::sort(analysis.devices, {},
                      [&](const DeviceTime& device) { return session.catalog.track(device.track); });
    const auto count = std::max<std::int64_t>(std::ssize(analysis.devices), 1);
    for (const DeviceTime& device : analysis.devices) {
        std::ranges::transform(analysis.breakdown, device.breakdown, analysis.breakdown.begin(),
                               [count](std::int64_t sumNs, std::int64_t ns) { return sumNs + ns / count; });
    }
    // What dividing has rounded away.
    *std::ranges::max_element(analysis.breakdown) +=
        session.index.wallNs - std::reduce(analysis.breakdown.begin(), analysis.breakdown.end());
    std::ranges::for_each(shared.hostCode, [count](auto& entry) { entry.second /= count; });
    std::ranges::for_each(shared.waits, [count](auto& entry) { entry.second.idleNs /= count; });
    analysis.hostCode = largestFirst(shared.hostCode);
    analysis.hostCode.resize(std::min(analysis.hostCode.size(), kMostNamedTimes));
    return std::move(shared.waits);
}

} // namespace wg::bottlenecks
