#include "core/run/launch/empty_recording.h"

#include "core/base/files.h"
#include "core/base/installation.h"
#include "core/base/tools.h"

#include <chrono>

namespace wg {
namespace {

constexpr std::chrono::seconds kProbeTimeout{10};

Diagnostic because(std::string code, std::string_view reason) {
    return {Severity::Warning, std::move(code), fmt::format("No GPU work was recorded because {}.", reason)};
}

} // namespace

std::string probeDriver(const RunSettings& settings, const std::filesystem::path& scratchFolder) try {
    const std::filesystem::path answer = std::filesystem::absolute(scratchFolder) / "probe";
    const auto giveUpInTime = [deadline = std::chrono::steady_clock::now() + kProbeTimeout](Stage, double) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw Cancelled();
        }
    };
    const ExitStatus status = runTool(installation::probe(), {}, settings.environment, answer, giveUpInTime);
    const std::string text = status.asShellStatus() == 1 ? readHead(answer, 1024) : "";
    return text.substr(0, text.find('\n'));
} catch (const Error&) {
    return {};
} catch (const Cancelled&) {
    return {};
}

std::optional<Diagnostic> explainMissingGpuWork(const RunSettings& settings, const CollectorState& collectors,
                                                const std::string& driverProblem) {
    if (!settings.captureRange.empty() && !collectors.wasCaptureOpened) {
        return Diagnostic{Severity::Warning, "capture_never_opened",
                          fmt::format("Nothing was recorded because the program opened no NVTX range named '{}'.",
                                      settings.captureRange)};
    }
    if (!settings.traceGpu || !collectors.failures.empty()) {
        return std::nullopt;
    }
    if (!collectors.wasCudaStarted) {
        if (!driverProblem.empty()) {
            return because("no_driver", driverProblem);
        }
        return because("cuda_not_started",
                       "CUDA never started in the program. It made no CUDA call, or it failed first, or it starts its "
                       "GPU process with a cleared environment, as sudo and docker do");
    }
    if (!settings.profileFromStart && !collectors.wasCaptureOpened) {
        return because(
            "capture_never_opened",
            "the profiling range was never opened: --profile-from-start is off, and the program did not call "
            "cudaProfilerStart()");
    }
    if (!settings.captureRange.empty() || settings.delaySeconds > 0 || settings.durationSeconds > 0) {
        return because("no_gpu_work", "the program launched none in the part of its run that was captured");
    }
    return because("no_gpu_work", settings.profileFromStart
                                      ? "the program started CUDA but ran no kernel, copy or memset"
                                      : "the program launched none between cudaProfilerStart() and cudaProfilerStop()");
}

std::optional<Diagnostic> explainMissingMpi(const RunSettings& settings, const CollectorState& collectors) {
    if (!settings.traceMpi || collectors.wasMpiKept || collectors.wasMpiUnknown) {
        return std::nullopt;
    }
    return Diagnostic{
        Severity::Warning, "mpi_not_recorded",
        collectors.wasMpiCalled
            ? "No MPI call was recorded because the program made none in the part of its run that was captured."
            : "No MPI call was recorded. Either the program made none, or it has MPI linked statically, or it calls "
              "through Fortran bindings that go straight to PMPI_, as Open MPI's do, or its ranks ran on other "
              "machines or without LD_PRELOAD. For other machines, put 'warpglass record' after mpirun."};
}

} // namespace wg
