#pragma once

#include "app/cli/terminal_progress.h"
#include "core/launch/recorder.h"

#include <CLI/CLI.hpp>

// What `record` and `nvprof` share.
namespace wg::cli {

/// The program and its arguments, which follow the options of a `prefix_command`. `unknownOption` gives the message
/// for an option that the command does not have.
inline std::vector<std::string> programWords(const CLI::App& command,
                                             const std::function<Error(const std::string&)>& unknownOption) {
    std::vector<std::string> words = command.remaining();
    if (!words.empty() && words.front() == "--") {
        words.erase(words.begin());
    } else if (!words.empty() && words.front().starts_with('-')) {
        throw unknownOption(words.front());
    }
    return words;
}

struct Recording {
    std::filesystem::path file;
    std::int64_t pid = 0;
    ExitStatus status;
};

inline Recording recordInTerminal(const RecordRequest& request) {
    // Ctrl+C is for the program. What it leaves must still be saved.
    TerminalProgress progress(TerminalProgress::OnInterrupt::Ignore);
    Recorder recorder(request);
    RecordHooks hooks;
    hooks.progress = progress.callback();
    return {recorder.output(), recorder.pid(), recorder.run(hooks)};
}

} // namespace wg::cli
