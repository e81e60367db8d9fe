#pragma once

#include "core/analysis/kernel/kernel_facts.h"

namespace wg {

enum class Bound : std::uint8_t { Unknown, Compute, Memory, Latency, Balanced };

/// As JSON spells it.
std::string_view keyOf(Bound bound);

struct Verdict {
    Bound bound = Bound::Unknown;
    /// "Memory bound".
    std::string headline;
    /// One sentence, with its numbers.
    std::string reason;
};

struct Advice {
    /// Stable, for scripts.
    std::string rule;
    std::string title;
    std::string evidence;
    std::string change;
    /// The share of some resource that is wasted, from 0 to 1. It orders the advice.
    double waste = 0;
    /// That share of the kernel's time could go with the fault.
    bool isWasteOfTime = false;
};

Verdict verdictOn(const KernelFacts& facts);
/// The most wasteful first.
std::vector<Advice> adviceOn(const KernelFacts& facts);

/// Where the verdict and the advice draw their lines. docs/metrics.md repeats them.
namespace threshold {

/// Percent of peak.
inline constexpr double kSaturated = 80;
inline constexpr double kBusy = 60;
inline constexpr double kClearLead = 10;

inline constexpr double kCoalescedPercent = 75;
/// What 16-byte words need.
inline constexpr double kSectorsPerRequest = 16.5;
inline constexpr double kFewestSectors = 1000;
inline constexpr double kConflictPercent = 20;
inline constexpr double kActiveLanesPercent = 75;
inline constexpr double kLocalPercent = 20;
inline constexpr double kFp64Slowdown = 4;
inline constexpr double kOccupancyPercent = 50;
/// Achieved over theoretical.
inline constexpr double kOccupancyReached = 0.6;
inline constexpr double kTailShare = 0.2;
inline constexpr double kFilledLanes = 0.95;
inline constexpr double kStallPercent = 30;

} // namespace threshold

} // namespace wg
