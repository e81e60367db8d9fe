#include "core/record/recorder.h"

#include "core/launch/console_log.h"
#include "core/launch/empty_recording.h"
#include "core/launch/local_target.h"
#include "core/launch/run_checks.h"
#include "core/model/text.h"
#include "core/remote/remote_target.h"

#include <cstdio>
#include <cstring>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

class Every {
public:
    explicit Every(std::chrono::milliseconds period) : m_period(period) {}

    bool isDue() {
        const auto now = std::chrono::steady_clock::now();
        const bool isDue = now >= m_next;
        m_next = isDue ? now + m_period : m_next;
        return isDue;
    }

private:
    std::chrono::milliseconds m_period;
    std::chrono::steady_clock::time_point m_next = std::chrono::steady_clock::now() + m_period;
};

RecordRequest checked(RecordRequest request) {
    if (const std::optional<RunProblem> problem = request.fetchedRun.empty() ? checkRun(request.run) : std::nullopt) {
        throw Error("{}", problem->message);
    }
    return request;
}

void describeEnd(SessionWriter& writer, const TargetEnd& end) {
    const ExitStatus status = end.status.value_or(ExitStatus());
    writer.info().exitStatus = end.status ? MaybeInt(status.asShellStatus()) : std::nullopt;
    writer.info().complete = end.status && status.signal == 0 && end.stopReason == StopReason::None;
    if (!end.status) {
        writer.report({Severity::Warning, "link_lost", end.loss});
    } else if (end.stopReason == StopReason::User) {
        writer.report({Severity::Warning, "stopped", "The program was stopped before it finished."});
    } else if (end.stopReason == StopReason::Timeout) {
        writer.report(
            {Severity::Warning, "timeout",
             fmt::format("The program was stopped at its timeout of {} s.", writer.info().run->timeoutSeconds)});
    } else if (status.signal != 0) {
        writer.report(
            {Severity::Warning, "signal", fmt::format("The program was ended by {}.", signalName(status.signal))});
    } else if (status.code != 0) {
        writer.report(
            {Severity::Warning, "exit_status", fmt::format("The program exited with status {}.", status.code)});
    }
}

} // namespace

Recorder::OutputName::OutputName(const RecordRequest& request) : m_path(request.output) {
    if (!m_path.empty()) {
        checkOutput(m_path, request.force);
        if (std::error_code ignored;
            request.run.host.empty() && fs::equivalent(m_path, resolveExecutable(request.run), ignored)) {
            throw Error("'{}' is the program itself. Choose another name for the output.", m_path.string());
        }
        return;
    }
    const std::string program = request.fetchedRun.empty() ? fs::path(request.run.executable).filename() : "fetched";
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

Recorder::Recorder(RecordRequest request, const Progress& whileConnecting)
    : m_request(checked(std::move(request))), m_output(m_request),
      m_spoolFolder(output().string() + kSpoolFolderMark, output()),
      m_target(m_request.run.host.empty()
                   ? std::make_unique<LocalTarget>(m_request.run, m_spoolFolder.path(), m_request.consoleFile)
                   : remote::startTarget(m_request.run, m_request.fetchedRun, m_spoolFolder.path(),
                                         m_request.consoleFile, whileConnecting)) {}

TargetEnd Recorder::run(const RecordHooks& hooks) try {
    m_output.take();
    LiveTail tail;
    SessionWriter::Options options{.scratchFolder = m_spoolFolder.path(), .isJournalled = true};
    if (hooks.onPicture) {
        options.onEvent = [&tail](const Event& event) { tail.add(event); };
    }
    SessionWriter writer(output(), options);
    writer.info().source = "warpglass";
    writer.info().run = start().run;
    writer.info().driverVersion = start().driverVersion;
    writer.info().complete = false;
    writer.commit();

    SpoolImporter spools(m_spoolFolder.path(), writer);
    follow(writer, spools, tail, hooks);
    TargetEnd end = m_target->end();
    describeRun(writer, spools, end);
    writer.finish(hooks.progress);
    return end;
} catch (const std::exception& failure) {
    m_spoolFolder.keep();
    while (m_target->isRunning(hooks.stop, {})) {
    }
    throw Error("{} The raw recording was kept. Make room, then run: warpglass import {} -o NEW.wgdb", failure.what(),
                shellWords({m_spoolFolder.path()}));
}

void Recorder::follow(SessionWriter& writer, SpoolImporter& spools, LiveTail& tail, const RecordHooks& hooks) {
    Every poll(100ms);
    Every commit(500ms);
    Every picture(350ms);
    ConsoleLog console;
    bool isPaused = false;
    bool isRunning = true;
    // Also called while a poll catches up with a flood, so that the program stays in hand.
    const auto attend = [&] {
        if (isPaused != *hooks.isPaused) {
            isPaused = !isPaused;
            if (!m_target->setPaused(isPaused)) {
                *hooks.isPaused = isPaused = false;
            }
        }
        isRunning = isRunning && m_target->isRunning(hooks.stop, [&](std::int64_t timeNs, std::string_view bytes) {
            console.add(timeNs, bytes);
        });
        if (isRunning && tail.hasNews() && picture.isDue()) {
            try {
                hooks.onPicture(tail.picture(writer.catalog(), spools.openRanges()));
            } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                // A full temporary folder costs the live view, not the recording.
            }
        }
    };
    for (attend(); isRunning; attend()) {
        if (poll.isDue()) {
            spools.poll([&, pause = Every(100ms)](Stage, double) mutable { pause.isDue() ? attend() : void(); });
        }
        if (commit.isDue()) {
            writer.commit();
        }
    }
    if (isPaused) {
        m_target->setPaused(false);
    }
    spools.poll(hooks.progress);
    insertConsoleLines(writer.database(), console.lines());
    writer.commit();
}

void Recorder::describeRun(SessionWriter& writer, SpoolImporter& spools, const TargetEnd& end) const {
    const RunSettings& run = start().run;
    describeEnd(writer, end);
    const CollectorState collectors = spools.finish();
    if (!writer.hasGpuWork() && end.status) {
        if (const auto reason = explainMissingGpuWork(run, collectors, end.driverProblem)) {
            writer.report(*reason);
        }
    }
    if (writer.catalog().processes.empty()) {
        std::vector<std::string> words = run.arguments;
        words.insert(words.begin(), run.executable);
        writer.addProcess({run.host, start().pid, shellWords(words)});
    }
    for (std::size_t id = 0; m_request.rank && id < writer.catalog().processes.size(); ++id) {
        Process process = writer.catalog().processes[id];
        process.rank = m_request.rank;
        writer.describeProcess(static_cast<ProcessId>(id), std::move(process));
    }
}

} // namespace wg
