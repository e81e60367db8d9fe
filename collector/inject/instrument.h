#pragma once

#include "collector/common/profiler_api.h"
#include "collector/inject/text_table.h"

#include <memory>
#include <span>
#include <vector>

namespace wg::collector {

/// Measures one launch at a time in one context. Every call, making one included, may throw `CuptiFailure`.
class Instrument {
public:
    Instrument() = default;
    Instrument(const Instrument&) = delete;
    virtual ~Instrument() = default;

    /// These two lie on either side of the launch call. `end` writes what was measured, if the launch succeeded.
    virtual void begin() = 0;
    virtual void end(std::uint32_t kernelId, bool wasLaunched) = 0;
    /// Frees the hardware. It must come before the context is destroyed.
    virtual void release() = 0;
};

std::unique_ptr<Instrument> makeRangeProfiler(const ProfilerApi& api, CUcontext context,
                                              std::span<const std::string> counters, SpoolWriter& writer);
std::unique_ptr<Instrument> makePcSampler(const ProfilerApi& api, CUcontext context, SpoolWriter& writer,
                                          TextTable& texts);

} // namespace wg::collector
