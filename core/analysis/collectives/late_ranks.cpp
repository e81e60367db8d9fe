#include "core/analysis/collectives/difference.h"
#include "core/analysis/collectives/inquiry.h"
#include "core/analysis/collectives/steps.h"
#include "core/analysis/collectives/wording.h"
#include "core/analysis/host/wording.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <map>

namespace wg::collectives {
namespace {

/// Of the waiting in one of its groups, how much a rank must account for.
constexpr double kLeastBlame = 0.5;
/// The same within one step or collective, for it to count as late there; and in how many steps that is a habit.
constexpr double kLateShare = 0.25;
constexpr double kMostSteps = 0.8;
constexpr double kOften = 0.6;
constexpr double kNearlyAlone = 0.85;
constexpr std::int64_t kLeastTimesLate = 3;
constexpr std::int64_t kLeastStepsOfHabit = 8;
constexpr std::size_t kMostSuspects = 32;
constexpr std::size_t kMostStragglerFindings = 3;

/// One rank in one group.
struct Lateness {
    RankIndex rank = 0;
    std::uint32_t group = 0;
    std::int64_t collectives = 0;
    std::int64_t timesLast = 0;
    /// After the median at all, and by much of the wait.
    std::int64_t timesAfter = 0;
    std::int64_t timesLate = 0;
    /// After the median of the others, less the times before it.
    std::int64_t lateNs = 0;
    /// The waiting in all its collectives, and in those at which it was last.
    std::int64_t waitNs = 0;
    std::int64_t heldNs = 0;
    std::int64_t steps = 0;
    std::int64_t lateSteps = 0;

    std::optional<std::size_t> step;
    std::int64_t lateInStepNs = 0;
    std::int64_t waitInStepNs = 0;

    void endStep() {
        steps += step ? 1 : 0;
        lateSteps += step && shareOf(lateInStepNs, waitInStepNs) >= kLateShare ? 1 : 0;
        step.reset();
        lateInStepNs = waitInStepNs = 0;
    }
    [[nodiscard]] bool isSuspect() const {
        const bool isHabit = steps >= kLeastStepsOfHabit && shareOf(lateSteps, steps) >= kMostSteps && lateNs > 0;
        // A few long waits fall to one rank by chance, so it must be late often, or be nearly the only one.
        const bool isNoChance = shareOf(timesAfter, collectives) >= kOften || shareOf(heldNs, waitNs) >= kNearlyAlone ||
                                (steps > 1 && shareOf(lateSteps, steps) >= kOften);
        return timesLate >= kLeastTimesLate && (isHabit || (shareOf(lateNs, waitNs) >= kLeastBlame && isNoChance));
    }
};

std::vector<Lateness> latenessesOf(const Inquiry& inquiry) {
    const Job& job = inquiry.job;
    std::vector<Lateness> all;
    std::vector<std::size_t> firstOfGroup;
    for (std::uint32_t group = 0; group < job.groups.size(); ++group) {
        firstOfGroup.push_back(all.size());
        for (const RankIndex rank : job.groups[group].ranks) {
            all.push_back({.rank = rank, .group = group});
        }
    }
    for (const Collective* collective : inquiry.matched) {
        const std::vector<RankIndex>& ranks = job.groups[collective->group].ranks;
        const std::optional<std::size_t> step = stepAt(job.steps, collective->lastArrivalNs);
        for (std::size_t position = 0; position < collective->members.size(); ++position) {
            const RankIndex rank = collective->members[position].rank;
            Lateness& tally =
                all[firstOfGroup[collective->group] + (std::ranges::lower_bound(ranks, rank) - ranks.begin())];
            if (tally.step != step) {
                tally.endStep();
                tally.step = step;
            }
            const std::int64_t lateNs = job.latenessOf(*collective, position);
            const bool isLast = position + 1 == collective->members.size();
            ++tally.collectives;
            tally.timesLast += isLast ? 1 : 0;
            tally.timesAfter += lateNs > 0 ? 1 : 0;
            tally.timesLate += shareOf(lateNs, collective->heldNs) >= kLateShare ? 1 : 0;
            for (std::int64_t* sumNs : {&tally.lateNs, &tally.lateInStepNs}) {
                *sumNs = std::clamp(*sumNs + lateNs, -kMaxSessionNs, kMaxSessionNs - 1);
            }
            for (std::int64_t* sumNs : {&tally.waitNs, &tally.waitInStepNs}) {
                *sumNs = saturatingAdd(*sumNs, collective->heldNs);
            }
            tally.heldNs = saturatingAdd(tally.heldNs, isLast ? collective->heldNs : 0);
        }
    }
    std::ranges::for_each(all, &Lateness::endStep);
    return all;
}

/// Ranks that hold up the ranks which they are connected with.
struct Stragglers {
    /// The latest first.
    std::vector<Lateness> ranks;
    std::int64_t savingNs = 0;
};

Scenario withPunctual(const Job& job, const std::vector<Lateness>& ranks) {
    Scenario scenario{.punctualRanks = std::vector<bool>(job.ranks.size())};
    for (const Lateness& each : ranks) {
        scenario.punctualRanks[each.rank] = true;
    }
    return scenario;
}

/// A rank that is late only because it waited for another, in another group, gains nothing by coming on time itself.
void dropVictims(Stragglers& stragglers, const Inquiry& inquiry) {
    constexpr double kNearlyAllOfSaving = 0.9;
    const std::vector<RankIndex>& connected = inquiry.connected[inquiry.setOf(stragglers.ranks.front().rank)];
    const std::int64_t wholeNs = stragglers.savingNs =
        inquiry.replay.savingOf(withPunctual(inquiry.job, stragglers.ranks), connected);
    // One rank that accounts for most of it is the answer.
    constexpr double kMostOfSaving = 0.5;
    Stragglers alone;
    for (const Lateness& suspect : stragglers.ranks) {
        const std::int64_t savingNs = inquiry.replay.savingOf(withPunctual(inquiry.job, {suspect}), connected);
        alone = savingNs > alone.savingNs ? Stragglers{{suspect}, savingNs} : alone;
    }
    if (shareOf(alone.savingNs, wholeNs) >= kMostOfSaving) {
        stragglers = alone;
    }
    for (std::size_t at = stragglers.ranks.size(); at > 0 && stragglers.ranks.size() > 1; --at) {
        std::vector<Lateness> fewer = stragglers.ranks;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at - 1));
        const std::int64_t savingNs = inquiry.replay.savingOf(withPunctual(inquiry.job, fewer), connected);
        if (wholeNs == 0 || shareOf(savingNs, wholeNs) >= kNearlyAllOfSaving) {
            stragglers = {std::move(fewer), savingNs};
        }
    }
}

std::vector<Stragglers> stragglersOf(const Inquiry& inquiry, std::vector<Lateness> suspects) {
    std::erase_if(suspects,
                  [&](const Lateness& each) { return !each.isSuspect() || !inquiry.isWorthSaying(each.lateNs); });
    // A rank's own lateness shows in each of its groups, and one that it has from waiting in all but one.
    std::map<RankIndex, std::int64_t> lateNsOfRank;
    for (const Lateness& each : suspects) {
        lateNsOfRank[each.rank] = saturatingAdd(lateNsOfRank[each.rank], each.lateNs);
    }
    std::ranges::stable_sort(suspects, std::greater(),
                             [&](const Lateness& each) { return std::pair(lateNsOfRank[each.rank], each.heldNs); });
    std::vector<Stragglers> all;
    for (const Lateness& suspect : suspects) {
        const auto found = std::ranges::find(all, inquiry.setOf(suspect.rank), [&](const Stragglers& each) {
            return inquiry.setOf(each.ranks.front().rank);
        });
        if (found == all.end()) {
            if (all.size() < kMostStragglerFindings) {
                all.push_back({{suspect}});
            }
        } else if (found->ranks.size() < kMostSuspects &&
                   std::ranges::count(found->ranks, suspect.rank, &Lateness::rank) == 0) {
            found->ranks.push_back(suspect);
        }
    }
    for (Stragglers& each : all) {
        dropVictims(each, inquiry);
    }
    std::erase_if(all, [&](const Stragglers& each) { return !inquiry.isWorthSaying(each.savingNs); });
    return all;
}

std::optional<Difference> causeOf(const Inquiry& inquiry, const Stragglers& stragglers) {
    const Job& job = inquiry.job;
    const Lateness& worst = stragglers.ranks.front();
    const auto isLate = [&](RankIndex rank) { return std::ranges::count(stragglers.ranks, rank, &Lateness::rank) > 0; };
    const std::vector<RankIndex>& ofGroup = job.groups[worst.group].ranks;
    std::vector<RankIndex> peers =
        std::ranges::all_of(ofGroup, isLate) ? inquiry.connected[inquiry.setOf(worst.rank)] : ofGroup;
    std::erase_if(peers, isLate);
    std::optional<TimeSpan> stretch;
    for (const Collective* collective : inquiry.matched) {
        if (collective->group == worst.group) {
            extend(stretch, collective->span());
        }
    }
    if (!stretch) {
        return std::nullopt;
    }
    // The work that led up to the first of them counts too, as far as all the traces have it.
    std::int64_t startNs = std::min(stretch->startNs, inquiry.focus.spans.spans().front().startNs);
    for (const Collective& collective : job.collectives) {
        const bool isEarlier = collective.group == worst.group && collective.endNs <= stretch->startNs;
        startNs = isEarlier ? std::max(startNs, collective.endNs) : startNs;
    }
    for (const RankIndex rank : job.groups[worst.group].ranks) {
        const std::int64_t traceStartNs = job.ranks[rank].span().startNs;
        startNs = traceStartNs <= stretch->startNs ? std::max(startNs, traceStartNs) : startNs;
    }
    std::erase_if(peers, [&](RankIndex rank) {
        return job.ranks[rank].span().overlapNs(*stretch) < stretch->durationNs() / 10 * 9;
    });
    return differenceOf(job, worst.rank, peers, {startNs, stretch->endNs}, worst.lateNs);
}

/// "the kernel gemm".
std::string subjectOf(const Difference& cause) {
    const std::string& name = cause.place.function;
    switch (cause.kind) {
    case Difference::Kind::Kernel: return fmt::format("the kernel {:.120}", name);
    case Difference::Kind::LaunchedKernels: return fmt::format("the kernels of {:.120}", name);
    case Difference::Kind::AllKernels: return "its kernels";
    case Difference::Kind::Function: return fmt::format("{:.160}", host::titleOf(cause.place));
    case Difference::Kind::Operator: return fmt::format("the operator {:.120}", name);
    case Difference::Kind::Range: break;
    }
    return fmt::format("the range '{:.120}'", name);
}

void addCause(Finding& finding, const Difference& cause) {
    const std::string subject = subjectOf(cause);
    finding.title += fmt::format(": it spends longer in {}", subject);
    finding.evidence +=
        fmt::format(" It spends {} in {}, and a typical rank of its group {}.", formatDuration(cause.ownNs), subject,
                    cause.usualNs > 0 ? formatDuration(cause.usualNs) : "no time");
    if (!cause.within.empty()) {
        finding.evidence += fmt::format(cause.kind == Difference::Kind::Kernel
                                            ? fmt::runtime(" That kernel is launched within {:.120}.")
                                            : fmt::runtime(" That is within the range '{:.120}'."),
                                        cause.within);
    }
    if (cause.kind == Difference::Kind::AllKernels) {
        finding.evidence += " No single kernel stands out.";
        finding.change =
            "Check this GPU's clocks, power limit and temperature, and whether another process uses it. If "
            "those are in order, this rank has more work than the others: share it out evenly.";
    } else if (cause.kind == Difference::Kind::Kernel || cause.kind == Difference::Kind::LaunchedKernels) {
        finding.change = "Compare the sizes of that work across the ranks, and share it out evenly. If they are equal, "
                         "check this GPU's clocks.";
    } else {
        finding.change = "Share that work out evenly among the ranks, or move it to where no collective waits for it. "
                         "If every rank has the same to do there, check this rank's CPU affinity and its disk.";
    }
    if (cause.kind == Difference::Kind::Function) {
        finding.place = cause.place;
    }
}

void addMissingCause(Finding& finding, const Rank& rank, const Collective* first) {
    const bool showsOnlyCalls = rank.traces.front().activities.empty();
    if (first != nullptr && rank.span().startNs > first->firstArrivalNs && !showsOnlyCalls) {
        finding.evidence += fmt::format(" The first wait, of {}, began before its trace does, and may be due to the "
                                        "start of the profiler.",
                                        formatDuration(first->heldNs));
        finding.saving.widenTo(0);
    }
    finding.evidence +=
        showsOnlyCalls ? " Its trace does not show what it does meanwhile."
                       : " No kernel, range or function in its trace takes so much longer than on the other ranks.";
    finding.change =
        "Record several steps with their kernels and with CPU samples, which name the function. If no code "
        "differs, look at this rank's CPU affinity and at what else runs on its machine.";
}

std::string describeHabit(const Job& job, const Lateness& lateness) {
    if (job.isEachCallAStep) {
        return lateness.timesLate == lateness.collectives ? " It is late every time." : "";
    }
    if (lateness.steps < 2) {
        return "";
    }
    return lateness.lateSteps == lateness.steps
               ? fmt::format(" It is late in every one of {} steps.", formatCount(lateness.steps))
               : fmt::format(" It is late in {} of {} steps.", formatCount(lateness.lateSteps),
                             formatCount(lateness.steps));
}

std::string describeOthers(const Job& job, const Stragglers& stragglers) {
    constexpr std::size_t kMostNamed = 8;
    const std::span<const Lateness> others = std::span(stragglers.ranks).subspan(1);
    if (others.empty()) {
        return "";
    }
    std::vector<RankIndex> ranks;
    std::ranges::transform(others.first(std::min(others.size(), kMostNamed)), std::back_inserter(ranks),
                           &Lateness::rank);
    std::ranges::sort(ranks);
    std::vector<std::string> titles;
    std::ranges::transform(ranks, std::back_inserter(titles), [&](RankIndex rank) { return rankTitle(job, rank); });
    const std::string& host = job.ranks[stragglers.ranks.front().rank].host;
    const auto isOnHost = [&](const Lateness& each) { return job.ranks[each.rank].host == host; };
    const bool isOneMachine = !host.empty() && std::ranges::all_of(others, isOnHost) &&
                              std::ranges::count(job.ranks, host, &Rank::host) < std::ssize(job.ranks);
    return fmt::format(" Also late: {}{}.{}", fmt::join(titles, ", "),
                       others.size() > kMostNamed ? fmt::format(" and {} more", others.size() - kMostNamed) : "",
                       isOneMachine ? fmt::format(" All of them are on the machine {:.120}.", host) : "");
}

/// Where the trace does not show what else goes on, a wait may have cost nothing.
void addDoubts(Finding& finding, const Job& job, const Collective& collective) {
    const Rank& rank = job.ranks[collective.members.front().rank];
    const Channel& channel = rank.channelOf(job.callOf(collective.members.front()));
    if ((channel.isOnGpu && rank.computeNs == 0) || channel.isInBackground) {
        finding.evidence += " The trace does not show whether the others compute while they wait. If they do, far less "
                            "is lost.";
        finding.saving = {finding.saving.ns, 0, finding.saving.ns};
    }
}

Finding findingOf(const Inquiry& inquiry, const Stragglers& stragglers) {
    const Job& job = inquiry.job;
    const Lateness& worst = stragglers.ranks.front();
    const std::int64_t others = std::ssize(stragglers.ranks) - 1;
    Finding finding{.rule = "straggler",
                    .title = others == 0 ? fmt::format("{} keeps the others waiting", rankTitle(job, worst.rank))
                                         : fmt::format("{} keeps the others waiting, with {} more",
                                                       rankTitle(job, worst.rank), others),
                    .evidence = fmt::format(
                        "It arrives last at {} of the {} of {}. In all, the first rank to arrive waits {} for it.{}{}",
                        formatCount(worst.timesLast),
                        counted(worst.collectives, job.groups[worst.group].isPair ? "message" : "collective"),
                        groupTitle(job.groups[worst.group]), inquiry.describe(worst.heldNs), describeHabit(job, worst),
                        describeOthers(job, stragglers)),
                    .remedy = others == 0 ? "Its coming on time" : "Their coming on time",
                    .saving = inquiry.estimateOf(stragglers.savingNs)};
    const Collective* example = nullptr;
    for (const Collective* collective : inquiry.matched) {
        example = example == nullptr && collective->group == worst.group ? collective : example;
        if (collective->heldNs > 0 &&
            std::ranges::count(stragglers.ranks, collective->lastRank(), &Lateness::rank) > 0) {
            finding.spans.push_back({collective->lastArrivalNs - collective->heldNs, collective->lastArrivalNs});
        }
    }
    if (const std::optional<Difference> cause = causeOf(inquiry, stragglers)) {
        addCause(finding, *cause);
    } else {
        addMissingCause(finding, job.ranks[worst.rank], example);
    }
    if (example != nullptr) {
        addDoubts(finding, job, *example);
    }
    return finding;
}

std::vector<Finding> findMovingLateness(const Inquiry& inquiry) {
    // Ranks never arrive quite together, so this needs more than other findings do.
    constexpr double kLeastSaving = 0.05;
    const Job& job = inquiry.job;
    const std::int64_t savingNs = inquiry.replay.savingOf({.isEven = true}, inquiry.allRanks());
    if (!inquiry.isWorthSaying(savingNs) || shareOf(savingNs, inquiry.focus.ns) < kLeastSaving) {
        return {};
    }
    Finding finding{.rule = "moving_lateness",
                    .title = "The ranks wait for each other, and which one is late changes",
                    .change = "Give every rank the same work in each step, for instance by batching samples of like "
                              "length. Pauses that strike one rank at a time, such as Python's garbage collection or "
                              "logging, cost least when all ranks take them in the same step.",
                    .remedy = "Evening that out",
                    .saving = inquiry.estimateOf(savingNs)};
    std::vector<std::int64_t> heldNs(job.ranks.size());
    std::int64_t allNs = 0;
    const Collective* longest = inquiry.matched.front();
    for (const Collective* collective : inquiry.matched) {
        heldNs[collective->lastRank()] = saturatingAdd(heldNs[collective->lastRank()], collective->heldNs);
        allNs = saturatingAdd(allNs, collective->heldNs);
        longest = collective->heldNs > longest->heldNs ? collective : longest;
        finding.spans.push_back({collective->lastArrivalNs - collective->heldNs, collective->lastArrivalNs});
    }
    const auto worst = static_cast<RankIndex>(std::ranges::max_element(heldNs) - heldNs.begin());
    // One long wait is no pattern, but it is still worth its name.
    if (shareOf(longest->heldNs, allNs) >= kLeastBlame) {
        finding.rule = "long_wait";
        finding.title = fmt::format("The others wait long for {}, once", rankTitle(job, longest->lastRank()));
        finding.evidence =
            fmt::format("It arrives at {} number {} of {} after they have waited for {}.", titleOf(longest->op),
                        longest->sequence, groupTitle(job.groups[longest->group]), inquiry.describe(longest->heldNs));
        finding.change.clear();
        finding.spans = {{longest->lastArrivalNs - longest->heldNs, longest->lastArrivalNs}};
    } else {
        finding.evidence = fmt::format(
            "{} take turns at arriving last. The worst is {}, with {} of the waiting. The longest wait is {}, for {}.",
            counted(std::ranges::count_if(heldNs, std::identity()), "rank"), rankTitle(job, worst),
            formatShare(shareOf(heldNs[worst], allNs)), formatDuration(longest->heldNs),
            rankTitle(job, longest->lastRank()));
    }
    addDoubts(finding, job, *longest);
    return {finding};
}

} // namespace

std::vector<Finding> findLateRanks(const Inquiry& inquiry) {
    std::vector<Finding> findings;
    for (const Stragglers& stragglers : stragglersOf(inquiry, latenessesOf(inquiry))) {
        findings.push_back(findingOf(inquiry, stragglers));
    }
    return findings.empty() && !inquiry.matched.empty() ? findMovingLateness(inquiry) : findings;
}

} // namespace wg::collectives
