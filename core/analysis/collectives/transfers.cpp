#include "core/analysis/collectives/inquiry.h"
#include "core/analysis/collectives/steps.h"
#include "core/analysis/collectives/wording.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace wg::collectives {
namespace {

/// The collectives of one group whose sizes lie within a factor of two.
struct SizeClass {
    CollectiveList collectives;

    [[nodiscard]] const Collective& median() const { return *collectives[(collectives.size() - 1) / 2]; }
    [[nodiscard]] double busBytesPerS() const { return median().busBytesPerS.value_or(0); }
    [[nodiscard]] std::int64_t bytes() const { return median().bytes.value_or(0); }
};

/// Groups can reach each other's bandwidth if both are on GPUs or on hosts, and both within one machine or not.
std::pair<bool, bool> fabricOf(const Job& job, const Group& group) {
    const auto isElsewhere = [&](RankIndex rank) {
        return job.ranks[rank].host != job.ranks[group.ranks.front()].host;
    };
    return {group.isOnGpu, std::ranges::any_of(group.ranks, isElsewhere)};
}

std::size_t numberOf(const Job& job, const Collective* collective) {
    return static_cast<std::size_t>(collective - job.collectives.data());
}

/// With no compute beside it, on the rank that has the most.
std::int64_t exposedTransferNsOf(const Job& job, const Collective& collective) {
    std::int64_t exposedNs = 0;
    for (const Member member : collective.members) {
        const Call& call = job.callOf(member);
        exposedNs =
            std::max(exposedNs, std::min(call.exposedNs(), job.endOf(collective, member) - collective.lastArrivalNs));
    }
    return exposedNs;
}

} // namespace

std::vector<Finding> findSmallCollectives(const Inquiry& inquiry) {
    constexpr double kSlowShare = 0.5;
    constexpr std::int64_t kLeastSizeRatio = 4;
    const Job& job = inquiry.job;
    std::map<std::tuple<std::uint32_t, CollectiveOp, int>, SizeClass> classes;
    for (const Collective* collective : inquiry.matched) {
        if (collective->busBytesPerS) {
            const auto magnitude =
                static_cast<int>(std::bit_width(static_cast<std::uint64_t>(collective->bytes.value_or(0))));
            classes[{collective->group, collective->op, magnitude}].collectives.push_back(collective);
        }
    }
    std::vector<std::pair<bool, bool>> fabrics;
    std::ranges::transform(job.groups, std::back_inserter(fabrics),
                           [&](const Group& each) { return fabricOf(job, each); });
    std::map<std::pair<bool, bool>, const SizeClass*> bestOfFabric;
    for (auto& [key, sizes] : classes) {
        std::ranges::sort(sizes.collectives, {}, &Collective::busBytesPerS);
        const SizeClass*& best = bestOfFabric[fabrics[std::get<0>(key)]];
        best = best == nullptr || sizes.busBytesPerS() > best->busBytesPerS() ? &sizes : best;
    }
    // Only those of one group, operation and step could become one.
    const auto batchOf = [&job](const Collective* each) {
        return std::tuple(each->group, each->op, stepAt(job.steps, each->lastArrivalNs));
    };
    CollectiveList small;
    const SizeClass* worst = nullptr;
    const auto timeOf = [](const SizeClass& sizes) {
        return static_cast<double>(sizes.median().transferNs()) * static_cast<double>(sizes.collectives.size());
    };
    for (const auto& [key, sizes] : classes) {
        const SizeClass& best = *bestOfFabric[fabrics[std::get<0>(key)]];
        if (sizes.busBytesPerS() < best.busBytesPerS() * kSlowShare &&
            sizes.bytes() <= best.bytes() / kLeastSizeRatio) {
            worst = worst == nullptr || timeOf(sizes) > timeOf(*worst) ? &sizes : worst;
            std::ranges::copy(sizes.collectives, std::back_inserter(small));
        }
    }
    Finding finding{.rule = "small_collectives",
                    .title = "Collectives are too small to reach the job's bandwidth",
                    .change = "Send fewer and larger ones: pack small buffers into one, put NCCL calls between "
                              "ncclGroupStart and ncclGroupEnd, or raise the framework's bucket size.",
                    .remedy = "Merging the small collectives of each step"};
    ScratchVector<TimeSpan> spans;
    Scenario scenario{.shortenedNs = ScratchVector<std::int64_t>(job.collectives.size())};
    sortStably(small, batchOf);
    for (auto first = small.begin(); first != small.end();) {
        const auto isOfOther = [&, own = batchOf(*first)](const Collective* each) { return batchOf(each) != own; };
        const std::span batch(first, std::find_if(first, small.end(), isOfOther));
        first += std::ssize(batch);
        const double bestBytesPerS = bestOfFabric[fabrics[batch.front()->group]]->busBytesPerS();
        for (const Collective* each : batch) {
            const double lostShare = std::max(1 - each->busBytesPerS.value_or(0) / bestBytesPerS, 0.0);
            const double savedShare = lostShare * shareOf(std::ssize(batch) - 1, std::ssize(batch));
            scenario.shortenedNs[numberOf(job, each)] =
                static_cast<std::int64_t>(static_cast<double>(each->transferNs()) * savedShare);
            spans.push_back({each->lastArrivalNs, each->endNs});
        }
    }
    const std::int64_t savingNs = worst != nullptr ? inquiry.replay.savingOf(scenario, inquiry.allRanks()) : 0;
    if (worst == nullptr || !inquiry.isWorthSaying(savingNs)) {
        return {};
    }
    const SizeClass& best = *bestOfFabric[fabrics[worst->median().group]];
    finding.evidence = fmt::format(
        "{} calls of {} with about {} in {} reach a bus bandwidth of {}. With {}, {} reaches {} in this job.",
        formatCount(std::ssize(worst->collectives)), titleOf(worst->median().op), formatBytes(worst->bytes()),
        groupTitle(job.groups[worst->median().group]), formatBandwidth(worst->busBytesPerS()),
        formatBytes(best.bytes()), titleOf(best.median().op), formatBandwidth(best.busBytesPerS()));
    // The trace does not say whether one needs the result of another.
    finding.saving = Estimate{savingNs, 0, savingNs}.cappedAt(inquiry.focus.ns);
    finding.spans = inquiry.spansToShow(std::move(spans));
    return {finding};
}

std::vector<Finding> findUnhiddenTransfers(const Inquiry& inquiry) {
    const Job& job = inquiry.job;
    Finding finding{.rule = std::string(kUnhiddenTransfers),
                    .title = "Transfers could overlap compute",
                    .remedy = "Overlapping them with compute"};
    // By rank: how much it had computed by the end of its previous collective, and what of that is not yet spent on
    // hiding one.
    std::vector<MaybeInt> computedNs(job.ranks.size());
    std::vector<std::int64_t> spareNs(job.ranks.size());
    ScratchVector<TimeSpan> spans;
    Scenario scenario{.shortenedNs = ScratchVector<std::int64_t>(job.collectives.size())};
    std::map<std::pair<std::uint32_t, CollectiveOp>, std::int64_t> hiddenNsByKind;
    for (const Collective* collective : inquiry.matched) {
        std::int64_t hiddenNs = collective->op == CollectiveOp::Barrier ? 0 : exposedTransferNsOf(job, *collective);
        for (const Member member : collective->members) {
            const Rank& rank = job.ranks[member.rank];
            const Call& call = job.callOf(member);
            // With no GPU work, whatever lies between the calls of a host is its compute.
            const bool isOfHostAlone =
                rank.computeNs == 0 && !rank.channelOf(call).isOnGpu && !rank.channelOf(call).isInBackground;
            const std::int64_t nowNs = isOfHostAlone ? call.span.startNs : call.computeBeforeNs;
            std::int64_t& spare = spareNs[member.rank];
            spare = saturatingAdd(
                spare, std::max<std::int64_t>(nowNs - computedNs[member.rank].value_or(isOfHostAlone ? nowNs : 0), 0));
            computedNs[member.rank] = isOfHostAlone ? call.span.endNs : nowNs + call.hiddenNs;
            hiddenNs = std::min(hiddenNs, spare);
        }
        for (const Member member : collective->members) {
            spareNs[member.rank] -= hiddenNs;
        }
        if (hiddenNs > 0) {
            scenario.shortenedNs[numberOf(job, collective)] = hiddenNs;
            std::int64_t& sumNs = hiddenNsByKind[{collective->group, collective->op}];
            sumNs = saturatingAdd(sumNs, hiddenNs);
            spans.push_back({collective->lastArrivalNs, collective->endNs});
        }
    }
    const std::int64_t savingNs = inquiry.replay.savingOf(scenario, inquiry.allRanks());
    if (!inquiry.isWorthSaying(savingNs) || hiddenNsByKind.empty()) {
        return {};
    }
    const auto& [kind, ns] =
        *std::ranges::max_element(hiddenNsByKind, {}, [](const auto& entry) { return entry.second; });
    const Group& group = job.groups[kind.first];
    finding.evidence = fmt::format("Once all ranks have arrived, they compute nothing while the data moves. The "
                                   "largest part of that is in {} of {}: {}.",
                                   titleOf(kind.second), groupTitle(group), inquiry.describe(ns));
    finding.change = group.isOnGpu
                         ? "Start each collective on a stream of its own as soon as its data is ready, beside "
                           "work that does not need its result; or send less."
                         : "Start each call in its non-blocking form as soon as its data is ready, and wait "
                           "for it only where its result is needed; or send less.";
    // The trace does not say whether the compute needs their results.
    finding.saving = Estimate{savingNs, 0, savingNs}.cappedAt(inquiry.focus.ns);
    finding.spans = inquiry.spansToShow(std::move(spans));
    return {finding};
}

} // namespace wg::collectives
