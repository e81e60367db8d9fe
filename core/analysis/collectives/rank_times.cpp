#include "core/analysis/collectives/rank_times.h"

#include "core/analysis/collectives/steps.h"
#include "core/base/median.h"
#include "core/base/progress.h"

#include <algorithm>

namespace wg::collectives {
namespace {

/// When one rank waited, and when it was in a call at all. Each is in the order of its starts.
struct CallTimes {
    ScratchVector<TimeSpan> waiting;
    ScratchVector<TimeSpan> inCalls;
};

std::vector<CallTimes> callTimesOf(const Job& job, const CollectiveList& collectives) {
    std::vector<CallTimes> times(job.ranks.size());
    for (const Collective* collective : collectives) {
        for (const Member member : collective->isMatched() ? collective->members : std::span<Member>()) {
            times[member.rank].waiting.push_back(collective->waitOf(job.callOf(member)));
            times[member.rank].inCalls.push_back(job.callOf(member).span);
        }
    }
    for (auto& [waiting, inCalls] : times) {
        sortStably(waiting, &TimeSpan::startNs);
        sortStably(inCalls, &TimeSpan::startNs);
    }
    return times;
}

/// What overlaps counts once.
std::int64_t coveredNsOf(const ScratchVector<TimeSpan>& ordered) {
    std::int64_t coveredNs = 0;
    for (std::int64_t untilNs = -kMaxSessionNs; const TimeSpan span : ordered) {
        coveredNs += std::max<std::int64_t>(span.endNs - std::max(span.startNs, untilNs), 0);
        untilNs = std::max(untilNs, span.endNs);
    }
    return coveredNs;
}

/// How long a rank's GPU has computed by any moment. It is exact at the starts and ends of its calls.
class ComputeClock {
public:
    explicit ComputeClock(const Rank& rank) : m_points{{rank.span().startNs, 0}, {rank.span().endNs, rank.computeNs}} {
        for (const Call& call : rank.calls) {
            m_points.emplace_back(call.span.startNs, call.computeBeforeNs);
            m_points.emplace_back(call.span.endNs, call.computeBeforeNs + call.hiddenNs);
        }
        std::ranges::sort(m_points);
    }

    [[nodiscard]] std::int64_t at(std::int64_t ns) const {
        const auto next = std::ranges::upper_bound(m_points, ns, {}, &Point::first);
        if (next == m_points.begin() || next == m_points.end()) {
            return next == m_points.begin() ? 0 : m_points.back().second;
        }
        const auto [fromNs, computedNs] = *std::prev(next);
        return computedNs + static_cast<std::int64_t>(static_cast<double>(next->second - computedNs) *
                                                      shareOf(ns - fromNs, next->first - fromNs));
    }

private:
    using Point = std::pair<std::int64_t, std::int64_t>;
    ScratchVector<Point> m_points;
};

void addColumns(HeatMap& map, const Job& job) {
    constexpr std::size_t kLeastColumns = 3;
    constexpr std::size_t kMostColumns = 200;
    map.isBySteps = job.steps.size() >= kLeastColumns && !job.isEachCallAStep;
    const ScratchVector<TimeSpan> spans = map.isBySteps ? job.steps : stretchesOfCalls(job);
    const std::size_t stride = (spans.size() + kMostColumns - 1) / kMostColumns;
    for (std::size_t first = 0; first < spans.size(); first += stride) {
        const std::size_t last = std::min(first + stride, spans.size()) - 1;
        map.columns.push_back({spans[first].united(spans[last]), static_cast<std::int64_t>(first + 1),
                               static_cast<std::int64_t>(last + 1)});
    }
}

void addLateness(HeatMap& map, const Job& job) {
    std::vector<TimeSpan> spans;
    std::ranges::transform(map.columns, std::back_inserter(spans), &HeatMap::Column::span);
    for (const Collective& collective : job.collectives) {
        const std::optional<std::size_t> column = stepAt(spans, collective.lastArrivalNs);
        for (std::size_t position = 0; column && position < collective.members.size(); ++position) {
            MaybeInt& cellNs = map.rows[collective.members[position].rank].cellsNs[*column];
            cellNs = saturatingAdd(cellNs.value_or(0),
                                   std::max<std::int64_t>(job.latenessOf(collective, position, kMedian), 0));
        }
    }
}

void addTimes(HeatMap& map, const Job& job, Measure measure) {
    const std::vector<CallTimes> times = callTimesOf(job, collectivesIn(job, SpanSet::of({{0, kMaxSessionNs}})));
    for (HeatMap::Row& row : map.rows) {
        const Rank& rank = job.ranks[row.rank];
        const ComputeClock computed(rank);
        const SpanSet waiting = SpanSet::of({times[row.rank].waiting.begin(), times[row.rank].waiting.end()});
        const SpanSet inCalls = SpanSet::of({times[row.rank].inCalls.begin(), times[row.rank].inCalls.end()});
        for (std::size_t column = 0; column < map.columns.size(); ++column) {
            const TimeSpan span = map.columns[column].span;
            // Where it has no matched call, nothing is known of its waiting.
            if (!inCalls.touch(span) && (measure != Measure::Compute || !rank.span().touches(span))) {
                continue;
            }
            if (measure == Measure::Waiting) {
                row.cellsNs[column] = waiting.overlapNs(span);
            } else if (measure == Measure::Transfer) {
                row.cellsNs[column] = inCalls.overlapNs(span) - waiting.overlapNs(span);
            } else {
                row.cellsNs[column] = rank.computeNs > 0 ? computed.at(span.endNs) - computed.at(span.startNs)
                                                         : rank.span().overlapNs(span) - inCalls.overlapNs(span);
            }
        }
    }
}

void putOutliersFirst(HeatMap& map) {
    std::vector<double> meansNs;
    MaybeInt leastNs;
    for (HeatMap::Row& row : map.rows) {
        std::int64_t known = 0;
        for (const MaybeInt& cellNs : row.cellsNs) {
            if (cellNs) {
                ++known;
                row.totalNs = saturatingAdd(row.totalNs, *cellNs);
                leastNs = std::min(leastNs.value_or(*cellNs), *cellNs);
                map.mostNs = std::max(map.mostNs, *cellNs);
            }
        }
        meansNs.push_back(shareOf(row.totalNs, known));
    }
    map.leastNs = leastNs.value_or(0);
    const double medianNs = lowerMedianOf(meansNs);
    std::ranges::stable_sort(map.rows, std::greater(),
                             [&](const HeatMap::Row& row) { return std::abs(meansNs[row.rank] - medianNs); });
}

} // namespace

CollectiveList collectivesIn(const Job& job, const SpanSet& part) {
    CollectiveList within;
    for (const Collective& collective : job.collectives) {
        if (part.touch({collective.lastArrivalNs, collective.lastArrivalNs})) {
            within.push_back(&collective);
        }
    }
    sortStably(within, &Collective::firstArrivalNs);
    return within;
}

std::vector<CollectiveList> collectivesOfCalls(const Job& job) {
    std::vector<CollectiveList> all;
    all.reserve(job.ranks.size());
    for (const Rank& rank : job.ranks) {
        all.emplace_back(rank.calls.size());
    }
    for (const Collective& collective : job.collectives) {
        for (const Member member : collective.members) {
            all[member.rank][member.call] = &collective;
        }
    }
    return all;
}

std::vector<RankTimes> rankTimesOf(const Job& job, const SpanSet& part) {
    const CollectiveList collectives = collectivesIn(job, part);
    std::vector<RankTimes> all;
    for (const auto& [waiting, inCalls] : callTimesOf(job, collectives)) {
        const std::int64_t waitNs = coveredNsOf(waiting);
        all.push_back({.rank = static_cast<RankIndex>(all.size()),
                       .waitNs = waitNs,
                       .transferNs = coveredNsOf(inCalls) - waitNs});
    }
    for (const Collective* collective : collectives) {
        for (const Member member : collective->members) {
            ++all[member.rank].collectives;
        }
        if (RankTimes& last = all[collective->lastRank()]; collective->isMatched()) {
            ++last.timesLast;
            last.lateNs = saturatingAdd(last.lateNs, collective->heldNs);
        }
    }
    for (const Member member : job.unmatched) {
        const std::int64_t arrivalNs = job.callOf(member).arrivalNs;
        all[member.rank].unmatched += part.touch({arrivalNs, arrivalNs}) ? 1 : 0;
    }
    return all;
}

HeatMap heatMapOf(const Job& job, Measure measure) {
    HeatMap map;
    if (job.collectives.empty()) {
        return map;
    }
    addColumns(map, job);
    for (RankIndex rank = 0; rank < job.ranks.size(); ++rank) {
        map.rows.push_back({.rank = rank, .cellsNs = std::vector<MaybeInt>(map.columns.size())});
    }
    if (measure == Measure::Lateness) {
        addLateness(map, job);
    } else {
        addTimes(map, job, measure);
    }
    putOutliersFirst(map);
    return map;
}

} // namespace wg::collectives
