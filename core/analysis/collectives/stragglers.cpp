#include "core/analysis/collectives/stragglers.h"

#include "core/analysis/collectives/rank_times.h"
#include "core/analysis/collectives/steps.h"
#include "core/base/progress.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace wg::collectives {
namespace {

/// Of the waiting in one step or collective, how much a rank must account for to be late there.
constexpr double kLateShare = 0.25;
constexpr std::int64_t kLeastTimesLate = 3;
/// Each costs two replays.
constexpr std::size_t kMostTriedRanks = 32;

class LatenessTally {
public:
    LatenessTally(RankIndex rank, std::uint32_t group) : m_sum{.rank = rank, .group = group} {}

    void addGroup() { ++m_sum.groups; }
    void add(const Collective& collective, std::int64_t lateNs, std::optional<std::size_t> step) {
        if (step != m_step) {
            endStep();
            m_step = step;
        }
        const bool isLast = collective.lastRank() == m_sum.rank;
        m_sum.first = m_sum.first == nullptr ? &collective : m_sum.first;
        m_sum.last = &collective;
        ++m_sum.collectives;
        m_sum.timesLast += isLast ? 1 : 0;
        m_sum.timesAfter += lateNs > 0 ? 1 : 0;
        m_sum.timesLate += shareOf(lateNs, collective.heldNs) >= kLateShare ? 1 : 0;
        for (std::int64_t* sumNs : {&m_sum.lateNs, &m_lateInStepNs}) {
            *sumNs = std::clamp(*sumNs + lateNs, -kMaxSessionNs, kMaxSessionNs - 1);
        }
        for (std::int64_t* sumNs : {&m_sum.waitNs, &m_waitInStepNs}) {
            *sumNs = saturatingAdd(*sumNs, collective.heldNs);
        }
        m_sum.heldNs = saturatingAdd(m_sum.heldNs, isLast ? collective.heldNs : 0);
    }
    Lateness finish() {
        endStep();
        return m_sum;
    }

private:
    void endStep() {
        m_sum.steps += m_step ? 1 : 0;
        m_sum.lateSteps += m_step && shareOf(m_lateInStepNs, m_waitInStepNs) >= kLateShare ? 1 : 0;
        m_lateInStepNs = m_waitInStepNs = 0;
    }

    Lateness m_sum;
    std::optional<std::size_t> m_step;
    std::int64_t m_lateInStepNs = 0;
    std::int64_t m_waitInStepNs = 0;
};

/// Against the rank that arrives at this quantile of the others.
std::vector<Lateness> latenessesOf(const Inquiry& inquiry, double quantile) {
    const Job& job = inquiry.job;
    std::vector<LatenessTally> tallies;
    // A program may make a new communicator for each step.
    std::map<std::tuple<std::vector<RankIndex>, bool, std::string_view>, std::size_t> firstOfRanks;
    std::vector<std::size_t> firstOfGroup;
    for (std::uint32_t number = 0; const Group& group : job.groups) {
        const auto [first, isNew] = firstOfRanks.try_emplace(
            {group.ranks, group.isOnGpu, group.isPair ? std::string_view(group.name) : ""}, tallies.size());
        firstOfGroup.push_back(first->second);
        for (std::size_t at = first->second; const RankIndex rank : group.ranks) {
            (isNew ? tallies.emplace_back(rank, number) : tallies[at++]).addGroup();
        }
        ++number;
    }
    for (const Collective* collective : inquiry.matched) {
        const std::vector<RankIndex>& ranks = job.groups[collective->group].ranks;
        const std::optional<std::size_t> step = stepAt(job.steps, collective->lastArrivalNs);
        for (std::size_t position = 0; const Member member : collective->members) {
            tallies[firstOfGroup[collective->group] + (std::ranges::lower_bound(ranks, member.rank) - ranks.begin())]
                .add(*collective, job.latenessOf(*collective, position++, quantile), step);
        }
    }
    std::vector<Lateness> all;
    std::ranges::transform(tallies, std::back_inserter(all), &LatenessTally::finish);
    return all;
}

/// By how many standard deviations so many hits exceed what chance gives.
double surpriseOf(std::int64_t hits, std::int64_t tries, double chance) {
    const double expected = static_cast<double>(tries) * chance;
    return tries > 0 ? (static_cast<double>(hits) - expected) / std::sqrt(expected * (1 - chance)) : 0;
}

/// A few long waits fall to one rank by chance, so it must be late too often for that, or be nearly the only one.
bool isBeyondChance(const Lateness& lateness, const Group& group) {
    constexpr double kHalf = 0.5;
    constexpr double kLeastSurprise = 2.2;
    constexpr double kLeastSurpriseAmongMany = 3.5;
    constexpr double kOthersShareForEachCollective = 0.005;
    constexpr double kMostOthersShare = 0.15;
    const double othersShare = 1 - shareOf(lateness.heldNs, lateness.waitNs);
    return surpriseOf(lateness.timesAfter, lateness.collectives, kHalf) >= kLeastSurprise ||
           surpriseOf(lateness.lateSteps, lateness.steps, kHalf) >= kLeastSurprise ||
           surpriseOf(lateness.timesLast, lateness.collectives, shareOf(1, std::ssize(group.ranks))) >=
               kLeastSurpriseAmongMany ||
           othersShare <=
               std::min(kMostOthersShare, static_cast<double>(lateness.collectives) * kOthersShareForEachCollective);
}

/// Every stage of a pipeline is late for its neighbours. Only one that spends less time in its calls than the other
/// ranks has more to do.
void keepToExtraWork(std::vector<Lateness>& suspects, const Inquiry& inquiry) {
    const auto isOfPair = [&](const Lateness& each) { return inquiry.job.groups[each.group].isPair; };
    if (std::ranges::none_of(suspects, isOfPair)) {
        return;
    }
    const std::vector<RankTimes> times = rankTimesOf(inquiry.job, inquiry.focus.spans);
    const auto inCallsNsOf = [&times](RankIndex rank) { return times[rank].waitNs + times[rank].transferNs; };
    std::vector<std::int64_t> usualWaitsNs;
    for (const std::vector<RankIndex>& ranks : inquiry.connected) {
        std::vector<std::int64_t> waitsNs;
        std::ranges::transform(ranks, std::back_inserter(waitsNs), inCallsNsOf);
        std::ranges::sort(waitsNs);
        usualWaitsNs.push_back(waitsNs[waitsNs.size() / 2]);
    }
    std::erase_if(suspects, [&](Lateness& each) {
        // Stages that are alike still differ a little in their waits.
        constexpr double kLeastShareOfWait = 0.1;
        if (!isOfPair(each)) {
            return false;
        }
        const std::int64_t usualNs = usualWaitsNs[inquiry.setOf(each.rank)];
        each.lateNs = std::min(each.lateNs, usualNs - inCallsNsOf(each.rank));
        return shareOf(each.lateNs, usualNs) < kLeastShareOfWait;
    });
}

std::vector<Lateness> behindTheMedian(const Inquiry& inquiry) {
    constexpr double kLeastBlame = 0.5;
    constexpr double kMostSteps = 0.8;
    constexpr std::int64_t kLeastStepsOfHabit = 8;
    std::vector<Lateness> suspects = latenessesOf(inquiry, kMedian);
    std::erase_if(suspects, [&](const Lateness& each) {
        const bool isHabit = each.steps >= kLeastStepsOfHabit && shareOf(each.lateSteps, each.steps) >= kMostSteps;
        const bool weighs = isHabit || shareOf(each.lateNs, each.waitNs) >= kLeastBlame;
        return each.timesLate < kLeastTimesLate || !weighs || !isBeyondChance(each, inquiry.job.groups[each.group]);
    });
    keepToExtraWork(suspects, inquiry);
    return suspects;
}

/// Where most ranks are slow, so is the median.
std::vector<Lateness> behindTheEarly(const Inquiry& inquiry) {
    constexpr double kEarly = 0.2;
    constexpr double kLeastBlame = 0.8;
    std::vector<Lateness> suspects = latenessesOf(inquiry, kEarly);
    std::erase_if(suspects, [&](const Lateness& each) {
        return inquiry.job.groups[each.group].ranks.size() <= 2 || each.collectives < kSureFromCollectives ||
               each.timesLate < each.collectives - each.collectives / 10 ||
               shareOf(each.lateNs, each.waitNs) < kLeastBlame;
    });
    return suspects;
}

Stragglers replayedWithPunctual(std::vector<Lateness> ranks, const Inquiry& inquiry) {
    Scenario scenario{.punctualRanks = std::vector<bool>(inquiry.job.ranks.size())};
    for (const Lateness& each : ranks) {
        scenario.punctualRanks[each.rank] = true;
    }
    std::int64_t savingNs = inquiry.replay.savingOf(scenario, inquiry.connected[inquiry.setOf(ranks.front().rank)]);
    // A stage cannot come on time by shedding the work that every stage has.
    if (std::ranges::all_of(ranks, [&](const Lateness& each) { return inquiry.job.groups[each.group].isPair; })) {
        savingNs = std::min(savingNs, std::ranges::max(ranks, {}, &Lateness::lateNs).lateNs);
    }
    return {std::move(ranks), std::move(scenario.punctualRanks), savingNs};
}

/// A rank that is late only because it waited for another, in another group, gains nothing by coming on time itself.
Stragglers withoutVictims(const std::vector<Lateness>& suspects, const Inquiry& inquiry) {
    constexpr double kMostOfSaving = 0.5;
    constexpr double kNearlyAllOfSaving = 0.9;
    Stragglers needed = replayedWithPunctual(suspects, inquiry);
    const std::int64_t wholeNs = needed.savingNs;
    Stragglers alone;
    for (const Lateness& suspect : std::span(suspects).first(std::min(suspects.size(), kMostTriedRanks))) {
        if (Stragglers one = replayedWithPunctual({suspect}, inquiry); one.savingNs > alone.savingNs) {
            alone = std::move(one);
        }
    }
    if (shareOf(alone.savingNs, wholeNs) >= kMostOfSaving) {
        return alone;
    }
    for (std::size_t at = suspects.size(); at > 0 && needed.ranks.size() > 1 && suspects.size() - at < kMostTriedRanks;
         --at) {
        std::vector<Lateness> others = needed.ranks;
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(at - 1));
        if (Stragglers fewer = replayedWithPunctual(std::move(others), inquiry);
            shareOf(fewer.savingNs, wholeNs) >= kNearlyAllOfSaving) {
            needed = std::move(fewer);
        }
    }
    return needed;
}

std::vector<Stragglers> stragglersAmong(std::vector<Lateness> suspects, const Inquiry& inquiry) {
    constexpr std::size_t kMostSets = 3;
    std::erase_if(suspects, [&](const Lateness& each) { return !inquiry.isWorthSaying(each.lateNs); });
    // A rank's own lateness shows in each of its groups, and one that it has from waiting in all but one.
    std::map<RankIndex, std::int64_t> lateNsOfRank;
    for (const Lateness& each : suspects) {
        lateNsOfRank[each.rank] = saturatingAdd(lateNsOfRank[each.rank], each.lateNs);
    }
    std::ranges::stable_sort(suspects, std::greater(),
                             [&](const Lateness& each) { return std::pair(lateNsOfRank[each.rank], each.heldNs); });
    std::map<std::size_t, std::vector<Lateness>> bySet;
    std::set<RankIndex> taken;
    for (const Lateness& suspect : suspects) {
        const std::size_t set = inquiry.setOf(suspect.rank);
        if ((bySet.size() < kMostSets || bySet.contains(set)) && taken.insert(suspect.rank).second) {
            bySet[set].push_back(suspect);
        }
    }
    std::vector<Stragglers> all;
    for (const auto& [set, ranks] : bySet) {
        if (Stragglers found = withoutVictims(ranks, inquiry); inquiry.isWorthSaying(found.savingNs)) {
            all.push_back(std::move(found));
        }
    }
    return all;
}

} // namespace

std::vector<Stragglers> stragglersOf(const Inquiry& inquiry) {
    const std::vector<Stragglers> few = stragglersAmong(behindTheMedian(inquiry), inquiry);
    return few.empty() ? stragglersAmong(behindTheEarly(inquiry), inquiry) : few;
}

} // namespace wg::collectives
