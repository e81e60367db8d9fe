#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "app/cli/terminal_recording.h"
#include "core/base/text.h"
#include "core/output/report/check_report.h"
#include "core/run/debug/local_tools.h"
#include "core/run/debug/sanitizer_log.h"
#include "core/run/remote/remote_tool.h"

namespace wg::cli {
namespace {

struct CheckOptions {
    RunSettings run;
    debug::CheckSettings check;
    ReportFormat format = ReportFormat::Table;
};

int check(const CheckOptions& options) {
    // While it lives, Ctrl+C ends the program and not the report.
    const CaughtSignals signals;
    const std::unique_ptr<debug::Tool> tool = remote::startSanitizer(options.run, options.check, true, cancelOnSignal);
    for (const Check& caution : tool->cautions()) {
        std::cerr << keyOf(caution.result) << ": " << printable(caution.finding) << ". " << printable(caution.fix)
                  << '\n';
    }
    debug::SanitizerLog log;
    debug::ToolNews news;
    while (!news.ending) {
        news = tool->poll(std::chrono::milliseconds(20));
        std::cerr << news.output;
        log.add(news.words);
    }
    const debug::CheckResult result = log.finish(*news.ending);
    for (const std::string& note : result.notes) {
        std::cerr << "note: " << printable(note) << '\n';
    }
    const bool isWhole = result.verdict != debug::Verdict::NotChecked;
    if (isWhole || !result.faults.empty()) {
        writeCheckResult(std::cout, options.check.checker, result, options.format);
    }
    if (!isWhole) {
        throw Error("{}", result.summary);
    }
    return result.verdict == debug::Verdict::Clean ? 0 : kExitCheckFailed;
}

} // namespace

Action defineCheck(CLI::App& command) {
    const auto options = std::make_shared<CheckOptions>();
    command.description("Run a program under compute-sanitizer, and list its faults by source line");
    command.footer(
        "Examples:\n  warpglass check -- ./app --size 4096\n  warpglass check --tool racecheck -- ./app\n"
        "Build with 'nvcc -lineinfo'. The exit status is 1 for faults, and 2 if the run was not fully checked.");
    command
        .add_option("--tool", options->check.checker,
                    "What to look for: invalid addresses (the default), races on shared memory, uninitialised reads, "
                    "or misused barriers")
        ->check(CLI::IsMember(std::vector<std::string>(debug::kCheckers.begin(), debug::kCheckers.end())));
    command.add_flag(
        "--race-threads", options->check.namesRacingThreads,
        "With racecheck, also report the racing threads and the host's stack. One race may then hide the others");
    addFormatOption(command, options->format);
    addProgramOptions(command, options->run);
    return [options, &command] {
        if (options->check.namesRacingThreads && options->check.checker != "racecheck") {
            throw Error("--race-threads needs --tool racecheck.");
        }
        takeProgram(command, options->run);
        return check(*options);
    };
}

} // namespace wg::cli
