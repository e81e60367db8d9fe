#include "core/analysis/kernel/diagnosis.h"
#include "core/analysis/kernel/gain.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <cmath>

namespace wg {
namespace {

using MaybeAdvice = std::optional<Advice>;

/// More warps or blocks cannot help a kernel that already keeps a unit at its peak.
bool isSaturated(const KernelFacts& facts) {
    return facts.computePercent >= threshold::kSaturated || facts.memoryPercent >= threshold::kSaturated;
}

MaybeAdvice pageFaults(const KernelFacts& facts) {
    const PageFaultTime& time = facts.pageFaults;
    const double share = shareOf(time.waitingNs, time.kernelNs);
    if (share <= threshold::kPageFaultShare) {
        return std::nullopt;
    }
    return Advice{"page_faults",
                  "The kernel waits for unified memory",
                  fmt::format("Page faults are being served for {} of its {} ({:.0f}%), so its time says little of its "
                              "code.",
                              formatDuration(time.waitingNs), formatDuration(time.kernelNs), share * 100),
                  "Prefetch its data with cudaMemPrefetchAsync before the launch, or first touch it on the GPU. Then "
                  "measure again.",
                  Waste::PageFaults,
                  share};
}

MaybeAdvice uncoalescedAccess(const KernelFacts& facts) {
    const bool isWasteful = facts.coalescedPercent ? facts.coalescedPercent < threshold::kCoalescedPercent
                                                   : facts.sectorsPerRequest > threshold::kSectorsPerRequest;
    if (!isWasteful || (facts.globalSectors && facts.globalSectors < threshold::kFewestSectors)) {
        return std::nullopt;
    }
    const std::string evidence =
        facts.coalescedPercent
            ? fmt::format("Global {} use {:.0f}% of the bytes that they move{}.", facts.coalescedAccesses,
                          *facts.coalescedPercent,
                          facts.sectorsPerRequest
                              ? fmt::format(", at {:.1f} sectors per request", *facts.sectorsPerRequest)
                              : "")
            : fmt::format("A warp's request touches {:.1f} sectors, where 4-byte words need 4 and 16-byte words 16.",
                          *facts.sectorsPerRequest);
    return Advice{"uncoalesced_access",
                  "Uncoalesced global memory access",
                  evidence,
                  "Have neighbouring threads touch neighbouring addresses: index the innermost dimension with "
                  "threadIdx.x, and keep a structure of arrays, not an array of structures.",
                  Waste::GlobalSectors,
                  facts.coalescedPercent ? 1 - *facts.coalescedPercent / 100 : 1 - 4 / *facts.sectorsPerRequest};
}

MaybeAdvice bankConflicts(const KernelFacts& facts) {
    if (!(facts.conflictPercent >= threshold::kConflictPercent && facts.conflictPercent < 100)) {
        return std::nullopt;
    }
    return Advice{"bank_conflicts",
                  "Shared memory bank conflicts",
                  fmt::format("Conflicts cause {:.0f}% of shared memory's passes, so it makes {:.1f} times as many as "
                              "it needs to.",
                              *facts.conflictPercent, 100 / (100 - *facts.conflictPercent)),
                  "Pad each row of the tile by one element, as in tile[32][33], or swizzle the column index, so that "
                  "a warp's threads reach different banks.",
                  Waste::SharedPasses,
                  *facts.conflictPercent / 100};
}

MaybeAdvice fp64Work(const KernelFacts& facts) {
    if (!(facts.fp64Percent >= threshold::kBusy) || facts.fp64Percent < facts.memoryPercent ||
        facts.fp64Slowdown.value_or(0) < threshold::kFp64Slowdown) {
        return std::nullopt;
    }
    return Advice{"fp64",
                  facts.pipes.front().resource == Resource::Fp64 ? "FP64 arithmetic is the bottleneck"
                                                                 : "Much FP64 arithmetic",
                  fmt::format("The FP64 units are {:.0f}% busy, and on this GPU double precision runs at 1/{:.0f} of "
                              "the rate of FP32.",
                              *facts.fp64Percent, *facts.fp64Slowdown),
                  "Use float where its precision will do. Look for literals that lack an f, such as 0.5, and for sqrt "
                  "or pow on doubles.",
                  Waste::Fp64,
                  1 - 1 / *facts.fp64Slowdown};
}

MaybeAdvice divergence(const KernelFacts& facts) {
    // Lanes that never had a thread are the block size's fault.
    const double lanes = facts.fit.laneShare() * kWarpThreads;
    if (!(facts.activeThreads > 0) || *facts.activeThreads * 100 / lanes >= threshold::kActiveLanesPercent) {
        return std::nullopt;
    }
    return Advice{"divergence",
                  "Divergent warps",
                  fmt::format("On average {:.1f} of a warp's 32 threads are active.", *facts.activeThreads),
                  "Make branches and loop counts agree within each warp, for example by sorting the work, or by "
                  "branching on the warp's index and not the thread's.",
                  Waste::DivergentLanes,
                  1 - *facts.activeThreads / lanes};
}

MaybeAdvice localMemory(const KernelFacts& facts) {
    const bool isCounted = facts.localPercent || facts.traffic.localBytes;
    if (isCounted ? !(facts.localPercent > threshold::kLocalPercent) : !(facts.localBytesPerThread > 0)) {
        return std::nullopt;
    }
    return Advice{"local_memory",
                  "Register spills or local arrays",
                  isCounted
                      ? fmt::format("Local memory is {:.0f}% of the kernel's memory traffic.", *facts.localPercent)
                      : fmt::format("Each thread has {} of local memory, which lives in device memory.",
                                    formatBytes(*facts.localBytesPerThread)),
                  "nvcc -Xptxas -v tells spills from arrays. Allow more registers (__launch_bounds__, -maxrregcount), "
                  "and index small arrays only by constants, by unrolling their loops.",
                  isCounted ? Waste::LocalTraffic : Waste::Unknown,
                  facts.localPercent.value_or(0) / 100};
}

MaybeAdvice smallGrid(const KernelFacts& facts) {
    const LaunchFit& fit = facts.fit;
    if (!fit.gridBlocks || !(fit.gridBlocks < fit.multiprocessors) || isSaturated(facts)) {
        return std::nullopt;
    }
    const std::int64_t idle = *fit.multiprocessors - *fit.gridBlocks;
    const bool hasWarpForEachSm = *fit.gridBlocks * fit.block.threads >= *fit.multiprocessors * kWarpThreads;
    return Advice{"small_grid",
                  "The grid is too small for the GPU",
                  fmt::format("With {}, {} of the {} SMs have nothing to run.", counted(*fit.gridBlocks, "block"), idle,
                              *fit.multiprocessors),
                  fmt::format("Launch at least {} blocks, by {} or batching more work into the launch; or run other "
                              "kernels beside it on other streams.",
                              *fit.multiprocessors,
                              hasWarpForEachSm ? "making them smaller" : "spreading the work over more threads"),
                  Waste::IdleSms,
                  static_cast<double>(idle) / static_cast<double>(*fit.multiprocessors)};
}

MaybeAdvice tailWave(const KernelFacts& facts) {
    const double waves = facts.fit.waves().value_or(0);
    const double idleShare = 1 - waves / std::ceil(waves);
    if (waves <= 1 || idleShare < threshold::kTailShare || isSaturated(facts)) {
        return std::nullopt;
    }
    const std::int64_t wave = *facts.fit.waveBlocks();
    return Advice{"tail_wave",
                  "The last wave is partly empty",
                  fmt::format("The grid is {:.2f} waves of {} blocks. The last has {}, so up to {:.0f}% of the "
                              "kernel's time is lost.",
                              waves, formatCount(wave), formatCount(*facts.fit.gridBlocks % wave), idleShare * 100),
                  fmt::format("Launch a multiple of {} blocks with a grid-stride loop, or many smaller blocks.",
                              formatCount(wave)),
                  Waste::IdleSms,
                  idleShare};
}

MaybeAdvice wastedLanes(const KernelFacts& facts) {
    const std::int64_t threads = facts.fit.block.threads;
    if (facts.fit.laneShare() >= threshold::kFilledLanes) {
        return std::nullopt;
    }
    return Advice{"wasted_lanes",
                  "The block size wastes lanes",
                  fmt::format("A block of {} leaves {} lanes of its last warp empty: {:.0f}% of all.",
                              counted(threads, "thread"), kWarpThreads - threads % kWarpThreads,
                              100 - facts.fit.laneShare() * 100),
                  "Make the block a multiple of 32 threads; 128 or 256 is a good start.",
                  Waste::EmptyLanes,
                  1 - facts.fit.laneShare()};
}

/// The smallest steps that each raise occupancy.
std::string waysToMoreWarps(const LaunchFit& fit) {
    std::string ways;
    const auto offer = [&](std::int64_t BlockNeeds::*varied, const auto& describe) {
        std::optional<OccupancyPoint> best;
        const auto distance = [&](const OccupancyPoint& point) { return std::abs(point.value - fit.block.*varied); };
        for (const OccupancyPoint& point : occupancyCurve(*fit.sm, fit.block, varied)) {
            if (point.share >= fit.occupancy->share * 1.2 && (!best || distance(point) < distance(*best))) {
                best = point;
            }
        }
        if (best) {
            ways += fmt::format("{} would give {:.0f}%. ", describe(best->value), best->share * 100);
        }
    };
    offer(&BlockNeeds::threadRegisters,
          [](std::int64_t count) { return fmt::format("At most {} registers per thread (__launch_bounds__)", count); });
    offer(&BlockNeeds::sharedBytes,
          [](std::int64_t bytes) { return fmt::format("At most {} of shared memory per block", formatBytes(bytes)); });
    offer(&BlockNeeds::threads, [](std::int64_t threads) { return fmt::format("Blocks of {} threads", threads); });
    return (ways.empty() ? "Several limits apply at once, so lower registers and shared memory together. " : ways) +
           "More warps help only if the kernel stalls on latency, so measure the change.";
}

MaybeAdvice lowOccupancy(const KernelFacts& facts) {
    const LaunchFit& fit = facts.fit;
    // With less than one wave, there are no blocks to fill more room with.
    if (!(facts.theoreticalOccupancyPercent > 0) || facts.theoreticalOccupancyPercent > threshold::kOccupancyPercent ||
        fit.waves().value_or(2) <= 1 || isSaturated(facts)) {
        return std::nullopt;
    }
    const double missing = 1 - *facts.theoreticalOccupancyPercent / 100;
    if (!fit.occupancy) {
        return Advice{"low_occupancy",
                      "Low occupancy",
                      fmt::format("The launch allows {:.0f}% occupancy.", *facts.theoreticalOccupancyPercent),
                      "The smallest of the launch__occupancy_limit metrics says what to use less of.",
                      Waste::Warps,
                      missing};
    }
    return Advice{
        "low_occupancy",
        fmt::format("Low occupancy, limited by {}", nameOf(fit.occupancy->limiter())),
        fmt::format("An SM holds {} of its {} warps ({:.0f}%), with {} threads, {} registers per thread and {} "
                    "of shared memory per block.",
                    fit.occupancy->warps, fit.sm->maxWarps, fit.occupancy->share * 100, fit.block.threads,
                    fit.block.threadRegisters, formatBytes(fit.block.sharedBytes)),
        waysToMoreWarps(fit),
        Waste::Warps,
        missing};
}

MaybeAdvice unreachedOccupancy(const KernelFacts& facts) {
    if (!(facts.achievedOccupancyPercent > 0) || !(facts.theoreticalOccupancyPercent > 0) || isSaturated(facts) ||
        smallGrid(facts)) {
        return std::nullopt;
    }
    const double reached = *facts.achievedOccupancyPercent / *facts.theoreticalOccupancyPercent;
    if (reached >= threshold::kOccupancyReached) {
        return std::nullopt;
    }
    const double waves = facts.fit.waves().value_or(1);
    return Advice{"unreached_occupancy",
                  "Low occupancy in practice",
                  fmt::format("The kernel reaches {:.0f}% occupancy of a possible {:.0f}%.",
                              *facts.achievedOccupancyPercent, *facts.theoreticalOccupancyPercent),
                  waves < 1
                      ? fmt::format("The grid is only {:.2f} of a wave: launch {} blocks or more.", waves,
                                    formatCount(*facts.fit.waveBlocks()))
                      : "Some warps or blocks finish early. Even out their work, or give very short blocks more work.",
                  Waste::Warps,
                  1 - reached};
}

MaybeAdvice mainStall(const KernelFacts& facts) {
    if (facts.stalls.empty() || facts.stalls.front().percent < threshold::kStallPercent ||
        facts.stalls.front().fix.empty() || facts.computePercent >= threshold::kBusy ||
        facts.memoryPercent >= threshold::kBusy) {
        return std::nullopt;
    }
    const Stall& stall = facts.stalls.front();
    return Advice{"main_stall",
                  "Main stall: " + stall.title,
                  fmt::format("Warps spend {:.0f}% of their time in this state.", stall.percent),
                  stall.fix,
                  Waste::Stall,
                  stall.percent / 100};
}

} // namespace

std::vector<Advice> adviceOn(const KernelFacts& facts) {
    std::vector<Advice> advice;
    for (const auto rule : {pageFaults, uncoalescedAccess, bankConflicts, fp64Work, divergence, localMemory, smallGrid,
                            tailWave, wastedLanes, lowOccupancy, unreachedOccupancy, mainStall}) {
        if (MaybeAdvice found = rule(facts)) {
            found->gain = gainOf(*found, facts);
            advice.push_back(std::move(*found));
        }
    }
    std::ranges::stable_sort(advice, std::greater(), [](const Advice& each) {
        return std::tuple(each.waste == Waste::PageFaults, each.gain.value_or(Gain()).share, each.wastedShare);
    });
    return advice;
}

} // namespace wg
