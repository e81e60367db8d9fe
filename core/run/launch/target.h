#pragma once

#include "core/run/launch/profiled_program.h"

namespace wg {

struct TargetStart {
    /// With its directory made absolute, so that Run Again works from anywhere.
    RunSettings run;
    std::int64_t pid = 0;
    std::string driverVersion;
    /// By the variables that the program was given.
    MaybeInt rank;
};

struct TargetEnd {
    /// Empty if it was lost sight of; `loss` then says why, and what to do.
    std::optional<ExitStatus> status;
    std::string loss;
    StopReason stopReason = StopReason::None;
    /// Whether the user wanted it to end. It should then not be run again.
    bool wasInterrupted = false;
    /// What stops CUDA from starting there, if the program traced none.
    std::string driverProblem;
    /// About processes and samples that were not recorded, or not to the end. A warning makes the session incomplete.
    std::vector<Diagnostic> diagnostics;
};

/// Gets what the program prints, with the time by its spools' clock.
using OutputSink = std::function<void(std::int64_t timeNs, std::string_view bytes)>;

/// A program that is being recorded, here or elsewhere, and whose spools appear in a folder on this machine.
class Target {
public:
    Target() = default;
    Target(const Target&) = delete;
    virtual ~Target() = default;

    [[nodiscard]] virtual const TargetStart& start() const = 0;
    /// Waits a moment for it to end, and passes signals on to it. Output comes only if it goes to a console file.
    virtual bool isRunning(const std::stop_token& stop, const OutputSink& onOutput) = 0;
    /// Names the children that have outlived the program and are being waited for; otherwise empty.
    [[nodiscard]] virtual std::string awaitedChildren() const = 0;
    /// False if it cannot be paused any more.
    virtual bool setPaused(bool isPaused) = 0;
    /// Call it once it no longer runs.
    virtual TargetEnd end() = 0;
};

} // namespace wg
