#include "app/cli/commands.h"
#include "app/cli/nvprof_log.h"
#include "app/cli/nvprof_run.h"
#include "app/cli/report_console.h"
#include "app/cli/terminal_progress.h"
#include "core/base/text_file.h"
#include "core/base/this_process.h"
#include "core/import/open.h"
#include "core/output/report/catalogue_report.h"
#include "core/run/launch/name_pattern.h"

#include <unistd.h>

#include <cstring>
#include <fstream>

namespace fs = std::filesystem;

namespace wg::cli {
namespace {

bool logsToFile(const NvprofFlags& flags) {
    return flags.logFile != "%1" && flags.logFile != "%2";
}

/// So that a bad name does not cost a whole run.
void checkLogFile(const NvprofFlags& flags) {
    const fs::path logFile = expandNamePattern(flags.logFile, ownPid());
    checkIsNotInput(logFile, flags.input);
    if (!fs::is_directory(fs::absolute(logFile).parent_path()) || flags.logFile == flags.output) {
        throw Error("Cannot write '{}': {}.", logFile.string(),
                    flags.logFile == flags.output ? "it is also the -o file" : "its folder does not exist");
    }
}

/// Not so /dev/stdout, a named pipe, or a file in someone else's folder.
bool canBeReplaced(const fs::path& file) {
    const fs::file_status status = fs::symlink_status(file);
    return !fs::exists(status) ||
           (fs::is_regular_file(status) && access(fs::absolute(file).parent_path().c_str(), W_OK) == 0);
}

void printLog(const NvprofFlags& flags, const SessionPtr& session, const Recording& recording) {
    SessionReader reader(session);
    const fs::path logFile = logsToFile(flags) ? expandNamePattern(flags.logFile, recording.pid) : "";
    if (logsToFile(flags) && !canBeReplaced(logFile)) {
        // With no console, since a caught signal could not end a wait for the pipe's reader.
        std::ofstream log(logFile);
        writeNvprofLog(log, flags, reader, recording, ignoreProgress);
        if (!log.flush()) {
            throw Error("Cannot write '{}': {}.", logFile.string(), std::strerror(errno));
        }
        return;
    }
    ReportConsole console(reader, flags.logFile == "%1" ? ReportConsole::Stream::Output : ReportConsole::Stream::Error);
    const auto write = [&](std::ostream& log) {
        writeNvprofLog(log, flags, reader, recording, console.progress());
        console.throwIfCancelled();
    };
    logsToFile(flags) ? writeTextFile(logFile, true, write, Packing::Never) : console.print(write);
}

int runNvprof(const CLI::App& command, NvprofFlags& flags) {
    const std::vector<std::string> notes = settleNvprofFlags(command, flags);
    if (flags.queryMetrics) {
        writeMetricList(std::cout, {}, flags.isCsv ? ReportFormat::Csv : ReportFormat::Table);
        return 0;
    }
    if (logsToFile(flags)) {
        checkLogFile(flags);
    }
    // Not in the log, whose lines scripts count.
    for (const std::string& note : flags.isQuiet ? std::vector<std::string>() : notes) {
        std::cerr << kNvprofPrefix << "Note: " << note << '\n';
    }
    const TempFolder scratch = TempFolder::inSystemTemp();
    const Recording recording =
        flags.runsProgram() ? recordAsNvprof(flags, scratch.path()) : Recording{flags.input, ownPid()};
    const SessionPtr session = openSession(recording.file, TerminalProgress().callback());
    if (!flags.isQuiet) {
        printLog(flags, session, recording);
    }
    return recording.status.asShellStatus();
}

} // namespace

Action defineNvprof(CLI::App& command) {
    const auto flags = std::make_shared<NvprofFlags>();
    command.description("Take nvprof's flags and print nvprof's tables");
    command.footer("Examples:\n  warpglass nvprof ./app\n  warpglass nvprof -o out.%q{RANK}.nvvp ./app\n"
                   "A link named nvprof that points to warpglass runs this command.");
    command.set_version_flag("-V,--version", "nvprof's command line, in Warpglass " WARPGLASS_VERSION);
    addNvprofFlags(command, *flags);
    return [flags, &command] { return runNvprof(command, *flags); };
}

} // namespace wg::cli
