#pragma once

#include "core/analysis/compare/matching.h"

// What differs in a kernel besides its time.
namespace wg {

struct LaunchChange {
    /// "grid", "block", "registers", "shared memory", "local memory" or "occupancy".
    std::string what;
    Both<std::string> values;
};

struct MetricChange : Change {
    std::string metric;
    std::string unit;
};

/// Only what both sides know.
std::vector<LaunchChange> launchChangesBetween(const NameProfile& base, const NameProfile& next);

/// The counters that both sides have: real changes first, then by size.
std::vector<MetricChange> metricChangesBetween(const SideName& base, const SideName& next, Standard standard);

} // namespace wg
