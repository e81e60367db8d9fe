#include "core/analysis/collectives/steps.h"

#include <set>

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
std::size_t periodOf(const std::vector<Signature>& signatures) {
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

std::vector<TimeSpan> stepsOfRepeats(const std::vector<const Collective*>& collectives) {
    std::vector<Signature> signatures;
    std::ranges::transform(collectives, std::back_inserter(signatures), signatureOf);
    const std::size_t period = periodOf(signatures);
    if (period == 0) {
        return {};
    }
    const auto middle = signatures.begin() + static_cast<std::ptrdiff_t>((signatures.size() - period) / 2);
    const std::multiset<Signature> cycle(middle, middle + static_cast<std::ptrdiff_t>(period));
    // Counting one of its calls keeps in step past a call that is no part of the loop.
    const Signature opening =
        *std::ranges::find_if(signatures, [&](const Signature& each) { return cycle.contains(each); });
    const std::size_t openingsPerStep = cycle.count(opening);
    std::vector<TimeSpan> steps;
    for (std::size_t at = 0, openings = 0; at < collectives.size(); ++at) {
        const Collective& collective = *collectives[at];
        if (signatures[at] == opening && openings++ % openingsPerStep == 0) {
            const std::int64_t startNs =
                steps.empty() ? collective.firstArrivalNs : std::min(steps.back().endNs, collective.lastArrivalNs);
            if (!steps.empty()) {
                steps.back().endNs = startNs;
            }
            steps.push_back({startNs, startNs});
        }
        if (!steps.empty() && cycle.contains(signatures[at])) {
            steps.back().endNs = std::max({steps.back().endNs, collective.endNs, collective.lastArrivalNs + 1});
        }
    }
    return steps;
}

TimeSpan steadyPartOf(const std::vector<TimeSpan>& steps) {
    std::vector<std::int64_t> durationsNs;
    std::ranges::transform(steps, std::back_inserter(durationsNs), &TimeSpan::durationNs);
    std::ranges::sort(durationsNs);
    const std::int64_t medianNs = durationsNs[(durationsNs.size() - 1) / 2];
    const auto firstUsual =
        std::ranges::find_if(steps, [&](TimeSpan step) { return step.durationNs() - medianNs <= medianNs / 2; });
    return firstUsual->united(steps.back());
}

} // namespace

std::vector<const Collective*> collectivesOfBusiestRank(const Job& job) {
    // Of ranks with equally many, the one that goes on longest.
    std::vector<std::pair<std::int64_t, std::int64_t>> merits(job.ranks.size());
    for (const Collective& collective : job.collectives) {
        for (const Member member : collective.members) {
            merits[member.rank] = {merits[member.rank].first + 1, collective.endNs};
        }
    }
    const auto busiest = static_cast<RankIndex>(std::ranges::max_element(merits) - merits.begin());
    std::vector<const Collective*> own;
    for (const Collective& collective : job.collectives) {
        if (std::ranges::count(collective.members, busiest, &Member::rank) > 0) {
            own.push_back(&collective);
        }
    }
    return own;
}

std::optional<std::size_t> stepAt(std::span<const TimeSpan> steps, std::int64_t ns) {
    const auto step = std::ranges::upper_bound(steps, ns, {}, &TimeSpan::endNs);
    return step != steps.end() && step->startNs <= ns ? std::optional<std::size_t>(step - steps.begin()) : std::nullopt;
}

void findSteps(Job& job, const std::vector<TimeSpan>& marked, const std::string& file) {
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
        const std::vector<const Collective*> collectives = collectivesOfBusiestRank(job);
        job.steps = stepsOfRepeats(collectives);
        job.isEachCallAStep = job.steps.size() * 2 > collectives.size();
    }
    if (!holdMost()) {
        job.steps.clear();
    }
    job.steady = job.steps.empty() ? TimeSpan{0, job.wallNs} : steadyPartOf(job.steps);
}

} // namespace wg::collectives
