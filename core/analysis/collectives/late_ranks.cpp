#include "core/analysis/collectives/difference.h"
#include "core/analysis/collectives/inquiry.h"
#include "core/analysis/collectives/stragglers.h"
#include "core/analysis/collectives/wording.h"
#include "core/analysis/host/wording.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace wg::collectives {
namespace {

std::optional<Difference> causeOf(const Inquiry& inquiry, const Stragglers& stragglers) {
    const Job& job = inquiry.job;
    const Lateness& worst = stragglers.ranks.front();
    const Group& group = job.groups[worst.group];
    const auto isLate = [&](RankIndex rank) { return stragglers.isAmongThem[rank]; };
    std::vector<RankIndex> peers = group.isPair || std::ranges::all_of(group.ranks, isLate)
                                       ? inquiry.connected[inquiry.setOf(worst.rank)]
                                       : group.ranks;
    const TimeSpan stretch = worst.first->span().united(worst.last->span());
    std::erase_if(peers, [&](RankIndex rank) {
        return isLate(rank) || job.ranks[rank].span().overlapNs(stretch) < stretch.durationNs() / 10 * 9;
    });
    // The work that led up to the first of them counts too, as far as all the traces have it.
    std::int64_t startNs = std::min(stretch.startNs, inquiry.focus.spans.spans().front().startNs);
    for (const Collective& collective : job.collectives) {
        const bool isEarlier = collective.group == worst.first->group && collective.endNs <= stretch.startNs;
        startNs = isEarlier ? std::max(startNs, collective.endNs) : startNs;
    }
    for (const RankIndex rank : group.ranks) {
        const std::int64_t traceStartNs = job.ranks[rank].span().startNs;
        startNs = traceStartNs <= stretch.startNs ? std::max(startNs, traceStartNs) : startNs;
    }
    // Where collectives overlap compute, one delay makes it late for several.
    return differenceOf(job, worst.rank, peers, {startNs, stretch.endNs}, std::min(worst.lateNs, stragglers.savingNs));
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
        fmt::format(" It spends {} in {}, where a typical rank of its group spends {}.", formatDuration(cause.ownNs),
                    subject, cause.usualNs > 0 ? formatDuration(cause.usualNs) : "next to none");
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

void addMissingCause(Finding& finding, const Rank& rank, const Collective& first) {
    const bool showsOnlyCalls = rank.traces.front().activities.empty();
    if (rank.span().startNs > first.firstArrivalNs && !showsOnlyCalls) {
        finding.evidence += fmt::format(" The first wait, of {}, began before its trace does, and may be due to the "
                                        "start of the profiler.",
                                        formatDuration(first.heldNs));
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

std::string describeLateness(const Inquiry& inquiry, const Stragglers& stragglers) {
    const Lateness& worst = stragglers.ranks.front();
    const Group& group = inquiry.job.groups[worst.group];
    const std::string calls =
        fmt::format("the {} of {}", counted(worst.collectives, group.isPair ? "message" : "collective"),
                    worst.groups == 1 ? groupTitle(group)
                                      : fmt::format("{} groups of the same {} ranks", formatCount(worst.groups),
                                                    formatCount(std::ssize(group.ranks))));
    // Ranks that are late together take turns at being last.
    const std::string text =
        stragglers.ranks.size() > 1
            ? fmt::format("It is late at {} of {}, by a total of {}.", formatCount(worst.timesLate), calls,
                          inquiry.describe(worst.lateNs))
            : fmt::format("It arrives last at {} of {}. The first rank to arrive waits a total of {} for it.",
                          formatCount(worst.timesLast), calls, inquiry.describe(worst.heldNs));
    return text + describeHabit(inquiry.job, worst) + describeOthers(inquiry.job, stragglers);
}

Finding findingOf(const Inquiry& inquiry, const Stragglers& stragglers) {
    const Job& job = inquiry.job;
    const Lateness& worst = stragglers.ranks.front();
    const std::int64_t others = std::ssize(stragglers.ranks) - 1;
    Finding finding{
        .rule = "straggler",
        .title = others == 0
                     ? fmt::format("{} keeps the others waiting", rankTitle(job, worst.rank))
                     : fmt::format("{} keeps the others waiting, with {} more", rankTitle(job, worst.rank), others),
        .evidence = describeLateness(inquiry, stragglers),
        .remedy = others == 0 ? "Making this rank as fast as the others" : "Making these ranks as fast as the others",
        .saving = inquiry.estimateOf(stragglers.savingNs),
        .process = job.ranks[worst.rank].traces.front().process};
    ScratchVector<TimeSpan> spans;
    for (const Collective* collective : inquiry.matched) {
        if (collective->heldNs > 0 && stragglers.isAmongThem[collective->lastRank()]) {
            spans.push_back({collective->lastArrivalNs - collective->heldNs, collective->lastArrivalNs});
        }
    }
    finding.spans = inquiry.spansToShow(std::move(spans));
    if (const std::optional<Difference> cause = causeOf(inquiry, stragglers)) {
        addCause(finding, *cause);
    } else {
        addMissingCause(finding, job.ranks[worst.rank], *worst.first);
    }
    if (worst.collectives < kSureFromCollectives) {
        finding.evidence += " With so few calls, that may be chance.";
        finding.saving.widenTo(0);
    }
    addDoubts(finding, job, *worst.first);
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
                    .change = "Give every rank the same work in each step, for instance by batching samples of similar "
                              "length. Pauses that strike one rank at a time, such as Python's garbage collection or "
                              "logging, cost least when all ranks take them in the same step.",
                    .remedy = "Balancing the ranks",
                    .saving = inquiry.estimateOf(savingNs)};
    std::vector<std::int64_t> heldNs(job.ranks.size());
    std::int64_t allNs = 0;
    ScratchVector<TimeSpan> spans;
    const Collective* longest = inquiry.matched.front();
    for (const Collective* collective : inquiry.matched) {
        heldNs[collective->lastRank()] = saturatingAdd(heldNs[collective->lastRank()], collective->heldNs);
        allNs = saturatingAdd(allNs, collective->heldNs);
        longest = collective->heldNs > longest->heldNs ? collective : longest;
        spans.push_back({collective->lastArrivalNs - collective->heldNs, collective->lastArrivalNs});
    }
    const auto worst = static_cast<RankIndex>(std::ranges::max_element(heldNs) - heldNs.begin());
    // One long wait is no pattern, but it is still worth its name.
    if (longest->heldNs >= allNs / 2) {
        finding.rule = "long_wait";
        finding.title =
            fmt::format("The other ranks wait once, for a long time, for {}", rankTitle(job, longest->lastRank()));
        finding.evidence =
            fmt::format("It arrives at {} number {} of {} after they have waited for {}.", titleOf(longest->op),
                        longest->sequence, groupTitle(job.groups[longest->group]), inquiry.describe(longest->heldNs));
        finding.change.clear();
        finding.spans = {{longest->lastArrivalNs - longest->heldNs, longest->lastArrivalNs}};
    } else {
        finding.spans = inquiry.spansToShow(std::move(spans));
        finding.evidence = fmt::format(
            "No rank is late more regularly than chance explains. The others wait most for {}, with {} of the waiting. "
            "The longest wait is {}, for {}.",
            rankTitle(job, worst), formatShare(shareOf(heldNs[worst], allNs)), formatDuration(longest->heldNs),
            rankTitle(job, longest->lastRank()));
    }
    addDoubts(finding, job, *longest);
    return {finding};
}

} // namespace

bool isAboutLateRanks(const Finding& finding) {
    return finding.rule == "straggler" || finding.rule == "moving_lateness" || finding.rule == "long_wait";
}

std::vector<Finding> findLateRanks(const Inquiry& inquiry) {
    std::vector<Finding> findings;
    for (const Stragglers& stragglers : stragglersOf(inquiry)) {
        findings.push_back(findingOf(inquiry, stragglers));
    }
    return findings.empty() && !inquiry.matched.empty() ? findMovingLateness(inquiry) : findings;
}

} // namespace wg::collectives
