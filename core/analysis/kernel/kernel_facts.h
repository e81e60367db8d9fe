#pragma once

#include "core/analysis/kernel/occupancy.h"

namespace wg {

using MaybeReal = std::optional<double>;

/// One bar of a chart.
struct Portion {
    std::string title;
    /// From 0 to 100.
    double percent = 0;
    /// What it was read from.
    std::string metric;
};

struct Stall : Portion {
    /// Empty if it is harmless or cannot be helped.
    std::string fix;
};

/// Bytes for one launch.
struct MemoryTraffic {
    MaybeReal globalLoadBytes, globalStoreBytes, localBytes, sharedPasses;
    MaybeReal l1HitPercent, l2ReadBytes, l2WriteBytes;
    MaybeReal l2HitPercent, dramReadBytes, dramWriteBytes, dramBytes;

    bool operator==(const MemoryTraffic&) const = default;
};

struct Roofline {
    struct Precision {
        std::string name;
        double flopsPerS = 0;
        MaybeReal peakFlopsPerS;
    };

    /// Those in which the kernel computed.
    std::vector<Precision> precisions;
    double bytesPerS = 0;
    MaybeReal peakBytesPerS;
    /// Whether the peaks are the device's at its rated clocks, for want of measured ones.
    bool hasRatedPeaks = false;
};

/// Where one precision stands under its roofs.
struct RoofPlace {
    double flopsPerByte = 0;
    /// The intensity at which the two roofs meet, and the share of the lower roof. Empty unless both are known.
    MaybeReal ridgeFlopsPerByte, shareOfRoof;

    [[nodiscard]] bool isUnderMemoryRoof() const { return flopsPerByte < ridgeFlopsPerByte; }
};
RoofPlace placeOn(const Roofline& roofline, const Roofline::Precision& precision);

/// What is known of a kernel, under one set of names whichever profiler measured it.
struct KernelFacts {
    LaunchFit fit;
    MaybeInt localBytesPerThread;
    bool hasCounters = false;

    MaybeReal computePercent, memoryPercent;
    /// Both have the busiest first.
    std::vector<Portion> pipes, memoryUnits;
    MaybeReal fp64Percent;
    /// FP32's peak over FP64's.
    MaybeReal fp64Slowdown;
    MaybeReal achievedOccupancyPercent, theoreticalOccupancyPercent;
    /// Out of 32.
    MaybeReal activeThreads;

    /// The share of the global sectors moved that were needed, and of which accesses that is said.
    MaybeReal coalescedPercent;
    std::string coalescedAccesses;
    MaybeReal sectorsPerRequest, globalSectors;
    /// The share of shared memory's passes that bank conflicts caused.
    MaybeReal conflictPercent;
    /// The share of L1's traffic that is local memory.
    MaybeReal localPercent;

    MemoryTraffic traffic;
    std::optional<Roofline> roofline;
    /// They were counted, and there were none.
    bool hasNoFlops = false;
    /// Shares of warp time, the largest first.
    std::vector<Stall> stalls;
};

struct KernelEvidence {
    Launch launch;
    GpuModel gpu;
    /// For rated peaks; it may be empty.
    Device device;
    MaybeReal durationNs;
    std::vector<Reading> readings;
    /// From PC sampling, by reason.
    std::map<std::string, std::int64_t> stallSamples;
};

KernelFacts factsOf(const KernelEvidence& evidence);

} // namespace wg
