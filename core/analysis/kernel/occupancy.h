#pragma once

#include "core/analysis/kernel/architecture.h"

#include <array>

namespace wg {

/// What one block asks of an SM.
struct BlockNeeds {
    std::int64_t threads = 0;
    std::int64_t threadRegisters = 0;
    /// Static and dynamic.
    std::int64_t sharedBytes = 0;
};

enum class Limiter : std::uint8_t { Warps, Blocks, Registers, SharedMemory };

struct Occupancy {
    /// By `Limiter`: the blocks that each would let an SM hold.
    std::array<std::int64_t, 4> blockLimits{};
    std::int64_t blocks = 0;
    std::int64_t warps = 0;
    /// Of the most warps that an SM can hold, from 0 to 1.
    double share = 0;

    /// The first, if several tie.
    [[nodiscard]] Limiter limiter() const {
        return static_cast<Limiter>(std::ranges::min_element(blockLimits) - blockLimits.begin());
    }
};

/// "registers".
std::string_view nameOf(Limiter limiter);

/// It takes the largest carve-out of shared memory, one barrier and no cluster, as the CUDA runtime does by default.
Occupancy occupancyOf(const Architecture& sm, const BlockNeeds& block);

struct OccupancyPoint {
    std::int64_t value = 0;
    double share = 0;
};

/// Occupancy as one of a block's needs runs through all that it can be.
std::vector<OccupancyPoint> occupancyCurve(const Architecture& sm, BlockNeeds block, std::int64_t BlockNeeds::*varied);

/// How a launch sits on its device. It needs no counters.
struct LaunchFit {
    const Architecture* sm = nullptr;
    BlockNeeds block;
    MaybeInt gridBlocks;
    MaybeInt multiprocessors;
    std::optional<Occupancy> occupancy;
    /// Why there is no occupancy.
    std::string obstacle;

    /// The blocks that the device runs at once.
    [[nodiscard]] MaybeInt waveBlocks() const;
    [[nodiscard]] std::optional<double> waves() const;
    /// The share of a block's lanes that have a thread.
    [[nodiscard]] double laneShare() const;
};

LaunchFit fitOf(const Launch& launch, const GpuModel& gpu);

} // namespace wg
