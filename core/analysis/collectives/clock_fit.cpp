#include "core/analysis/collectives/clock_fit.h"

#include "core/base/median.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace wg::collectives {
namespace {

/// Fewer calls fit some offset by chance.
constexpr std::int64_t kLeastFitted = 3;
constexpr std::size_t kSampledCalls = 32;
constexpr std::size_t kPairsPerStray = 5;
/// How closely kernels on one machine end together, at best and at worst.
constexpr std::int64_t kFinestSpreadNs = 2000;
constexpr std::int64_t kSameClockNs = 25'000;

std::int64_t endOf(const Call* call) {
    return call->span.endNs;
}

struct CallPair {
    const Call* reference = nullptr;
    const Call* other = nullptr;
};

/// Pairs that cannot be one collective count as straying without bound.
std::optional<ClockFit> fitOf(const ScratchVector<CallPair>& pairs, std::int64_t calls, bool mayMove) {
    ScratchVector<std::int64_t> differencesNs;
    ScratchVector<std::int64_t> shorterNs;
    ScratchVector<std::int64_t> longerNs;
    for (const auto& [reference, other] : pairs) {
        if (areCompatible(*reference, *other)) {
            differencesNs.push_back(endOf(other) - endOf(reference));
            shorterNs.push_back(std::min(reference->span.durationNs(), other->span.durationNs()));
            longerNs.push_back(std::max(reference->span.durationNs(), other->span.durationNs()));
        }
    }
    if (differencesNs.empty() || differencesNs.size() * 2 < pairs.size()) {
        return std::nullopt;
    }
    const std::int64_t offsetNs = mayMove ? lowerMedianOf(differencesNs) : 0;
    for (std::int64_t& ns : differencesNs) {
        ns = std::abs(std::clamp(ns, -kMaxSessionNs + 1, kMaxSessionNs - 1) - offsetNs);
    }
    differencesNs.resize(pairs.size(), kMaxSessionNs);
    std::ranges::sort(differencesNs);
    const auto [first, last] =
        std::ranges::minmax(pairs, {}, [](const CallPair& pair) { return endOf(pair.reference); });
    return ClockFit{.offsetNs = offsetNs,
                    .spreadNs = differencesNs[(pairs.size() - 1) / 2],
                    .wideSpreadNs = differencesNs[pairs.size() - 1 - pairs.size() / kPairsPerStray],
                    .calls = calls,
                    .durationNs = endOf(last.reference) - endOf(first.reference),
                    .shorterNs = lowerMedianOf(std::move(shorterNs)),
                    .longerNs = lowerMedianOf(std::move(longerNs))};
}

std::optional<ClockFit> fitByNumbers(CallSpan reference, CallSpan other) {
    ScratchVector<CallPair> pairs;
    for (const Call* call : other) {
        const auto twin = std::ranges::lower_bound(reference, call->sequence, {}, &Call::sequence);
        if (twin != reference.end() && (*twin)->sequence == call->sequence) {
            pairs.push_back({*twin, call});
        }
    }
    return fitOf(pairs, std::ssize(pairs), true);
}

const Call* endingNearest(CallSpan calls, std::int64_t ns) {
    const auto next = std::ranges::lower_bound(calls, ns, {}, endOf);
    const bool takesEarlier =
        next == calls.end() || (next != calls.begin() && ns - endOf(*std::prev(next)) < endOf(*next) - ns);
    return takesEarlier ? *std::prev(next) : *next;
}

/// Those of `calls` that end while `others` go on, once `offsetNs` is added to them.
CallSpan during(CallSpan calls, CallSpan others, std::int64_t offsetNs) {
    const std::int64_t marginNs = std::max(kSameClockNs, others.back()->span.durationNs() / 4);
    const auto first =
        std::ranges::lower_bound(calls, others.front()->span.startNs - offsetNs - kSameClockNs, {}, endOf);
    return {first,
            std::max(first, std::ranges::upper_bound(calls, endOf(others.back()) - offsetNs + marginNs, {}, endOf))};
}

std::optional<ClockFit> fitNear(CallSpan reference, CallSpan other, std::int64_t offsetNs) {
    const CallSpan ownPart = during(reference, other, offsetNs);
    const CallSpan otherPart = during(other, reference, -offsetNs);
    const std::int64_t shared = std::min(std::ssize(ownPart), std::ssize(otherPart));
    const std::int64_t fewer = std::min(std::ssize(reference), std::ssize(other));
    const bool mayMove = shared >= kLeastFitted;
    if (offsetNs != 0 && (!mayMove || shared < fewer / 4)) {
        return std::nullopt;
    }
    ScratchVector<CallPair> pairs;
    for (std::size_t at = 0; at < ownPart.size(); at += ownPart.size() / kSampledCalls + 1) {
        pairs.push_back({ownPart[at], endingNearest(other, endOf(ownPart[at]) + offsetNs)});
    }
    for (std::size_t at = 0; at < otherPart.size(); at += otherPart.size() / kSampledCalls + 1) {
        pairs.push_back({endingNearest(reference, endOf(otherPart[at]) - offsetNs), otherPart[at]});
    }
    return fitOf(pairs, shared, mayMove);
}

/// The call of `other` that is followed by the same pauses as the first of `pattern`. No two steps take quite the same
/// time, so this finds it whatever the clocks say.
const Call* startOfSamePauses(CallSpan pattern, CallSpan other) {
    const Call* best = other.front();
    double leastErrorNs = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0; at + pattern.size() <= other.size(); ++at) {
        double errorNs = 0;
        for (std::size_t step = 0; step < pattern.size() && errorNs < leastErrorNs; ++step) {
            const auto ownNs = static_cast<double>(endOf(pattern[step]) - endOf(pattern.front()));
            const auto otherNs = static_cast<double>(endOf(other[at + step]) - endOf(other[at]));
            errorNs =
                areCompatible(*pattern[step], *other[at + step]) ? errorNs + std::abs(otherNs - ownNs) : leastErrorNs;
        }
        if (errorNs < leastErrorNs) {
            leastErrorNs = errorNs;
            best = other[at];
        }
    }
    return best;
}

std::vector<std::int64_t> offsetsToTry(CallSpan reference, CallSpan other) {
    constexpr std::size_t kProbes = 4;
    constexpr std::size_t kPatternCalls = 8;
    const std::size_t fewer = std::min(reference.size(), other.size());
    std::vector<std::int64_t> offsetsNs{endOf(other[fewer / 2]) - endOf(reference[fewer / 2]),
                                        endOf(other.last(fewer)[fewer / 2]) - endOf(reference.last(fewer)[fewer / 2])};
    const std::size_t patternCalls = std::min(kPatternCalls, fewer / 2 + 1);
    for (std::size_t probe = 0; probe < kProbes; ++probe) {
        const CallSpan pattern =
            reference.subspan((reference.size() - patternCalls) * probe / (kProbes - 1), patternCalls);
        offsetsNs.push_back(endOf(startOfSamePauses(pattern, other)) - endOf(pattern.front()));
    }
    return offsetsNs;
}

} // namespace

bool areCompatible(const Call& a, const Call& b) {
    const auto isOpen = [](CollectiveOp op) { return op == CollectiveOp::Unknown || op == CollectiveOp::SendRecv; };
    if (a.op != b.op) {
        return isOpen(a.op) || isOpen(b.op) || (isPointToPoint(a.op) && isPointToPoint(b.op));
    }
    return a.op != CollectiveOp::AllReduce || !a.bytes || !b.bytes || a.bytes == b.bytes;
}

bool areNumbered(CallSpan calls) {
    return !calls.empty() && calls.front()->sequence &&
           std::ranges::adjacent_find(calls, std::greater_equal(), &Call::sequence) == calls.end();
}

std::optional<ClockFit> fitClock(CallSpan reference, CallSpan other,
                                 const std::function<bool(const ClockFit&)>& isPlausible) {
    if (reference.empty() || other.empty()) {
        return std::nullopt;
    }
    if (areNumbered(reference) && areNumbered(other)) {
        return fitByNumbers(reference, other);
    }
    std::vector<ClockFit> fits;
    const auto isOnSameClock = [](const ClockFit& fit) { return std::abs(fit.offsetNs) <= kSameClockNs; };
    if (const std::optional<ClockFit> fit = fitNear(reference, other, 0)) {
        if (isOnSameClock(*fit) && fit->spreadNs <= kFinestSpreadNs) {
            return fit;
        }
        fits.push_back(*fit);
    }
    for (const std::int64_t offsetNs : offsetsToTry(reference, other)) {
        if (const std::optional<ClockFit> fit = fitNear(reference, other, offsetNs)) {
            fits.push_back(*fit);
        }
    }
    if (fits.empty()) {
        return std::nullopt;
    }
    if (std::ranges::any_of(fits, isPlausible)) {
        std::erase_if(fits, std::not_fn(isPlausible));
    }
    // Where steps are so even that several offsets fit, clocks that agree are likeliest, and then traces of the same
    // steps.
    const std::int64_t leastSpreadNs = std::ranges::min(fits, {}, &ClockFit::spreadNs).spreadNs;
    std::erase_if(fits, [&](const ClockFit& fit) { return fit.spreadNs / 2 > leastSpreadNs + kFinestSpreadNs; });
    return std::ranges::min(fits, {}, [&](const ClockFit& fit) {
        return std::tuple(!isOnSameClock(fit), -fit.calls, std::abs(fit.offsetNs));
    });
}

} // namespace wg::collectives
