#include "app/cli/terminal_recording.h"

#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "core/base/text.h"
#include "core/run/counters/collection.h"
#include "core/run/supervisor/signals.h"

namespace wg::cli {

std::vector<std::string> programWords(const CLI::App& command,
                                      const std::function<Error(const std::string&)>& unknownOption) {
    std::vector<std::string> words = command.remaining();
    if (!words.empty() && words.front() == "--") {
        words.erase(words.begin());
    } else if (!words.empty() && words.front().starts_with('-')) {
        throw unknownOption(words.front());
    }
    return words;
}

void addProgramOptions(CLI::App& command, RunSettings& run) {
    command.add_option("-C,--directory", run.directory, "Run the program in this folder");
    command.add_option("--env", run.environment, "Set NAME=VALUE for the program; may be repeated")
        ->allow_extra_args(false);
    command.add_option("--host", run.host, "Run it on that remote machine, through ssh");
    command.prefix_command();
}

void takeProgram(const CLI::App& command, RunSettings& run) {
    const std::vector<std::string> words = programWords(command, [&](const std::string& option) {
        return Error("'{0}' is not an option of '{1}'. See '{1} --help'.", option, command.get_name());
    });
    if (words.empty()) {
        throw Error("Name the program to {}: {} [options] -- PROGRAM [ARGS]", split(command.get_name(), ' ').back(),
                    command.get_name());
    }
    run.executable = words.front();
    run.arguments.assign(words.begin() + 1, words.end());
}

Recording recordInTerminal(const RecordRequest& request, const MetricRequest& metrics, bool isQuiet) {
    const auto say = [isQuiet](const std::string& text) { std::cerr << (isQuiet ? "" : printable(text) + '\n'); };
    // Ctrl+C and a scheduler's signals are for the program. What it leaves must still be saved.
    catchSignalsForProgram();
    const CounterPlan counters = checkRequest(metrics, request.run, TerminalProgress().callback());
    if (!counters.counters.empty()) {
        say(counters.describe());
    }
    TerminalProgress progress(TerminalProgress::OnInterrupt::Ignore);
    Recorder recorder(request, cancelOnSignal);
    // Even when quiet: otherwise a daemon would look like a hang.
    const auto sayWaiting = [](const std::string& children) {
        std::cerr << "warpglass: The program has ended. Waiting for " << printable(children)
                  << ". Press Ctrl+C to stop waiting.\n";
    };
    const TargetEnd end = recorder.run({.progress = progress.callback(), .onWaiting = sayWaiting});
    Recording recording{recorder.output(), recorder.start().pid, end.status.value_or(ExitStatus{kExitBadInput}),
                        counters.metrics, end.wasInterrupted};
    if (!metrics.isEmpty() && end.wasInterrupted) {
        std::cerr << "warning: The program was interrupted, so it was not run again for metrics.\n";
    } else if (!metrics.isEmpty()) {
        collectMetrics(recording.file, recorder.start().run, metrics, counters, {.onRun = say});
    }
    // They were for the program, and must not cancel the report that may be all that is kept of it.
    while (takeEndingSignal()) {
    }
    return recording;
}

} // namespace wg::cli
