#pragma once

#include "core/analysis/collectives/digest.h"

#include <functional>
#include <span>

namespace wg::collectives {

using CallSpan = std::span<const Call* const>;

/// Whether two ranks' calls could be one collective, by their operation and size.
bool areCompatible(const Call& a, const Call& b);
/// Whether each has a number of its own, in rising order.
bool areNumbered(CallSpan calls);

/// How the ends of one rank's calls lie against another's.
struct ClockFit {
    /// The median of how much later they are, and of how far they stray from that.
    std::int64_t offsetNs = 0;
    std::int64_t spreadNs = 0;
    /// How far all but a fifth stray at most.
    std::int64_t wideSpreadNs = 0;
    /// What the two have in common.
    std::int64_t calls = 0;
    std::int64_t durationNs = 0;
    /// The medians of the shorter and the longer call of a pair.
    std::int64_t shorterNs = 0;
    std::int64_t longerNs = 0;
};

/// Both are in the order of their ends. They may begin and end at different steps, and either may lack calls.
/// Empty if they have too few in common. Where scheduling blurs the ends, calls that are some steps apart may fit best
/// by chance, so a fit that `isPlausible` goes before any other.
std::optional<ClockFit> fitClock(CallSpan reference, CallSpan other,
                                 const std::function<bool(const ClockFit&)>& isPlausible);

} // namespace wg::collectives
