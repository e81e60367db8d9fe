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

void printLog(const NvprofFlags& flags, const SessionPtr& session, const Recording& recording) {
    SessionReader reader(session);
    ReportConsole console(reader, flags.logFile == "%1" ? ReportConsole::Stream::Output : ReportConsole::Stream::Error);
    const auto write = [&](std::ostream& log) {
        writeNvprofLog(log, flags, reader, recording, console.progress());
        console.throwIfCancelled();
    };
    if (!logsToFile(flags)) {
        console.print(write);
        return;
    }
    const fs::path logFile = expandNamePattern(flags.logFile, recording.pid);
    if (const fs::file_status status = fs::symlink_status(logFile);
        !fs::exists(status) || fs::is_regular_file(status)) {
        writeTextFile(logFile, true, write, Packing::Never);
        return;
    }
    // Such as /dev/stdout or a named pipe, which a finished file must not replace.
    std::ofstream log(logFile);
    write(log);
    if (!log.flush()) {
        throw Error("Cannot write '{}': {}.", logFile.string(), std::strerror(errno));
    }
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
