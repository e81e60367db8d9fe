#pragma once

#include "core/analysis/compare/matching.h"

namespace wg {

/// The durations of one name on both sides, in the same bins.
struct Histograms {
    /// One more than there are bins. Empty if no durations are known.
    std::vector<double> edgesNs;
    bool isLogarithmic = false;
    /// Of each side's calls, so that sides of any size can be laid over each other.
    Both<std::vector<double>> shares;
};

/// Reads the events of every run.
Histograms histogramsOf(const Sides& sides, const Match& match, const Progress& progress);

} // namespace wg
