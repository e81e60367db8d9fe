#include "core/run/launch/local_target.h"

#include "collector/spool/rank.h"
#include "collector/spool/reader.h"
#include "core/base/installation.h"
#include "core/import/spool/spool_control.h"
#include "core/import/spool/spool_importer.h"
#include "core/run/launch/console_log.h"
#include "core/run/launch/empty_recording.h"
#include "core/run/launch/profiled_command.h"
#include "core/run/launch/run_checks.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

/// A program that prints more than this between two looks is skipped ahead of.
constexpr std::size_t kMostOutputBytes = std::size_t{4} << 20U;

MaybeInt rankOf(const RunSettings& run) {
    Environment environment = environmentWith(run.environment);
    return spool::rankFrom([&](const char* name) { return environment[name]; });
}

} // namespace

LocalTarget::LocalTarget(const RunSettings& run, fs::path spoolFolder, const fs::path& consoleFile)
    : m_spoolFolder(std::move(spoolFolder)), m_collector(installation::collector()),
      m_sampling(run.traceCpu ? sample::methodHere() : sample::Method{sample::Method::Kind::None}),
      m_program(prepare(run, consoleFile), {.timeoutSeconds = run.timeoutSeconds,
                                            .waitsForChildren = run.waitsForChildren,
                                            .spoolFolder = m_spoolFolder,
                                            .requestFlush = [this] { return requestFlush(m_spoolFolder); }}),
      m_missed(m_program, m_spoolFolder, run), m_console(consoleFile) {
    m_start = {.run = run, .pid = m_program.pid(), .rank = rankOf(run)};
    m_start.run.directory = (fs::current_path() / run.directory).lexically_normal();
    std::ifstream("/sys/module/nvidia/version") >> m_start.driverVersion;
    if (run.traceCpu) {
        m_sampler.emplace(m_program.supervisorPid(), m_spoolFolder, run, m_sampling);
    }
}

Command LocalTarget::prepare(const RunSettings& run, const fs::path& consoleFile) {
    if (const std::optional<RunProblem> problem = checkRun(run)) {
        throw Error("{}", problem->message);
    }
    writeSpoolControl(m_spoolFolder, run);
    Command command = profiledCommand(run, m_spoolFolder, consoleFile, m_collector.path());
    if (m_sampling.kind == sample::Method::Kind::WithTimers) {
        preloadTimers(command, m_timers.emplace(installation::timers(), kPreloadSeparators).path(),
                      sample::periodNsOf(run));
    }
    if (run.traceMpi) {
        preloadMpi(command, m_mpi.emplace(installation::mpiLibrary(), kPreloadSeparators).path(), m_collector.path());
    }
    if (run.tracePyTorch) {
        m_pyTorchHook.emplace().addTo(command, m_collector.path());
    }
    return command;
}

bool LocalTarget::isRunning(const std::stop_token& stop, const OutputSink& onOutput) {
    const bool isRunning = m_program.isRunning(stop);
    m_missed.watch();
    if (m_pyTorchHook) {
        m_pyTorchHook->watch(m_program);
    }
    if (onOutput) {
        if (const std::size_t skipped = m_console.skipAllBut(kMostOutputBytes); skipped > 0) {
            onOutput(spoolClockNs(), fmt::format("\n[{} bytes left out]\n", skipped));
        }
        onOutput(spoolClockNs(), m_console.read(kMostOutputBytes));
    }
    return isRunning;
}

bool LocalTarget::setPaused(bool isPaused) {
    return setSpoolsPaused(m_spoolFolder, isPaused);
}

TargetEnd LocalTarget::end() {
    const bool wasCudaTraced = std::ranges::any_of(listSpools(m_spoolFolder), [](const fs::path& path) {
        return spool::Reader(path).readHeader().value_or(spool::FileHeader()).isTracingCuda != 0;
    });
    TargetEnd end{.stopReason = m_program.stopReason(),
                  .wasInterrupted = m_program.wasInterrupted(),
                  .diagnostics = m_missed.diagnose()};
    if (m_pyTorchHook) {
        std::ranges::copy(m_pyTorchHook->diagnose(), std::back_inserter(end.diagnostics));
    }
    if (const std::string failure = m_sampler ? m_sampler->finish() : ""; !failure.empty()) {
        end.diagnostics.push_back({Severity::Note, "sampling", "The CPU's samples end early. " + failure});
    }
    if (m_program.isLost()) {
        end.loss = "The program's supervisor was killed, so how the program and its children ended is not known.";
        end.wasInterrupted = true;
        return end;
    }
    end.status = m_program.status();
    end.driverProblem = wasCudaTraced || !m_start.run.traceGpu ? "" : probeDriver(m_start.run, m_spoolFolder);
    return end;
}

} // namespace wg
