#include "core/launch/recorder.h"

#include "core/launch/empty_recording.h"
#include "core/launch/run_checks.h"
#include "core/model/text.h"

#include <cstdio>
#include <cstring>
#include <fstream>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPollPeriod = 100ms;
constexpr auto kCommitPeriod = 500ms;

RecordRequest checked(RecordRequest request) {
    if (const std::optional<RunProblem> problem = checkRun(request.run)) {
        throw Error("{}", problem->message);
    }
    // The session keeps these, so that Run Again works from anywhere.
    request.run.directory = (fs::current_path() / request.run.directory).lexically_normal();
    return request;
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
      m_spoolFolder(output().string() + kSpoolFolderMark, output()),
      m_program(profiledCommand(m_request.run, m_spoolFolder.path(), m_request.consoleFile),
                m_request.run.timeoutSeconds) {}

ExitStatus Recorder::run(const RecordHooks& hooks) {
    try {
        m_output.take();
        SessionWriter writer(output(), {m_spoolFolder.path(), {}, true, {}});
        follow(writer, hooks);
    } catch (const std::exception& failure) {
        m_spoolFolder.keep();
        while (m_program.isRunning(hooks.stop)) {
        }
        throw Error("{} The raw recording was kept. Make room, then run: warpglass import {} -o NEW.wgdb",
                    failure.what(), shellWords({m_spoolFolder.path()}));
    }
    return m_program.wait();
}

void Recorder::follow(SessionWriter& writer, const RecordHooks& hooks) {
    writer.info().source = "warpglass";
    writer.info().run = m_request.run;
    std::ifstream("/sys/module/nvidia/version") >> writer.info().driverVersion;
    writer.info().complete = false;
    writer.commit();

    SpoolImporter spools(m_spoolFolder.path(), writer);
    Clock::time_point nextPoll = Clock::now();
    Clock::time_point nextCommit = nextPoll + kCommitPeriod;
    while (m_program.isRunning(hooks.stop, [&] { return spools.requestFlush(); })) {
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
    for (std::size_t id = 0; m_request.rank && id < writer.catalog().processes.size(); ++id) {
        Process process = writer.catalog().processes[id];
        process.rank = m_request.rank;
        writer.describeProcess(static_cast<ProcessId>(id), std::move(process));
    }
    writer.finish(hooks.progress);
}

void Recorder::describeEnding(SessionWriter& writer, ExitStatus status) const {
    writer.info().exitStatus = status.asShellStatus();
    writer.info().complete = status.signal == 0 && m_program.stopReason() == StopReason::None;
    if (m_program.stopReason() == StopReason::User) {
        writer.report({Severity::Warning, "stopped", "The program was stopped before it finished."});
    } else if (m_program.stopReason() == StopReason::Timeout) {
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
