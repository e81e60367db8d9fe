#include "core/analysis/kernel/gain.h"

#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <span>

namespace wg {
namespace {

/// For a fault whose part in the kernel's waiting is not known.
constexpr double kEvenOdds = 0.5;

/// In percent of peak, over the kernel's present time.
struct Loads {
    /// The busiest unit that the fix relieves, and the busiest of all after it.
    double relieved = 0;
    double left = 0;

    void add(MaybeReal percent, double keptShare) {
        relieved = std::max(relieved, keptShare < 1 ? percent.value_or(0) : 0);
        left = std::max(left, percent.value_or(0) * keptShare);
    }
};

bool isOfMemory(Waste waste) {
    return waste == Waste::GlobalSectors || waste == Waste::SharedPasses || waste == Waste::LocalTraffic;
}

bool isOfLanes(Waste waste) {
    return waste == Waste::DivergentLanes || waste == Waste::EmptyLanes;
}

/// The share of a unit's load that stays.
double keptShareOf(const BusyUnit& unit, const Advice& advice, const KernelFacts& facts) {
    const double kept = 1 - advice.wastedShare;
    // Shared and global memory go through one pipe.
    const MaybeReal ofShared = facts.sharedBusyPercent && unit.percent > 0
                                   ? MaybeReal(std::min(*facts.sharedBusyPercent / unit.percent, 1.0))
                                   : std::nullopt;
    switch (unit.resource) {
    case Resource::Fp64: return advice.waste == Waste::Fp64 || isOfLanes(advice.waste) ? kept : 1;
    case Resource::OtherPipe: return isOfLanes(advice.waste) ? kept : 1;
    case Resource::L1:
        if (advice.waste == Waste::SharedPasses) {
            return 1 - advice.wastedShare * ofShared.value_or(1);
        }
        return isOfMemory(advice.waste) ? 1 - advice.wastedShare * (1 - ofShared.value_or(0)) : 1;
    case Resource::DeviceMemory:
        // The caches often catch what an access wastes before it gets here.
        if (advice.waste == Waste::GlobalSectors) {
            return std::max(kept, facts.neededDramShare.value_or(0));
        }
        [[fallthrough]];
    case Resource::L2:
    case Resource::OtherMemory: return isOfMemory(advice.waste) && advice.waste != Waste::SharedPasses ? kept : 1;
    }
    return 1;
}

Loads loadsOf(const Advice& advice, const KernelFacts& facts) {
    Loads loads;
    const auto addSide = [&](MaybeReal total, std::span<const BusyUnit> units, bool isRelieved) {
        if (!isRelieved || units.empty()) {
            loads.add(total, isRelieved ? 1 - advice.wastedShare : 1);
            return;
        }
        for (const BusyUnit& unit : units) {
            loads.add(unit.percent, keptShareOf(unit, advice, facts));
        }
    };
    addSide(facts.computePercent, facts.pipes, advice.waste == Waste::Fp64 || isOfLanes(advice.waste));
    addSide(facts.memoryPercent, facts.memoryUnits, isOfMemory(advice.waste));
    return loads;
}

/// How much of the time a fault can touch, where its unit is not the bottleneck.
double exposureOf(Waste waste, const KernelFacts& facts) {
    if (waste == Waste::IdleSms || (waste == Waste::EmptyLanes && !facts.hasCounters)) {
        return 1;
    }
    if (!isOfMemory(waste) || facts.stalls.empty()) {
        return kEvenOdds;
    }
    double percent = 0;
    for (const Stall& stall : facts.stalls) {
        const bool isOfShared = stall.key == "short_scoreboard" || stall.key == "mio_throttle";
        const bool isOfGlobal = stall.key == "long_scoreboard" || stall.key == "lg_throttle" || stall.key == "drain";
        percent += (waste == Waste::SharedPasses ? isOfShared : isOfGlobal) ? stall.percent : 0;
    }
    return std::min(percent / 100, 1.0);
}

} // namespace

std::optional<Gain> gainOf(const Advice& advice, const KernelFacts& facts) {
    if (advice.waste == Waste::Unknown) {
        return std::nullopt;
    }
    const PageFaultTime& faults = facts.pageFaults;
    if (advice.waste == Waste::PageFaults) {
        // Some of its threads may run while others wait.
        return Gain{advice.wastedShare, 0, advice.wastedShare, shareOf(faults.copyingNs, faults.kernelNs)};
    }
    const Loads loads = loadsOf(advice, facts);
    const double ownShare = 1 - shareOf(faults.waitingNs, faults.kernelNs);
    const double most = facts.durationNs > 0 ? 1 - threshold::kShortestKernelNs / *facts.durationNs : 1;
    const auto gainAt = [&](double reachedPercent, double exposure) {
        return ownShare *
               std::max(std::min({advice.wastedShare * exposure, 1 - loads.left / reachedPercent, most}), 0.0);
    };
    const bool isBottleneck = loads.relieved >= threshold::kBusy;
    const double usualPercent = std::min(std::max({threshold::kSaturated, loads.relieved, loads.left}), 100.0);
    return Gain{gainAt(usualPercent, isBottleneck ? 1 : exposureOf(advice.waste, facts)),
                isBottleneck ? gainAt(threshold::kWaiting, 1) : 0, gainAt(100, 1)};
}

std::string describeGain(const Advice& advice, std::int64_t runNs) {
    if (!advice.gain) {
        return "";
    }
    const auto [share, low, high, moved] = *advice.gain;
    const auto percent = [](double part) { return fmt::format("{:.0f}%", part * 100); };
    if (share < kLeastSavingShare) {
        return high < kLeastSavingShare ? "Fixing it would save next to nothing."
                                        : fmt::format("Fixing it would likely save nothing, as the kernel has another "
                                                      "limit; at best {} of its time.",
                                                      percent(high));
    }
    const std::string ofKernel =
        low == 0 && high == share
            ? fmt::format("up to {} of the kernel's time", percent(share))
            : fmt::format("about {} of the kernel's time ({} to {})", percent(share), percent(low), percent(high));
    if (!advice.runSaving) {
        return fmt::format("Fixing it would save {}.", ofKernel);
    }
    const Estimate& run = *advice.runSaving;
    const bool isCeiling = !advice.isRunReplayed || (run.lowNs == 0 && run.highNs == run.ns);
    const std::int64_t ns = isCeiling ? run.highNs : run.ns;
    return fmt::format("Fixing it would save {}, and {} {} of the run ({}).", ofKernel, isCeiling ? "up to" : "about",
                       formatDuration(ns), formatShare(shareOf(ns, runNs)));
}

} // namespace wg
