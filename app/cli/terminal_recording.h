#pragma once

#include "core/run/counters/metric_request.h"
#include "core/run/record/recorder.h"

#include <CLI/CLI.hpp>

// What the commands that run a program share.
namespace wg::cli {

/// The program and its arguments, which follow the options of a `prefix_command`. `unknownOption` gives the message
/// for an option that the command does not have.
std::vector<std::string> programWords(const CLI::App& command,
                                      const std::function<Error(const std::string&)>& unknownOption);

/// Where and how it runs.
void addProgramOptions(CLI::App& command, RunSettings& run);
/// After parsing. Throws `Error` if no program was named.
void takeProgram(const CLI::App& command, RunSettings& run);

struct Recording {
    std::filesystem::path file;
    std::int64_t pid = 0;
    /// Of the timeline's run.
    ExitStatus status;
    /// Those asked for, with sets replaced by their members.
    std::vector<std::string> metrics;
    bool wasInterrupted = false;
};

/// Records the timeline, and then runs the program again for any metrics. Signals stay caught afterwards.
Recording recordInTerminal(const RecordRequest& request, const MetricRequest& metrics, bool isQuiet);

} // namespace wg::cli
