#pragma once

#include "core/analysis/paging/order_statistic.h"

#include <algorithm>
#include <ranges>

namespace wg {

/// How long the iterations of a loop usually take. Every report judges them by this, and so has the same steady state.
struct UsualDuration {
    /// Of two iterations, the shorter.
    std::int64_t medianNs = 0;
    /// The median distance from it.
    std::int64_t deviationNs = 0;

    /// There must be at least one.
    static UsualDuration of(const std::ranges::sized_range auto& durationsNs) {
        const std::size_t lowerMiddle = (std::ranges::size(durationsNs) - 1) / 2;
        const std::int64_t medianNs = valueOfRank(durationsNs, lowerMiddle);
        const auto distanceOf = [medianNs](std::int64_t ns) { return std::abs(ns - medianNs); };
        return {medianNs, valueOfRank(durationsNs | std::views::transform(distanceOf), lowerMiddle)};
    }

    [[nodiscard]] bool isOutlier(std::int64_t ns) const {
        constexpr double kLeastExcess = 0.2;
        constexpr double kLeastSigmas = 5;
        constexpr double kSigmasPerDeviation = 1.4826;
        return static_cast<double>(ns - medianNs) >
               std::max(kLeastExcess * static_cast<double>(medianNs),
                        kLeastSigmas * kSigmasPerDeviation * static_cast<double>(deviationNs));
    }
    /// For an iteration at the start. In a noisy loop, a warm-up is seldom slow enough to be an outlier.
    [[nodiscard]] bool isWarmUp(std::int64_t ns) const { return isOutlier(ns) || ns - medianNs > medianNs / 2; }
};

} // namespace wg
