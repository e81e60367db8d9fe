#include "app/cli/terminal_recording.h"

#include "app/cli/terminal_progress.h"
#include "core/measure/collection.h"
#include "core/model/text.h"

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

Recording recordInTerminal(const RecordRequest& request, const MetricRequest& metrics, bool isQuiet) {
    const auto say = [isQuiet](const std::string& text) { std::cerr << (isQuiet ? "" : printable(text) + '\n'); };
    const CounterPlan counters = checkRequest(metrics, request.run, TerminalProgress().callback());
    if (!counters.counters.empty()) {
        say(counters.describe());
    }
    // Ctrl+C is for the program. What it leaves must still be saved.
    TerminalProgress progress(TerminalProgress::OnInterrupt::Ignore);
    Recorder recorder(request);
    RecordHooks hooks;
    hooks.progress = progress.callback();
    Recording recording{recorder.output(), recorder.pid(), recorder.run(hooks), counters.metrics,
                        recorder.wasInterrupted()};
    if (!metrics.isEmpty() && recorder.wasInterrupted()) {
        std::cerr << "warning: The program was interrupted, so it was not run again for metrics.\n";
    } else if (!metrics.isEmpty()) {
        collectMetrics(recording.file, recorder.settings(), metrics, counters, {.onRun = say});
    }
    return recording;
}

} // namespace wg::cli
