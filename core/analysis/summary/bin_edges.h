#pragma once

#include <cmath>

namespace wg {

/// Whether durations spread so widely that the bins of their histogram should grow geometrically.
inline bool needsLogarithmicBins(double least, double greatest) {
    constexpr double kLeastRatio = 20;
    return least > 0 && greatest / least >= kLeastRatio;
}

/// The edge that lies `share` of the way from `least` to `greatest`.
inline double binEdge(double least, double greatest, double share, bool isLogarithmic) {
    return isLogarithmic ? least * std::pow(greatest / least, share) : std::lerp(least, greatest, share);
}

} // namespace wg
