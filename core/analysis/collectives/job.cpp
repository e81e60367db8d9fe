#include "core/analysis/collectives/job.h"

#include "core/analysis/collectives/matching.h"
#include "core/analysis/collectives/steps.h"
#include "core/analysis/paging/paged_memory.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace wg::collectives {
namespace {

/// So that sums of times from absurd files do not overflow.
constexpr std::int64_t kLatestStartNs = kMaxSessionNs / 2;

std::vector<std::int64_t> startsOf(const std::vector<Digest>& digests) {
    MaybeInt earliestEpochNs;
    for (const Digest& digest : digests) {
        if (digest.epochStartNs && digest.wallNs > 0) {
            earliestEpochNs = std::min(earliestEpochNs.value_or(*digest.epochStartNs), *digest.epochStartNs);
        }
    }
    std::vector<std::int64_t> startsNs;
    std::int64_t earliestNs = kLatestStartNs;
    for (const Digest& digest : digests) {
        startsNs.push_back(std::clamp(digest.epochStartNs.value_or(earliestEpochNs.value_or(digest.originNs)),
                                      -kLatestStartNs / 2, kLatestStartNs));
        earliestNs = digest.wallNs > 0 ? std::min(earliestNs, startsNs.back()) : earliestNs;
    }
    for (std::int64_t& startNs : startsNs) {
        startNs = std::max<std::int64_t>(startNs - earliestNs, 0);
    }
    return startsNs;
}

bool isCopyOf(const Rank& a, const Rank& b) {
    const auto durationOf = [](const Call& call) { return call.span.durationNs(); };
    return a.traces.front().file != b.traces.front().file &&
           std::ranges::equal(a.calls, b.calls, {}, durationOf, durationOf);
}

void append(Rank& rank, Rank later) {
    for (Call call : later.calls) {
        call.channel += static_cast<std::uint32_t>(rank.channels.size());
        call.computeBeforeNs = saturatingAdd(call.computeBeforeNs, rank.computeNs);
        rank.calls.push_back(call);
    }
    rank.computeNs = saturatingAdd(rank.computeNs, later.computeNs);
    std::ranges::move(later.channels, std::back_inserter(rank.channels));
    std::ranges::move(later.traces, std::back_inserter(rank.traces));
}

/// A profiler on a schedule writes several files for one rank, and a folder may hold one recording twice.
std::vector<Rank> joinTracesOfRanks(std::vector<Rank> all) {
    std::ranges::stable_sort(all, {}, [](const Rank& rank) {
        return std::tuple(!rank.givenNumber, rank.givenNumber, rank.givenNumber ? rank.device : rank.pid,
                          rank.givenNumber ? rank.span().startNs : 0);
    });
    std::vector<Rank> ranks;
    for (Rank& rank : all) {
        const bool isSame = !ranks.empty() && rank.givenNumber && ranks.back().givenNumber == rank.givenNumber &&
                            ranks.back().device == rank.device;
        if (isSame && ranks.back().span().endNs <= rank.span().startNs) {
            append(ranks.back(), std::move(rank));
        } else if (!isSame || !isCopyOf(ranks.back(), rank)) {
            ranks.push_back(std::move(rank));
        }
    }
    return ranks;
}

std::vector<std::int64_t> numbersOf(const std::vector<Rank>& ranks) {
    std::set<std::int64_t> given;
    for (const Rank& rank : ranks) {
        if (rank.givenNumber && !rank.device) {
            given.insert(*rank.givenNumber);
        }
    }
    std::vector<std::int64_t> numbers;
    for (std::int64_t next = 0; const Rank& rank : ranks) {
        while (given.contains(next)) {
            ++next;
        }
        const bool keepsOwn =
            rank.givenNumber && !rank.device && (numbers.empty() || (&rank - 1)->givenNumber != rank.givenNumber);
        numbers.push_back(keepsOwn ? *rank.givenNumber : next++);
    }
    return numbers;
}

/// What the bus carries, as a multiple of a rank's input. 0 if that is not known.
double busFactorOf(CollectiveOp op, const Group& group) {
    const auto ranks = static_cast<double>(group.size);
    switch (op) {
    case CollectiveOp::AllReduce: return 2 * (ranks - 1) / ranks;
    case CollectiveOp::AllGather:
    case CollectiveOp::Gather: return group.isSizeKnown ? ranks - 1 : 0;
    case CollectiveOp::ReduceScatter:
    case CollectiveOp::AllToAll:
    case CollectiveOp::Scatter: return (ranks - 1) / ranks;
    case CollectiveOp::Unknown:
    case CollectiveOp::Barrier:
    case CollectiveOp::Scan: return 0;
    default: return 1;
    }
}

void orderArrivals(Collective& collective, const Job& job) {
    std::ranges::stable_sort(collective.members, {}, [&](Member member) { return job.callOf(member).arrivalNs; });
    collective.firstArrivalNs = job.callOf(collective.members.front()).arrivalNs;
    collective.endNs = collective.lastArrivalNs = job.callOf(collective.members.back()).arrivalNs;
}

/// The collectives are in the order of their last arrivals.
void markOutwaited(Job& job) {
    // Of each call on a host: the latest partner that it has waited for so far.
    std::map<std::tuple<std::int64_t, RankIndex, TrackId>, Member*> latest;
    for (Collective& collective : job.collectives) {
        // A call that has ended waits for nothing more.
        latest.erase(latest.begin(), latest.lower_bound({collective.lastArrivalNs, 0, TrackId{}}));
        for (Member& member : job.groups[collective.group].isOnGpu ? std::span<Member>() : collective.members) {
            const Call& call = job.callOf(member);
            if ((!call.blocks() || isPointToPoint(call.op)) && collective.lastArrivalNs < call.span.endNs) {
                if (Member* earlier = std::exchange(latest[{call.span.endNs, member.rank, call.track}], &member)) {
                    earlier->isOutwaited = true;
                }
            }
        }
    }
}

void measure(Collective& collective, const Job& job) {
    constexpr double kNsPerS = 1e9;
    const Group& group = job.groups[collective.group];
    bool isTransferTimed = collective.isMatched();
    for (const Member member : collective.members) {
        const Call& call = job.callOf(member);
        collective.endNs = std::max(collective.endNs, job.endOf(collective, member));
        collective.heldNs = std::max(collective.heldNs, collective.waitOf(call).durationNs());
        if (call.bytes && (!call.areBytesPerRank || group.size > 1)) {
            collective.bytes =
                std::max(collective.bytes, MaybeInt(*call.bytes * (call.areBytesPerRank ? group.size : 1)));
        }
        isTransferTimed = isTransferTimed && call.blocks() && !member.isOutwaited &&
                          (needsAllRanks(collective.op) || call.span.endNs > collective.lastArrivalNs);
    }
    const double busBytes = static_cast<double>(collective.bytes.value_or(0)) * busFactorOf(collective.op, group);
    if (isTransferTimed && busBytes > 0 && collective.transferNs() > 0) {
        collective.busBytesPerS = busBytes * kNsPerS / static_cast<double>(collective.transferNs());
    }
}

/// The job's time again begins with the earliest event.
void align(Job& job) {
    std::int64_t startNs = kMaxSessionNs;
    for (RankIndex index = 0; Rank & rank : job.ranks) {
        const std::int64_t offsetNs = job.remainingOffsetsNs[index++];
        rank.moveBy(-offsetNs);
        rank.clockOffsetNs += offsetNs;
        startNs = std::min(startNs, rank.span().startNs);
    }
    job.wallNs = 0;
    for (Rank& rank : job.ranks) {
        rank.moveBy(-startNs);
        job.wallNs = std::max(job.wallNs, rank.span().endNs);
    }
    std::ranges::fill(job.remainingOffsetsNs, 0);
}

} // namespace

std::int64_t Job::latenessOf(const Collective& collective, std::size_t position, double quantile) const {
    if (!collective.isMatched()) {
        return 0;
    }
    const auto place = static_cast<std::size_t>(static_cast<double>(collective.members.size() - 2) * quantile);
    const Call& other = callOf(collective.members[place + (position <= place ? 1 : 0)]);
    return std::clamp(callOf(collective.members[position]).arrivalNs - other.arrivalNs, -collective.heldNs,
                      collective.heldNs);
}

Job jobOf(std::vector<Digest> digests, Clocks clocks, const Progress& progress) {
    const PagingWatch watch([&] { progress(Stage::Analysing, 1); });
    Job job;
    const std::vector<std::int64_t> startsNs = startsOf(digests);
    ScratchVector<TimeSpan> marked;
    std::string fileOfSteps;
    for (std::size_t number = 0; Digest & digest : digests) {
        const std::int64_t startNs = startsNs[number++];
        job.isSimulated = job.isSimulated || digest.isSimulated;
        job.wallNs = std::max(job.wallNs, startNs + digest.wallNs);
        if (digest.steps.size() > marked.size() && !digest.ranks.empty()) {
            marked = std::move(digest.steps);
            fileOfSteps = digest.ranks.front().traces.front().file;
        }
        for (Rank& rank : digest.ranks) {
            rank.moveBy(startNs);
            job.ranks.push_back(std::move(rank));
        }
    }
    job.ranks = joinTracesOfRanks(std::move(job.ranks));
    job.numbers = numbersOf(job.ranks);
    match(job);
    if (clocks == Clocks::Aligned && std::ranges::any_of(job.remainingOffsetsNs, std::identity())) {
        align(job);
    }
    for (Collective& collective : job.collectives) {
        orderArrivals(collective, job);
    }
    sortStably(job.collectives, &Collective::lastArrivalNs);
    markOutwaited(job);
    std::vector<std::int64_t> counts(job.groups.size());
    for (Collective& collective : job.collectives) {
        measure(collective, job);
        if (const Group& group = job.groups[collective.group]; group.isInferred || group.isPair) {
            collective.sequence = counts[collective.group]++;
        }
    }
    findSteps(job, marked, fileOfSteps);
    return job;
}

} // namespace wg::collectives
