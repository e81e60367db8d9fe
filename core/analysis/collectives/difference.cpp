#include "core/analysis/collectives/difference.h"

#include "core/base/progress.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace wg::collectives {
namespace {

/// Of the lateness, for something to be named as its cause.
constexpr double kLeastExplained = 0.4;
/// Of the excess of what encloses it, for something more specific to be named instead.
constexpr double kMostOfExcess = 0.6;

/// Its kind, name, launcher, file and line.
using ActivityKey = std::tuple<Activity::Kind, std::string_view, std::string_view, std::string_view, std::int64_t>;

struct Compared {
    const Activity* activity = nullptr;
    double ownNs = 0;
    double usualNs = 0;

    [[nodiscard]] double excessNs() const { return ownNs - usualNs; }
    void add(const Compared& other) {
        activity = activity == nullptr ? other.activity : activity;
        ownNs += other.ownNs;
        usualNs += other.usualNs;
    }
};

std::map<ActivityKey, Compared> timesOf(const Rank& rank, TimeSpan stretch) {
    std::map<ActivityKey, Compared> times;
    for (const Trace& trace : rank.traces) {
        for (const Activity& activity : trace.activities) {
            const SourceFrame& place = activity.place;
            Compared& time = times[{activity.kind, place.function, activity.launcher, place.file, place.line}];
            time.activity = &activity;
            for (std::size_t bin = 0; bin < activity.timesNs.size(); ++bin) {
                const TimeSpan span{trace.edgesNs[bin], trace.edgesNs[bin + 1]};
                time.ownNs += activity.timesNs[bin] * shareOf(span.overlapNs(stretch), span.durationNs());
            }
        }
    }
    return times;
}

/// Each activity of any of them, with the rank's time and the median of its peers'.
std::vector<Compared> compare(const Job& job, RankIndex rank, std::span<const RankIndex> peers, TimeSpan stretch) {
    constexpr std::size_t kMostPeers = 15;
    std::map<ActivityKey, Compared> own = timesOf(job.ranks[rank], stretch);
    std::map<ActivityKey, std::vector<double>> ofPeers;
    std::size_t peerCount = 0;
    for (std::size_t at = 0; at < peers.size(); at += peers.size() / kMostPeers + 1, ++peerCount) {
        for (const auto& [key, time] : timesOf(job.ranks[peers[at]], stretch)) {
            own.try_emplace(key, Compared{time.activity});
            ofPeers[key].push_back(time.ownNs);
        }
    }
    std::vector<Compared> all;
    for (auto& [key, time] : own) {
        std::vector<double>& timesNs = ofPeers[key];
        timesNs.resize(peerCount);
        std::ranges::sort(timesNs);
        time.usualNs = timesNs[peerCount / 2];
        all.push_back(time);
    }
    return all;
}

/// Adds up those of one kind that `nameOf` gives the same text, and returns the one with the most excess.
Compared largestOf(const std::vector<Compared>& all, Activity::Kind kind, auto nameOf) {
    std::map<std::string_view, Compared> sums;
    for (const Compared& each : all) {
        if (each.activity->kind == kind) {
            sums[nameOf(*each.activity)].add(each);
        }
    }
    Compared largest;
    for (const auto& [name, sum] : sums) {
        largest = sum.excessNs() > largest.excessNs() ? sum : largest;
    }
    return largest;
}

/// The part of a sum with the most excess.
const Activity& mainPartOf(const std::vector<Compared>& all, const Compared& sum) {
    const auto excessIfPart = [&](const Compared& each) {
        const bool isPart =
            each.activity->kind == sum.activity->kind && each.activity->place.function == sum.activity->place.function;
        return std::pair(isPart, each.excessNs());
    };
    return *std::ranges::max_element(all, {}, excessIfPart)->activity;
}

/// These nest, so of those with nearly the most excess the shortest is the innermost.
Compared innermostOf(const std::vector<Compared>& all, Activity::Kind kind) {
    constexpr double kNearlyAsMuch = 0.8;
    double mostNs = 0;
    for (const Compared& each : all) {
        mostNs = each.activity->kind == kind ? std::max(mostNs, each.excessNs()) : mostNs;
    }
    Compared innermost;
    for (const Compared& each : all) {
        if (each.activity->kind == kind && each.excessNs() > mostNs * kNearlyAsMuch &&
            (innermost.activity == nullptr || each.ownNs < innermost.ownNs)) {
            innermost = each;
        }
    }
    return innermost;
}

Difference differenceIn(const Compared& time, Difference::Kind kind, SourceFrame place, std::string within = {}) {
    const auto wholeNs = [](double ns) {
        return static_cast<std::int64_t>(std::min(ns, static_cast<double>(kMaxSessionNs)));
    };
    return {kind, std::move(place), std::move(within), wholeNs(time.ownNs), wholeNs(time.usualNs)};
}

std::string_view functionOf(const Activity& activity) {
    return activity.place.function;
}

std::optional<Difference> differenceOnGpu(const std::vector<Compared>& all, double leastNs) {
    const Compared total = largestOf(all, Activity::Kind::Kernel, [](const Activity&) { return ""; });
    if (total.excessNs() < leastNs) {
        return std::nullopt;
    }
    // On a slow GPU the largest kernel has the most excess too, but no more than its share.
    const auto standsOut = [&](const Compared& part) {
        const double share = part.excessNs() / total.excessNs();
        const double usualShare = total.usualNs > 0 ? part.usualNs / total.usualNs : 0;
        constexpr double kNearlyAll = 0.95;
        constexpr double kBeyondItsShare = 0.1;
        return share >= kMostOfExcess && (share >= kNearlyAll || share > usualShare + kBeyondItsShare);
    };
    if (const Compared kernel = largestOf(all, Activity::Kind::Kernel, functionOf); standsOut(kernel)) {
        const Activity& main = mainPartOf(all, kernel);
        return differenceIn(kernel, Difference::Kind::Kernel, main.place, main.launcher);
    }
    const Compared launched =
        largestOf(all, Activity::Kind::Kernel, [](const Activity& each) { return std::string_view(each.launcher); });
    if (standsOut(launched) && !launched.activity->launcher.empty()) {
        return differenceIn(launched, Difference::Kind::LaunchedKernels, {.function = launched.activity->launcher});
    }
    return differenceIn(total, Difference::Kind::AllKernels, {});
}

std::optional<Difference> differenceOnHost(const std::vector<Compared>& all, double leastNs) {
    const Compared range = innermostOf(all, Activity::Kind::Range);
    const Compared operation = innermostOf(all, Activity::Kind::Operator);
    const Compared traced = innermostOf(all, Activity::Kind::TracedFunction);
    const Compared sampled = largestOf(all, Activity::Kind::SampledLine, functionOf);
    const double mostNs = std::max({range.excessNs(), operation.excessNs(), traced.excessNs(), sampled.excessNs()});
    const auto explains = [&](const Compared& each) {
        return each.excessNs() >= std::max(leastNs, mostNs * kMostOfExcess);
    };
    const std::string within = explains(range) ? range.activity->place.function : "";
    if (explains(sampled)) {
        return differenceIn(sampled, Difference::Kind::Function, mainPartOf(all, sampled).place, within);
    }
    if (explains(traced)) {
        return differenceIn(traced, Difference::Kind::Function, traced.activity->place, within);
    }
    if (explains(operation)) {
        return differenceIn(operation, Difference::Kind::Operator, operation.activity->place, within);
    }
    return explains(range) ? std::optional(differenceIn(range, Difference::Kind::Range, range.activity->place))
                           : std::nullopt;
}

} // namespace

std::optional<Difference> differenceOf(const Job& job, RankIndex rank, std::span<const RankIndex> peers,
                                       TimeSpan stretch, std::int64_t lateNs) {
    if (peers.empty() || lateNs <= 0) {
        return std::nullopt;
    }
    const std::vector<Compared> all = compare(job, rank, peers, stretch);
    const double leastNs = static_cast<double>(lateNs) * kLeastExplained;
    // A host that waits for slower kernels is slower too, so the GPU comes first.
    const std::optional<Difference> onGpu = differenceOnGpu(all, leastNs);
    return onGpu ? onGpu : differenceOnHost(all, leastNs);
}

} // namespace wg::collectives
