#include "core/launch/profiled_program.h"

#include "collector/spool/format.h"
#include "core/launch/installation.h"
#include "core/launch/run_checks.h"
#include "core/launch/signals.h"

#include <csignal>
#include <thread>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

constexpr auto kWaitStep = 5ms;
constexpr auto kLongestFlushWait = 2s;
constexpr auto kTerminateGrace = 3s;

} // namespace

Command profiledCommand(const RunSettings& run, const fs::path& spoolFolder, const fs::path& consoleFile) {
    Command command{
        resolveExecutable(run), {run.executable}, environmentWith(run.environment), run.directory, consoleFile};
    command.arguments.insert(command.arguments.end(), run.arguments.begin(), run.arguments.end());
    Environment& environment = command.environment;
    environment[spool::kFolderVariable] = spoolFolder;
    for (const auto& [variable, isOn] : {std::pair(spool::kTraceGpuVariable, run.traceGpu),
                                         {spool::kTraceApiVariable, run.traceApi},
                                         {spool::kTraceNvtxVariable, run.traceNvtx},
                                         {spool::kTraceMemoryVariable, run.traceMemory},
                                         {spool::kTraceUnifiedMemoryVariable, run.traceUnifiedMemory},
                                         {spool::kTracePowerVariable, run.tracePower},
                                         {spool::kCallStacksVariable, run.traceCallStacks},
                                         {spool::kFromStartVariable, run.profileFromStart},
                                         {spool::kLineBufferedVariable, !consoleFile.empty()}}) {
        environment[variable] = isOn ? "1" : "0";
    }
    environment[spool::kCaptureRangeVariable] = run.captureRange;
    if (!consoleFile.empty()) {
        environment.try_emplace("PYTHONUNBUFFERED", "1");
    }
    if (!run.cuptiPath.empty()) {
        environment[spool::kCuptiVariable] = fs::absolute(run.cuptiPath);
    }
    if (tracesCuda(run) || !run.profileFromStart) {
        environment["CUDA_INJECTION64_PATH"] = installation::collector();
    }
    if (run.traceNvtx || !run.captureRange.empty()) {
        environment["NVTX_INJECTION64_PATH"] = installation::collector();
    }
    return command;
}

bool ProfiledProgram::isRunning(const std::stop_token& stop, const std::function<bool()>& requestFlush) {
    std::this_thread::sleep_for(kWaitStep);
    return attend(stop, requestFlush);
}

bool ProfiledProgram::attend(const std::stop_token& stop, const std::function<bool()>& requestFlush) {
    if (const CaughtSignal signal = takeSignal(); signal.number != 0) {
        m_wasSignalled = true;
        if (!signal.isFromTerminal) {
            m_process.sendSignal(signal.number);
        }
    }
    // Workers may outlive the wrapper that a stop has ended.
    if (m_process.poll() && !(m_terminateTime && m_process.hasSurvivors())) {
        return false;
    }
    const Clock::time_point now = Clock::now();
    if (m_stopReason == StopReason::None) {
        const bool isOverdue =
            m_timeoutSeconds > 0 && std::chrono::duration<double>(now - m_startTime).count() >= m_timeoutSeconds;
        m_stopReason = stop.stop_requested() ? StopReason::User : isOverdue ? StopReason::Timeout : StopReason::None;
        m_stopTime = now;
    } else if (!m_terminateTime) {
        // SIGTERM skips the collector's exit handler, so it is asked to empty CUPTI first.
        if (requestFlush() || now - m_stopTime > kLongestFlushWait) {
            m_process.sendSignal(SIGTERM);
            m_terminateTime = now;
        }
    } else if (now - *m_terminateTime > kTerminateGrace) {
        m_process.sendSignal(SIGKILL);
        return !m_process.poll();
    }
    return true;
}

} // namespace wg
