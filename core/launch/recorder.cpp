#include "core/launch/recorder.h"

#include "collector/spool/format.h"
#include "core/launch/empty_recording.h"
#include "core/launch/installation.h"
#include "core/launch/run_checks.h"
#include "core/launch/signals.h"
#include "core/model/text.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

constexpr auto kWaitStep = 5ms;
constexpr auto kPollPeriod = 100ms;
constexpr auto kCommitPeriod = 500ms;
constexpr auto kLongestFlushWait = 2s;
constexpr auto kTerminateGrace = 3s;

RecordRequest checked(RecordRequest request) {
    if (const std::optional<RunProblem> problem = checkRun(request.run)) {
        throw Error("{}", problem->message);
    }
    // The session keeps these, so that Run Again works from anywhere.
    request.run.directory = (fs::current_path() / request.run.directory).lexically_normal();
    return request;
}

Command commandOf(const RecordRequest& request, const fs::path& spoolFolder) {
    const RunSettings& run = request.run;
    Command command{
        resolveExecutable(run), {run.executable}, environmentWith(run.environment), run.directory, request.consoleFile};
    command.arguments.insert(command.arguments.end(), run.arguments.begin(), run.arguments.end());
    Environment& environment = command.environment;
    environment[spool::kFolderVariable] = spoolFolder;
    environment[spool::kTraceGpuVariable] = run.traceGpu ? "1" : "0";
    environment[spool::kTraceApiVariable] = run.traceApi ? "1" : "0";
    environment[spool::kFromStartVariable] = run.profileFromStart ? "1" : "0";
    if (!run.cuptiPath.empty()) {
        environment[spool::kCuptiVariable] = fs::absolute(run.cuptiPath);
    }
    if (run.traceGpu || run.traceApi || !run.profileFromStart) {
        environment["CUDA_INJECTION64_PATH"] = installation::collector();
    }
    if (run.traceNvtx) {
        environment["NVTX_INJECTION64_PATH"] = installation::collector();
    }
    return command;
}

} // namespace

Recorder::OutputName::OutputName(const RecordRequest& request) : m_path(request.output) {
    if (!m_path.empty()) {
        checkOutput(m_path, request.force);
        if (std::error_code ignored; fs::equivalent(m_path, resolveExecutable(request.run), ignored)) {
            throw Error("'{}' is the program itself. Choose another name for the output.", m_path.string());
        }
        return;
    }
    const std::string program = fs::path(request.run.executable).filename();
    for (int number = 1; !m_isPlaceholder; ++number) {
        m_path = request.defaultFolder / fmt::format("{}-{}.wgdb", program, number);
        if (std::FILE* file = std::fopen(m_path.c_str(), "wxe")) {
            m_isPlaceholder = std::fclose(file) == 0;
        } else if (errno != EEXIST) {
            throw Error("Cannot write '{}': {}.", m_path.string(), std::strerror(errno));
        }
    }
}

Recorder::OutputName::~OutputName() {
    if (std::error_code ignored; m_isPlaceholder) {
        fs::remove(m_path, ignored);
    }
}

void Recorder::OutputName::take() {
    if (!std::exchange(m_isPlaceholder, false)) {
        fs::remove(m_path);
    }
}

Recorder::Recorder(RecordRequest request)
    : m_request(checked(std::move(request))), m_output(m_request),
      m_spoolFolder(output().string() + ".spool-", output()), m_program(commandOf(m_request, m_spoolFolder.path())) {}

ExitStatus Recorder::run(const RecordHooks& hooks) {
    try {
        m_output.take();
        SessionWriter writer(output(), {m_spoolFolder.path(), {}, true, {}});
        follow(writer, hooks);
    } catch (const std::exception& failure) {
        m_spoolFolder.keep();
        while (isRunning(hooks, [] { return true; })) {
        }
        throw Error("{} The raw recording was kept. Make room, then run: warpglass import {} -o NEW.wgdb",
                    failure.what(), shellWords({m_spoolFolder.path()}));
    }
    return m_program.wait();
}

void Recorder::follow(SessionWriter& writer, const RecordHooks& hooks) {
    writer.info().source = "warpglass";
    writer.info().run = m_request.run;
    writer.info().complete = false;
    writer.commit();

    SpoolImporter spools(m_spoolFolder.path(), writer);
    Clock::time_point nextPoll = Clock::now();
    Clock::time_point nextCommit = nextPoll + kCommitPeriod;
    while (isRunning(hooks, [&] { return spools.requestFlush(); })) {
        if (Clock::now() >= nextPoll) {
            nextPoll = Clock::now() + kPollPeriod;
            spools.poll(ignoreProgress);
            hooks.onEvents(writer.count());
        }
        if (Clock::now() >= nextCommit) {
            writer.commit();
            nextCommit = Clock::now() + kCommitPeriod;
        }
    }
    spools.poll(hooks.progress);
    writer.commit();

    writer.info().complete = true;
    describeEnding(writer, m_program.wait());
    const CollectorState collectors = spools.finish();
    if (!writer.hasGpuWork()) {
        if (const auto reason = explainMissingGpuWork(m_request.run, collectors, m_spoolFolder.path())) {
            writer.report(*reason);
        }
    }
    if (writer.catalog().processes.empty()) {
        std::vector<std::string> words = m_request.run.arguments;
        words.insert(words.begin(), m_request.run.executable);
        writer.addProcess({{}, m_program.pid(), shellWords(words)});
    }
    writer.finish(hooks.progress);
}

bool Recorder::isRunning(const RecordHooks& hooks, const std::function<bool()>& requestFlush) {
    std::this_thread::sleep_for(kWaitStep);
    if (m_program.poll()) {
        return false;
    }
    if (const CaughtSignal signal = takeSignal(); signal.number != 0 && !signal.isFromTerminal) {
        m_program.sendSignal(signal.number);
    }
    const Clock::time_point now = Clock::now();
    if (m_stopReason == StopReason::None) {
        const double limit = m_request.run.timeoutSeconds;
        const bool isOverdue = limit > 0 && std::chrono::duration<double>(now - m_startTime).count() >= limit;
        m_stopReason = hooks.stop.stop_requested() ? StopReason::User
                       : isOverdue                 ? StopReason::Timeout
                                                   : StopReason::None;
        m_stopTime = now;
    } else if (!m_terminateTime) {
        // SIGTERM skips the collector's exit handler, so it is asked to empty CUPTI first.
        if (requestFlush() || now - m_stopTime > kLongestFlushWait) {
            m_program.sendSignal(SIGTERM);
            m_terminateTime = now;
        }
    } else if (now - *m_terminateTime > kTerminateGrace) {
        m_program.sendSignal(SIGKILL);
    }
    return true;
}

void Recorder::describeEnding(SessionWriter& writer, ExitStatus status) const {
    writer.info().exitStatus = status.asShellStatus();
    writer.info().complete = status.signal == 0 && m_stopReason == StopReason::None;
    if (m_stopReason == StopReason::User) {
        writer.report({Severity::Warning, "stopped", "The program was stopped before it finished."});
    } else if (m_stopReason == StopReason::Timeout) {
        writer.report({Severity::Warning, "timeout",
                       fmt::format("The program was stopped at its timeout of {} s.", m_request.run.timeoutSeconds)});
    } else if (status.signal != 0) {
        writer.report(
            {Severity::Warning, "signal", fmt::format("The program was ended by {}.", signalName(status.signal))});
    } else if (status.code != 0) {
        writer.report(
            {Severity::Warning, "exit_status", fmt::format("The program exited with status {}.", status.code)});
    }
}

} // namespace wg
