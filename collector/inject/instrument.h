#pragma once

#include "collector/common/profiler_api.h"

#include <memory>
#include <span>
#include <vector>

namespace wg::collector {

struct StallSamples {
    std::uint64_t cubinCrc = 0;
    std::uint64_t offset = 0;
    std::string function;
    std::string reason;
    std::uint32_t samples = 0;
};

/// What was measured of one launch.
struct Reading {
    /// One for each counter of the plan, NaN where the chip has none.
    std::vector<double> counterValues;
    /// The counters saw other kernels, or none, so there are no values.
    bool wasCrowded = false;
    std::vector<StallSamples> stalls;
    std::int64_t droppedSamples = 0;
};

/// Measures one launch at a time in one context. Every call, making one included, may throw `CuptiFailure`.
class Instrument {
public:
    Instrument() = default;
    Instrument(const Instrument&) = delete;
    virtual ~Instrument() = default;

    /// These two lie on either side of the launch call. Both may wait for the GPU.
    virtual void begin() = 0;
    virtual Reading end() = 0;
    /// Frees the hardware, and gives what came too late for the last `end`. It must come before the context is
    /// destroyed, and before CUDA shuts down.
    virtual Reading release() = 0;
};

std::unique_ptr<Instrument> makeRangeProfiler(const ProfilerApi& api, CUcontext context,
                                              std::span<const std::string> counters);
std::unique_ptr<Instrument> makePcSampler(const ProfilerApi& api, CUcontext context);

} // namespace wg::collector
