#include "core/analysis/collectives/steps.h"

#include "core/analysis/summary/usual_duration.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace wg::collectives {
namespace {

constexpr std::size_t kLeastSteps = 3;

using Signature = std::tuple<std::uint32_t, CollectiveOp, MaybeInt>;

Signature signatureOf(const Collective* collective) {
    // What an all-to-all or a message carries may differ from step to step.
    const bool hasFixedSize = collective->op != CollectiveOp::AllToAll && !isPointToPoint(collective->op);
    return {collective->group, collective->op, hasFixedSize ? collective->bytes : std::nullopt};
}

/// After how many the collectives in the middle of the run repeat, or 0.
std::size_t periodOf(std::span<const Signature> signatures) {
    constexpr std::size_t kLongestPeriod = 20'000;
    constexpr std::size_t kComparedPerMismatch = 10;
    for (std::size_t period = 1; period <= std::min(signatures.size() / kLeastSteps, kLongestPeriod); ++period) {
        const std::size_t compared = std::min((signatures.size() - period) / 2, 2 * kLongestPeriod);
        const std::size_t first = (signatures.size() - period - compared) / 2;
        // Only a long run may have a few odd calls, since one step of many like calls would pass for many steps.
        std::size_t allowed = std::min(compared / kComparedPerMismatch / kComparedPerMismatch, kComparedPerMismatch);
        std::size_t at = first;
        while (at < first + compared && (signatures[at] == signatures[at + period] || allowed-- > 0)) {
            ++at;
        }
        if (at == first + compared) {
            return period;
        }
    }
    return 0;
}

/// A rank's part in a collective.
struct OwnCall {
    const Collective* collective = nullptr;
    Member member;
};

/// Of the rank that has the most, in its own order. That of the arrivals may differ from step to step.
ScratchVector<OwnCall> callsOfBusiestRank(const Job& job) {
    // Of ranks with equally many, the one that goes on longest.
    std::vector<std::pair<std::int64_t, std::int64_t>> merits(job.ranks.size());
    for (const Collective& collective : job.collectives) {
        for (const Member member : collective.members) {
            merits[member.rank] = {merits[member.rank].first + 1, collective.endNs};
        }
    }
    const auto busiest = static_cast<RankIndex>(std::ranges::max_element(merits) - merits.begin());
    ScratchVector<OwnCall> calls;
    for (const Collective& collective : job.collectives) {
        if (const auto member = std::ranges::find(collective.members, busiest, &Member::rank);
            member != collective.members.end()) {
            calls.push_back({&collective, *member});
        }
    }
    std::ranges::sort(calls, {}, [](const OwnCall& call) { return call.member.call; });
    return calls;
}

/// Begins a stretch where the one before it ends, unless that would leave out the call's last arrival.
void beginStretch(ScratchVector<TimeSpan>& stretches, const OwnCall& call) {
    std::int64_t startNs = call.collective->firstArrivalNs;
    if (!stretches.empty()) {
        TimeSpan& before = stretches.back();
        startNs = before.endNs = std::clamp(call.collective->lastArrivalNs, before.startNs, before.endNs);
    }
    stretches.push_back({startNs, startNs});
}

void extendStretch(TimeSpan& stretch, const OwnCall& call, const Job& job) {
    const Call& own = job.callOf(call.member);
    const std::int64_t metNs = needsAllRanks(call.collective->op) ? call.collective->lastArrivalNs : own.arrivalNs;
    stretch.endNs = std::max({stretch.endNs, own.span.endNs, metNs + 1});
}

ScratchVector<TimeSpan> stepsOfRepeats(const ScratchVector<OwnCall>& calls, const Job& job) {
    ScratchVector<Signature> signatures;
    std::ranges::transform(calls, std::back_inserter(signatures), signatureOf, &OwnCall::collective);
    std::span<const Signature> loop = signatures;
    std::size_t period = periodOf(loop);
    // In a short run, the calls that set the job up reach into the middle.
    if (period == 0) {
        loop = loop.subspan(loop.size() / 3);
        period = periodOf(loop);
    }
    if (period == 0) {
        return {};
    }
    const std::span<const Signature> middle = loop.subspan((loop.size() - period) / 2, period);
    const std::multiset<Signature> cycle(middle.begin(), middle.end());
    // Counting one of its calls keeps in step past a call that is no part of the loop.
    const Signature opening =
        *std::ranges::find_if(signatures, [&](const Signature& each) { return cycle.contains(each); });
    const std::size_t openingsPerStep = cycle.count(opening);
    ScratchVector<TimeSpan> steps;
    for (std::size_t at = 0, openings = 0; at < calls.size(); ++at) {
        if (signatures[at] == opening && openings++ % openingsPerStep == 0) {
            beginStretch(steps, calls[at]);
        }
        if (!steps.empty() && cycle.contains(signatures[at])) {
            extendStretch(steps.back(), calls[at], job);
        }
    }
    return steps;
}

TimeSpan steadyPartOf(const ScratchVector<TimeSpan>& steps) {
    const UsualDuration usual = UsualDuration::of(steps | std::views::transform(&TimeSpan::durationNs));
    const auto firstUsual =
        std::ranges::find_if(steps, [&](TimeSpan step) { return !usual.isWarmUp(step.durationNs()); });
    return firstUsual->united(steps.back());
}

} // namespace

ScratchVector<TimeSpan> stretchesOfCalls(const Job& job) {
    ScratchVector<TimeSpan> stretches;
    ScratchVector<OwnCall> calls = callsOfBusiestRank(job);
    sortStably(calls, [](const OwnCall& call) { return call.collective->lastArrivalNs; });
    for (const OwnCall& call : calls) {
        beginStretch(stretches, call);
        extendStretch(stretches.back(), call, job);
        // A root does not wait for the last rank, but that rank's lateness still belongs to this call.
        stretches.back().endNs = std::max(stretches.back().endNs, call.collective->lastArrivalNs + 1);
    }
    return stretches;
}

std::optional<std::size_t> stepAt(std::span<const TimeSpan> steps, std::int64_t ns) {
    const auto step = std::ranges::upper_bound(steps, ns, {}, &TimeSpan::endNs);
    return step != steps.end() && step->startNs <= ns ? std::optional<std::size_t>(step - steps.begin()) : std::nullopt;
}

void findSteps(Job& job, const ScratchVector<TimeSpan>& marked, const std::string& file) {
    std::int64_t originNs = 0;
    for (const Rank& rank : job.ranks) {
        const auto trace = std::ranges::find(rank.traces, file, &Trace::file);
        originNs = trace != rank.traces.end() ? trace->originNs : originNs;
    }
    for (const TimeSpan step : marked) {
        job.steps.push_back({step.startNs + originNs, step.endNs + originNs});
    }
    const auto holdMost = [&job] {
        const auto isInStep = [&job](const Collective& each) {
            return stepAt(job.steps, each.lastArrivalNs).has_value();
        };
        return std::ranges::count_if(job.collectives, isInStep) * 2 > std::ssize(job.collectives);
    };
    if (!holdMost()) {
        const ScratchVector<OwnCall> calls = callsOfBusiestRank(job);
        job.steps = stepsOfRepeats(calls, job);
        job.isEachCallAStep = job.steps.size() * 2 > calls.size();
    }
    if (!holdMost()) {
        job.steps.clear();
    }
    job.steady = job.steps.empty() ? TimeSpan{0, job.wallNs} : steadyPartOf(job.steps);
}

} // namespace wg::collectives
