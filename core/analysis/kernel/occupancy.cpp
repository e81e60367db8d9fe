#include "core/analysis/kernel/occupancy.h"

#include <fmt/core.h>

namespace wg {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kWarpRegisterStep = 256;

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t step) {
    return (value + step - 1) / step * step;
}

std::int64_t warpsOf(const BlockNeeds& block) {
    return roundUp(block.threads, kWarpThreads) / kWarpThreads;
}

std::int64_t blocksByRegisters(const Architecture& sm, const BlockNeeds& block) {
    const std::int64_t warpRegisters = roundUp(block.threadRegisters * kWarpThreads, kWarpRegisterStep);
    // Each scheduler has its own part of the register file. GP100 has two, but refuses what its siblings would.
    const std::int64_t schedulers = sm.major == 6 && sm.minor == 0 ? 2 : 4;
    if (block.threadRegisters > kMaxThreadRegisters || warpRegisters * roundUp(warpsOf(block), 4) > sm.blockRegisters) {
        return 0;
    }
    return warpRegisters == 0 ? kUnlimited : sm.registers / schedulers / warpRegisters * schedulers / warpsOf(block);
}

std::int64_t blocksBySharedMemory(const Architecture& sm, const BlockNeeds& block) {
    const std::int64_t bytes = roundUp(block.sharedBytes + sm.reservedSharedBytes(), sm.major >= 8 ? 128 : 256);
    if (block.sharedBytes > sm.maxBlockSharedBytes()) {
        return 0;
    }
    return bytes == 0 ? kUnlimited : sm.sharedKib * 1024 / bytes;
}

/// Values come from files, and may be absurd.
MaybeInt plausible(MaybeInt value, std::int64_t least) {
    return value >= least && value <= kUnlimited ? value : std::nullopt;
}

MaybeInt volumeOf(MaybeInt x, MaybeInt y, MaybeInt z) {
    constexpr std::int64_t kMaxYOrZ = 65535;
    return plausible(x, 1) && y >= 1 && y <= kMaxYOrZ && z >= 1 && z <= kMaxYOrZ ? MaybeInt(*x * *y * *z)
                                                                                 : std::nullopt;
}

} // namespace

std::string_view nameOf(Limiter limiter) {
    constexpr auto kNames = std::to_array<std::string_view>({"warps", "blocks per SM", "registers", "shared memory"});
    return kNames.at(indexOf(limiter));
}

Occupancy occupancyOf(const Architecture& sm, const BlockNeeds& block) {
    Occupancy occupancy{{block.threads > kMaxBlockThreads ? 0 : sm.maxWarps / warpsOf(block), sm.maxBlocks,
                         blocksByRegisters(sm, block), blocksBySharedMemory(sm, block)}};
    occupancy.blocks = std::ranges::min(occupancy.blockLimits);
    occupancy.warps = occupancy.blocks * warpsOf(block);
    occupancy.share = static_cast<double>(occupancy.warps) / static_cast<double>(sm.maxWarps);
    return occupancy;
}

std::vector<OccupancyPoint> occupancyCurve(const Architecture& sm, BlockNeeds block, std::int64_t BlockNeeds::*varied) {
    struct Sweep {
        std::int64_t first, last, step;
    };
    Sweep sweep{.first = 0, .last = sm.maxBlockSharedBytes(), .step = 128};
    if (varied == &BlockNeeds::threads) {
        sweep = {.first = kWarpThreads, .last = kMaxBlockThreads, .step = kWarpThreads};
    } else if (varied == &BlockNeeds::threadRegisters) {
        sweep = {.first = 1, .last = kMaxThreadRegisters, .step = 1};
    }
    std::vector<OccupancyPoint> curve;
    for (block.*varied = sweep.first; block.*varied <= sweep.last; block.*varied += sweep.step) {
        curve.push_back({block.*varied, occupancyOf(sm, block).share});
    }
    return curve;
}

MaybeInt LaunchFit::waveBlocks() const {
    return occupancy && multiprocessors ? MaybeInt(occupancy->blocks * *multiprocessors) : std::nullopt;
}

std::optional<double> LaunchFit::waves() const {
    return waveBlocks() && gridBlocks
               ? std::optional(static_cast<double>(*gridBlocks) / static_cast<double>(*waveBlocks()))
               : std::nullopt;
}

double LaunchFit::laneShare() const {
    return block.threads > 0 ? static_cast<double>(block.threads) / static_cast<double>(warpsOf(block) * kWarpThreads)
                             : 1;
}

LaunchFit fitOf(const Launch& launch, const GpuModel& gpu) {
    LaunchFit fit{
        findArchitecture(gpu.computeMajor, gpu.computeMinor),
        {plausible(volumeOf(launch.blockX, launch.blockY, launch.blockZ), 1).value_or(0),
         plausible(launch.registers, 0).value_or(0),
         plausible(launch.staticSharedBytes, 0).value_or(0) + plausible(launch.dynamicSharedBytes, 0).value_or(0)},
        volumeOf(launch.gridX, launch.gridY, launch.gridZ),
        plausible(gpu.multiprocessors, 1)};
    if (fit.block.threads == 0) {
        fit.obstacle = "The file does not give the block size.";
    } else if (!gpu.computeMajor) {
        fit.obstacle = "The file does not say which GPU ran this kernel.";
    } else if (fit.sm == nullptr) {
        fit.obstacle = fmt::format("Compute capability {}.{} is an unknown architecture to this version of Warpglass.",
                                   *gpu.computeMajor, gpu.computeMinor.value_or(0));
    } else if (!launch.registers) {
        fit.obstacle = "The file does not say how many registers the kernel uses.";
    } else if (const Occupancy occupancy = occupancyOf(*fit.sm, fit.block); occupancy.blocks == 0) {
        fit.obstacle = "A block as the file describes it would not fit this GPU.";
    } else {
        fit.occupancy = occupancy;
    }
    return fit;
}

} // namespace wg
