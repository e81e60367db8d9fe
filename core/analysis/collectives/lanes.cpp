#include "core/analysis/collectives/lanes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <tuple>

namespace wg::collectives {
namespace {

/// How far the ends of one collective may lie apart, or else as a share of its duration.
constexpr std::int64_t kGpuEndsApartNs = 25'000;
constexpr std::int64_t kHostEndsApartNs = 250'000;
constexpr std::int64_t kDurationPerEndsApart = 10;
/// A smaller offset may be no more than that.
constexpr std::int64_t kLeastGpuOffsetNs = 20'000;
constexpr std::int64_t kLeastHostOffsetNs = 100'000;
/// So that inferring groups takes no longer than the ranks grow.
constexpr std::size_t kMostGroupsTried = 64;

/// On a busy machine a thread leaves its call only when it is next run.
bool differOnlyByScheduling(const ClockFit& fit, const Channel& channel) {
    constexpr std::int64_t kLongestSchedulingNs = 10'000'000;
    constexpr std::int64_t kPausePerScheduling = 8;
    const std::int64_t apartNs =
        std::min(kLongestSchedulingNs, fit.durationNs / std::max<std::int64_t>(fit.calls, 1) / kPausePerScheduling);
    return !channel.isOnGpu && std::abs(fit.offsetNs) <= std::min(apartNs, fit.longerNs) && fit.spreadNs <= apartNs;
}

bool endTogether(const ClockFit& fit, const Channel& channel) {
    // Two clocks drift apart by up to 40 millionths, and the offset is that of the middle.
    constexpr std::int64_t kDurationPerDrift = 50'000;
    const std::int64_t apartNs =
        std::max(channel.isOnGpu ? kGpuEndsApartNs : kHostEndsApartNs, fit.shorterNs / kDurationPerEndsApart) +
        fit.durationNs / kDurationPerDrift;
    // Among all the offsets that were tried, one may bring half the ends together by chance.
    return (std::abs(fit.offsetNs) <= apartNs ? fit.spreadNs : fit.wideSpreadNs) <= apartNs;
}

bool hasKnownPeer(const Channel& channel, const Call& call) {
    return channel.peer && (call.op == CollectiveOp::Send || call.op == CollectiveOp::Recv);
}

void findMarks(Lane& lane) {
    std::ranges::copy_if(lane.calls, std::back_inserter(lane.marks), [&](const Call* call) {
        const bool isOpen = call->op == CollectiveOp::Unknown || isPointToPoint(call->op);
        return call->blocks() && (needsAllRanks(call->op) || (isOpen && lane.channel->isOnGpu));
    });
    sortStably(lane.marks, [](const Call* call) { return call->span.endNs; });
}

std::vector<Lane> lanesOf(const Rank& rank, RankIndex index) {
    // A rank with several traces has each channel several times.
    std::map<Channel, std::uint32_t> firsts;
    std::vector<std::uint32_t> firstOfChannel;
    firstOfChannel.reserve(rank.channels.size());
    for (const Channel& channel : rank.channels) {
        firstOfChannel.push_back(firsts.try_emplace(channel, firstOfChannel.size()).first->second);
    }
    std::map<std::pair<std::uint32_t, CollectiveOp>, Lane> byChannel;
    for (const Call& call : rank.calls) {
        const Channel& channel = rank.channelOf(call);
        CollectiveOp side = CollectiveOp::Unknown;
        if (hasKnownPeer(channel, call) || (isPointToPoint(call.op) && !channel.isOnGpu)) {
            side = call.op;
        }
        byChannel.try_emplace({firstOfChannel[call.channel], side}, Lane{index, &channel})
            .first->second.calls.push_back(&call);
    }
    std::vector<Lane> lanes;
    for (auto& [key, lane] : byChannel) {
        findMarks(lanes.emplace_back(std::move(lane)));
    }
    return lanes;
}

bool areOnOneMachine(const Rank& a, const Rank& b) {
    return !a.host.empty() && a.host == b.host;
}

/// Two groups that keep the same pace look like one with two clocks, which one machine does not have.
bool isPossible(const ClockFit& fit, const Rank& a, const Rank& b) {
    return !areOnOneMachine(a, b) ||
           std::abs(fit.offsetNs) <= std::max(kHostEndsApartNs, fit.shorterNs / kDurationPerEndsApart);
}

bool showsOneGroup(const ClockFit& fit, const Lane& reference, const Lane& lane, const Job& job) {
    return differOnlyByScheduling(fit, *lane.channel) ||
           (endTogether(fit, *lane.channel) && isPossible(fit, job.ranks[reference.rank], job.ranks[lane.rank]));
}

std::optional<ClockFit> fitBetween(const Lane& reference, const Lane& lane, const Job& job) {
    return fitClock(reference.marks, lane.marks,
                    [&](const ClockFit& fit) { return showsOneGroup(fit, reference, lane, job); });
}

void putLongestFirst(LaneGroup& group, const Job& job) {
    const auto longest = std::ranges::max_element(group.lanes, {}, [](const Lane& lane) { return lane.calls.size(); });
    if (group.kind == LaneGroup::Kind::Inferred && longest == group.lanes.begin()) {
        // Its lanes were fitted to that one as they joined.
        return;
    }
    std::rotate(group.lanes.begin(), longest, longest + 1);
    for (Lane& lane : group.lanes | std::views::drop(1)) {
        lane.fit = fitBetween(group.lanes.front(), lane, job);
    }
}

/// Lanes that end together are one group. A lane tries the groups that have grown most recently.
void inferGroups(const Job& job, std::vector<Lane> lanes, std::vector<LaneGroup>& groups) {
    std::vector<std::size_t> recent;
    for (Lane& lane : lanes) {
        std::optional<std::size_t> best;
        std::tuple<std::int64_t, std::int64_t> bestMerit;
        for (std::size_t at = recent.size(); at > 0 && recent.size() - at < kMostGroupsTried; --at) {
            const std::vector<Lane>& members = groups[recent[at - 1]].lanes;
            const std::optional<ClockFit> fit =
                members.back().rank == lane.rank ? std::nullopt : fitBetween(members.front(), lane, job);
            if (fit && showsOneGroup(*fit, members.front(), lane, job)) {
                // Among lanes that fit alike, one that needs no shift of the clock is the partner.
                const std::tuple merit(std::max(fit->spreadNs, kGpuEndsApartNs),
                                       std::abs(fit->offsetNs) + fit->spreadNs);
                if (!best || merit < bestMerit) {
                    best = at - 1;
                    bestMerit = merit;
                    lane.fit = fit;
                }
            }
        }
        if (best) {
            const auto found = recent.begin() + static_cast<std::ptrdiff_t>(*best);
            std::rotate(found, found + 1, recent.end());
            groups[recent.back()].kind = LaneGroup::Kind::Inferred;
        } else {
            recent.push_back(groups.size());
            groups.push_back({.kind = LaneGroup::Kind::Alone});
        }
        groups[recent.back()].lanes.push_back(std::move(lane));
    }
}

/// Two jobs that were recorded together have communicators of the same name.
bool isOneCommunicator(const std::vector<Lane>& lanes, const Job& job) {
    return std::ranges::adjacent_find(lanes, [&](const Lane& a, const Lane& b) {
               const Rank& first = job.ranks[a.rank];
               const Rank& second = job.ranks[b.rank];
               return a.rank == b.rank ||
                      (first.givenNumber && first.givenNumber == second.givenNumber && first.device == second.device);
           }) == lanes.end();
}

/// Their calls need not end together for that: ranks that share a GPU take turns on it, milliseconds apart.
bool shareClock(const Rank& a, const Rank& b) {
    const Trace& first = a.traces.front();
    const Trace& second = b.traces.front();
    return (first.file == second.file && first.process == second.process) ||
           (a.isOnMachineClock && b.isOnMachineClock && areOnOneMachine(a, b));
}

/// A send and its receive end only roughly together.
bool endsExactly(const Lane& lane) {
    return std::ranges::none_of(lane.marks, isPointToPoint, &Call::op);
}

/// Empty if the two lanes say nothing of their clocks.
MaybeInt offsetBetween(const Lane& reference, const Lane& lane, const Job& job) {
    constexpr std::int64_t kLeastCalls = 3;
    constexpr double kErrorsOfMedian = 5;
    constexpr std::int64_t kOffsetPerDrift = 4;
    const Rank& first = job.ranks[reference.rank];
    const Rank& second = job.ranks[lane.rank];
    if (shareClock(first, second)) {
        return 0;
    }
    if (!lane.fit) {
        return std::nullopt;
    }
    const ClockFit& fit = *lane.fit;
    const std::int64_t sizeNs = std::abs(fit.offsetNs);
    // Threads leave a call when they are next run, which on one machine says more of its load than of its clock.
    const bool isWeak = fit.calls < kLeastCalls || (!lane.channel->isOnGpu && areOnOneMachine(first, second));
    if (isWeak && sizeNs <= fit.longerNs) {
        return fit.calls < kLeastCalls ? std::nullopt : MaybeInt(0);
    }
    if (!endTogether(fit, *lane.channel) && fit.spreadNs > sizeNs / kOffsetPerDrift) {
        return std::nullopt;
    }
    const double errorNs = kErrorsOfMedian * static_cast<double>(fit.spreadNs) / std::sqrt(fit.calls);
    const std::int64_t leastNs = std::max(lane.channel->isOnGpu ? kLeastGpuOffsetNs : kLeastHostOffsetNs,
                                          endsExactly(lane) ? 0 : fit.shorterNs / kDurationPerEndsApart);
    const bool isClear = sizeNs > leastNs && static_cast<double>(sizeNs) > errorNs;
    return isClear ? fit.offsetNs : 0;
}

} // namespace

std::vector<LaneGroup> groupLanes(const Job& job) {
    std::map<std::string, std::vector<Lane>> named;
    std::map<std::tuple<std::string, bool, bool>, std::vector<Lane>> unnamed;
    // By communicator, sender, receiver and tag.
    std::map<std::tuple<std::string, MaybeInt, MaybeInt, MaybeInt>, std::vector<Lane>> pairs;
    const auto addUnnamed = [&unnamed](Lane& lane) {
        unnamed[{lane.channel->key, lane.channel->isOnGpu, lane.channel->isInBackground}].push_back(std::move(lane));
    };
    for (RankIndex index = 0; index < job.ranks.size(); ++index) {
        const MaybeInt own = job.ranks[index].givenNumber;
        for (Lane& lane : lanesOf(job.ranks[index], index)) {
            const Channel& channel = *lane.channel;
            if (const Call& first = *lane.calls.front(); hasKnownPeer(channel, first) && own) {
                const bool sends = first.op == CollectiveOp::Send;
                std::vector<Lane>& pair =
                    pairs[{channel.key, sends ? own : channel.peer, sends ? channel.peer : own, channel.tag}];
                pair.insert(sends ? pair.begin() : pair.end(), std::move(lane));
            } else if (!channel.key.empty() && channel.lane.empty() && !channel.peer) {
                named[channel.key].push_back(std::move(lane));
            } else {
                addUnnamed(lane);
            }
        }
    }
    std::vector<LaneGroup> groups;
    for (auto& [key, lanes] : named) {
        if (isOneCommunicator(lanes, job)) {
            groups.push_back({.lanes = std::move(lanes)});
        } else {
            std::ranges::for_each(lanes, addUnnamed);
        }
    }
    for (auto& [key, lanes] : unnamed) {
        inferGroups(job, std::move(lanes), groups);
    }
    for (LaneGroup& group : groups) {
        putLongestFirst(group, job);
    }
    for (auto& [key, lanes] : pairs) {
        const bool isPair = lanes.size() == 2 && lanes.front().calls.front()->op != lanes.back().calls.front()->op;
        if (isPair) {
            lanes.back().fit = fitBetween(lanes.front(), lanes.back(), job);
        }
        groups.push_back({isPair ? LaneGroup::Kind::Pair : LaneGroup::Kind::Alone, std::move(lanes)});
    }
    return groups;
}

std::vector<std::int64_t> clockOffsetsOf(const Job& job, const std::vector<LaneGroup>& groups) {
    struct Link {
        RankIndex from = 0;
        RankIndex to = 0;
        std::int64_t offsetNs = 0;
        /// Lower is surer.
        std::tuple<bool, bool, std::int64_t> doubt;
    };
    std::vector<Link> links;
    for (const LaneGroup& group : groups) {
        const Lane& first = group.lanes.front();
        for (const Lane& lane : group.lanes | std::views::drop(1)) {
            if (const MaybeInt offsetNs = offsetBetween(first, lane, job)) {
                const bool isByNumbers = areNumbered(first.marks) && areNumbered(lane.marks);
                const bool isDoubtful = !isByNumbers && group.kind != LaneGroup::Kind::Communicator;
                links.push_back({first.rank,
                                 lane.rank,
                                 *offsetNs,
                                 {!endsExactly(lane), isDoubtful, -lane.fit.value_or(ClockFit()).calls}});
            }
        }
    }
    std::ranges::stable_sort(links, {}, &Link::doubt);
    // The surest links join the ranks into sets, each on one clock.
    std::vector<std::int64_t> offsetsNs(job.ranks.size());
    std::vector<RankIndex> setOf;
    std::vector<std::vector<RankIndex>> sets;
    for (RankIndex rank = 0; rank < job.ranks.size(); ++rank) {
        setOf.push_back(rank);
        sets.push_back({rank});
    }
    for (Link link : links) {
        if (sets[setOf[link.to]].size() > sets[setOf[link.from]].size()) {
            link = {link.to, link.from, -link.offsetNs};
        }
        if (setOf[link.to] != setOf[link.from]) {
            const std::int64_t shiftNs = offsetsNs[link.from] + link.offsetNs - offsetsNs[link.to];
            for (const RankIndex rank : std::exchange(sets[setOf[link.to]], {})) {
                offsetsNs[rank] += shiftNs;
                sets[setOf[rank] = setOf[link.from]].push_back(rank);
            }
        }
    }
    for (std::vector<RankIndex>& set : sets) {
        if (set.empty()) {
            continue;
        }
        // Of two in the middle, the lower rank keeps its clock.
        std::ranges::sort(set, {}, [&](RankIndex rank) { return std::pair(offsetsNs[rank], rank); });
        const std::int64_t medianNs = offsetsNs[std::min(set[(set.size() - 1) / 2], set[set.size() / 2])];
        for (const RankIndex rank : set) {
            offsetsNs[rank] = std::abs(offsetsNs[rank] - medianNs) > kLeastGpuOffsetNs ? offsetsNs[rank] - medianNs : 0;
        }
    }
    return offsetsNs;
}

} // namespace wg::collectives
