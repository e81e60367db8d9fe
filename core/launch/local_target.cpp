#include "core/launch/local_target.h"

#include "collector/spool/reader.h"
#include "core/formats/spool_control.h"
#include "core/formats/spool_importer.h"
#include "core/launch/console_log.h"
#include "core/launch/empty_recording.h"
#include "core/launch/run_checks.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

/// A program that prints more than this between two looks is skipped ahead of.
constexpr std::size_t kMostOutputBytes = std::size_t{4} << 20U;

Command prepared(const RunSettings& run, const fs::path& spoolFolder, const fs::path& consoleFile) {
    if (const std::optional<RunProblem> problem = checkRun(run)) {
        throw Error("{}", problem->message);
    }
    writeSpoolControl(spoolFolder, run);
    return profiledCommand(run, spoolFolder, consoleFile);
}

} // namespace

LocalTarget::LocalTarget(const RunSettings& run, fs::path spoolFolder, const fs::path& consoleFile)
    : m_spoolFolder(std::move(spoolFolder)), m_program(prepared(run, m_spoolFolder, consoleFile), run.timeoutSeconds),
      m_console(consoleFile) {
    m_start = {run, m_program.pid()};
    m_start.run.directory = (fs::current_path() / run.directory).lexically_normal();
    std::ifstream("/sys/module/nvidia/version") >> m_start.driverVersion;
}

bool LocalTarget::isRunning(const std::stop_token& stop, const OutputSink& onOutput) {
    const bool isRunning = m_program.isRunning(stop, [this] { return requestFlush(m_spoolFolder); });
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
    return {m_program.wait(),
            {},
            m_program.stopReason(),
            m_program.wasInterrupted(),
            wasCudaTraced || !m_start.run.traceGpu ? "" : probeDriver(m_start.run, m_spoolFolder)};
}

} // namespace wg
