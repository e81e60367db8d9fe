#include "core/run/record/recorder.h"

#include "core/base/text.h"
#include "core/import/spool/leftover_spools.h"
#include "core/model/secrets.h"
#include "core/run/launch/console_log.h"
#include "core/run/launch/empty_recording.h"
#include "core/run/launch/local_target.h"
#include "core/run/launch/pytorch_hook.h"
#include "core/run/launch/run_checks.h"
#include "core/run/remote/remote_target.h"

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

RecordingOutput outputOf(const RecordRequest& request) {
    if (request.output.empty()) {
        const fs::path program = request.fetchedRun.empty() ? request.run.executable : "fetched";
        return RecordingOutput::firstFree(request.defaultFolder, program.filename());
    }
    checkOutput(request.output, request.force);
    if (std::error_code ignored;
        request.run.host.empty() && fs::equivalent(request.output, resolveExecutable(request.run), ignored)) {
        throw Error("'{}' is the program itself. Choose another name for the output.", request.output.string());
    }
    return RecordingOutput::named(request.output, request.force);
}

/// Empty if the program ran to its end and succeeded.
std::optional<Diagnostic> failureOf(const TargetEnd& end, const RunSettings& run) {
    const auto warning = [](std::string code, std::string message) {
        return Diagnostic{Severity::Warning, std::move(code), std::move(message)};
    };
    if (!end.status) {
        return warning("link_lost", end.loss);
    }
    if (end.stopReason == StopReason::User) {
        return warning("stopped", "The program was stopped before it finished.");
    }
    if (end.stopReason == StopReason::Timeout) {
        return warning("timeout", fmt::format("The program was stopped at its timeout of {} s.", run.timeoutSeconds));
    }
    if (end.status->signal != 0) {
        return warning("signal", fmt::format("The program was ended by {}.", signalName(end.status->signal)));
    }
    if (end.status->code != 0) {
        return warning("exit_status", fmt::format("The program exited with status {}.", end.status->code));
    }
    return std::nullopt;
}

void describeEnd(SessionWriter& writer, const TargetEnd& end) {
    writer.info().exitStatus = end.status ? MaybeInt(end.status->asShellStatus()) : std::nullopt;
    if (const std::optional<Diagnostic> failure = failureOf(end, *writer.info().run)) {
        writer.report(*failure);
    }
    for (const Diagnostic& diagnostic : end.diagnostics) {
        writer.report(diagnostic);
    }
}

bool isWhole(const TargetEnd& end) {
    return end.status && end.status->signal == 0 && end.stopReason == StopReason::None &&
           std::ranges::count(end.diagnostics, Severity::Warning, &Diagnostic::severity) == 0;
}

} // namespace

Recorder::Recorder(RecordRequest request, const Progress& whileConnecting)
    : m_request(checked(std::move(request))), m_output(outputOf(m_request)) {
    // First, so that no spool ever lies there without the session that names it.
    beginSession();
    if (m_request.run.host.empty()) {
        m_target = std::make_unique<LocalTarget>(m_request.run, m_output.spoolFolder(), m_request.consoleFile);
    } else {
        m_target = remote::startTarget(m_request.run, m_request.fetchedRun, m_output.spoolFolder(),
                                       m_request.consoleFile, whileConnecting);
    }
}

void Recorder::beginSession() {
    const auto showLive = [this](const Event& event) {
        if (m_tail) {
            m_tail->add(event);
        }
    };
    SessionInfo& info = m_writer
                            .emplace(output(), SessionWriter::Options{.scratchFolder = m_output.spoolFolder(),
                                                                      .isJournalled = true,
                                                                      .onEvent = showLive})
                            .info();
    info.source = "warpglass";
    info.run = withoutSecrets(m_request.run, maskForOwnRun(m_request.run));
    info.spoolId = spoolIdOf(m_output.spoolFolder());
    info.complete = false;
    m_writer->commit();
}

TargetEnd Recorder::run(const RecordHooks& hooks) try {
    if (hooks.onPicture) {
        m_tail.emplace();
    }
    m_writer->info().run = withoutSecrets(start().run, maskForOwnRun(start().run));
    m_writer->info().driverVersion = start().driverVersion;
    m_writer->commit();

    SpoolImporter spools(m_output.spoolFolder(), *m_writer);
    follow(spools, hooks);
    TargetEnd end = m_target->end();
    // The sampler's last waits end only now.
    spools.poll(hooks.progress);
    describeRun(spools, end);
    const std::optional<Diagnostic> failure = failureOf(end, start().run);
    if (failure && !hasRecorded(spools) && m_output.replacesFile()) {
        throw FruitlessRun(
            Error("Nothing was recorded, so '{}' was left as it was. {}", output().string(), failure->message),
            end.status);
    }
    m_output.keep();
    m_writer->finish(hooks.progress);
    return end;
} catch (const FruitlessRun&) {
    throw;
} catch (const std::exception& failure) {
    m_output.keepWithSpools();
    while (m_target->isRunning(hooks.stop, {})) {
    }
    throw Error("{} The raw recording was kept. Make room, then run: warpglass import {} -o NEW.wgdb", failure.what(),
                shellWords({m_output.spoolFolder()}));
}

void Recorder::follow(SpoolImporter& spools, const RecordHooks& hooks) {
    Every poll(100ms);
    Every commit(500ms);
    Every release(30s);
    Every picture(350ms);
    ConsoleLog console;
    std::string awaitedChildren;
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
        if (isRunning && m_target->awaitedChildren() != awaitedChildren) {
            hooks.onWaiting(awaitedChildren = m_target->awaitedChildren());
        }
        if (isRunning && m_tail && m_tail->hasNews() && picture.isDue()) {
            try {
                hooks.onPicture(m_tail->picture(m_writer->catalog(), spools.openRanges()));
            } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                // A full temporary folder costs the live view, not the recording.
            }
        }
    };
    for (attend(); isRunning; attend()) {
        if (poll.isDue()) {
            spools.poll([&, pause = Every(100ms)](Stage, double) mutable { pause.isDue() ? attend() : void(); });
        }
        if (hasRecorded(spools)) {
            // The new session may need the room.
            m_output.keep();
        }
        if (commit.isDue()) {
            m_writer->commit();
        }
        if (release.isDue()) {
            m_writer->releaseMemory();
        }
    }
    if (isPaused) {
        m_target->setPaused(false);
    }
    spools.poll(hooks.progress);
    const SecretMask mask = maskForOwnRun(start().run);
    std::vector<ConsoleLine> lines = console.lines();
    for (ConsoleLine& line : lines) {
        line.text = mask.maskOutput(line.text);
    }
    insertConsoleLines(m_writer->database(), lines);
    m_writer->commit();
}

bool Recorder::hasRecorded(const SpoolImporter& spools) const {
    // Even a script that fails on its first line has samples.
    const bool wantsMore =
        tracesCuda(start().run) || start().run.traceNvtx || start().run.tracePyTorch || start().run.traceMpi;
    return m_writer->count() > (wantsMore ? spools.sampleCount() : 0);
}

void Recorder::describeRun(SpoolImporter& spools, const TargetEnd& end) {
    const RunSettings& run = start().run;
    m_writer->info().complete = isWhole(end);
    describeEnd(*m_writer, end);
    const CollectorState collectors = spools.finish();
    const bool isExplained = std::ranges::count(end.diagnostics, "process_not_recorded", &Diagnostic::code) > 0;
    if (!m_writer->hasGpuWork() && end.status && !isExplained) {
        if (const auto reason = explainMissingGpuWork(run, collectors, end.driverProblem)) {
            m_writer->report(*reason);
        }
    }
    if (run.tracePyTorch && !collectors.wasTorchImported && end.status &&
        std::ranges::count(end.diagnostics, "pytorch_not_recorded", &Diagnostic::code) == 0) {
        m_writer->report(explainMissingPyTorch(run));
    }
    if (const auto reason = end.status ? explainMissingMpi(run, collectors) : std::nullopt) {
        m_writer->report(*reason);
    }
    if (m_writer->catalog().processes.empty()) {
        m_writer->addProcess(
            {.host = run.host, .pid = start().pid, .command = maskedCommandLine(run), .rank = start().rank});
    }
}

} // namespace wg
