#include "core/analysis/kernel/diagnosis.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace wg {
namespace {

/// Names the busiest part only if it accounts for the total.
std::string sideOf(std::string_view side, MaybeReal percent, const std::vector<BusyUnit>& parts) {
    if (!percent) {
        return fmt::format("{} was not measured", side);
    }
    const bool isNamed = *percent >= threshold::kBusy && !parts.empty() && parts.front().percent >= *percent - 5;
    return fmt::format("{} is at {:.0f}% of its peak{}", side, *percent,
                       isNamed ? fmt::format(" ({})", parts.front().title) : "");
}

std::string causeOfWaiting(const KernelFacts& facts) {
    const LaunchFit& fit = facts.fit;
    if (fit.gridBlocks && fit.gridBlocks < fit.multiprocessors) {
        return fmt::format("; the grid has {} for {} SMs", counted(*fit.gridBlocks, "block"), *fit.multiprocessors);
    }
    if (!facts.stalls.empty() && facts.stalls.front().percent >= threshold::kStallPercent) {
        return fmt::format("; the main stall is “{}” ({:.0f}%)", facts.stalls.front().title,
                           facts.stalls.front().percent);
    }
    return facts.achievedOccupancyPercent ? fmt::format("; occupancy is {:.0f}%", *facts.achievedOccupancyPercent) : "";
}

Verdict withoutThroughputs(const KernelFacts& facts) {
    const LaunchFit& fit = facts.fit;
    if (fit.gridBlocks && fit.multiprocessors && *fit.gridBlocks <= *fit.multiprocessors / 2) {
        return {Bound::Latency, "Latency bound",
                fmt::format("The grid has {} for {} SMs, so it cannot fill the GPU.", counted(*fit.gridBlocks, "block"),
                            *fit.multiprocessors)};
    }
    const std::string need = facts.hasCounters
                                 ? "Collect the 'basic' metrics to see whether compute or memory limits it."
                                 : "Collect its metrics to see whether compute or memory limits it.";
    if (!fit.occupancy) {
        return {Bound::Unknown, "Limiter not measured", need};
    }
    const std::string limit =
        fit.occupancy->share < 1 ? fmt::format(", limited by {}", nameOf(fit.occupancy->limiter())) : "";
    return {Bound::Unknown, "Limiter not measured",
            fmt::format("Occupancy can reach {:.0f}%{}. {}", fit.occupancy->share * 100, limit, need)};
}

} // namespace

std::string_view keyOf(Bound bound) {
    constexpr auto kKeys = std::to_array<std::string_view>({"unknown", "compute", "memory", "latency", "balanced"});
    return kKeys.at(indexOf(bound));
}

Verdict verdictOn(const KernelFacts& facts) {
    const double compute = facts.computePercent.value_or(0);
    const double memory = facts.memoryPercent.value_or(0);
    const double busier = std::max(compute, memory);
    if ((!facts.computePercent || !facts.memoryPercent) && busier < threshold::kSaturated) {
        return withoutThroughputs(facts);
    }
    if (busier < threshold::kBusy) {
        return {Bound::Latency, "Latency bound",
                fmt::format("Compute is at only {:.0f}% of its peak and memory at {:.0f}%{}.", compute, memory,
                            causeOfWaiting(facts))};
    }
    const std::string ofCompute = sideOf("compute", facts.computePercent, facts.pipes);
    const std::string ofMemory = sideOf("memory", facts.memoryPercent, facts.memoryUnits);
    const std::string reason =
        capitalised(compute > memory ? ofCompute + "; " + ofMemory + "." : ofMemory + "; " + ofCompute + ".");
    if (busier - std::min(compute, memory) < threshold::kClearLead) {
        return {Bound::Balanced, "Compute and memory bound", reason};
    }
    return compute > memory ? Verdict{Bound::Compute, "Compute bound", reason}
                            : Verdict{Bound::Memory, "Memory bound", reason};
}

} // namespace wg
