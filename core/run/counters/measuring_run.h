#pragma once

#include "collector/spool/measure_plan.h"
#include "core/model/measurement.h"
#include "core/run/launch/probe.h"

#include <filesystem>

namespace wg {

struct CountedLaunch {
    Launch shape;
    /// Among its process's launches of the kernel.
    std::int64_t occurrence = 0;
    /// In the order of the plan; NaN where the chip has none.
    std::vector<double> values;
};

struct MeasuredKernel {
    std::int64_t launches = 0;
    std::int64_t processes = 0;
    std::vector<CountedLaunch> counted;
    /// By module, function and offset; then by reason.
    std::map<std::tuple<std::uint64_t, std::string, std::int64_t>, std::map<std::string, std::int64_t>> samples;
};

/// What the collectors of a run that followed a plan have left in their spools.
struct MeasuringRun {
    /// By symbol.
    std::map<std::string, MeasuredKernel> kernels;
    std::optional<CuptiRefusal> refusal;
    std::string cuptiPath;
    std::int64_t launchesNotIsolated = 0;
    std::int64_t droppedSamples = 0;
    bool isSpoolDamaged = false;
};

MeasuringRun readMeasuringRun(const std::filesystem::path& spoolFolder, const spool::MeasurePlan& plan);

} // namespace wg
