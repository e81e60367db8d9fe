#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "core/output/report/doctor_report.h"
#include "core/run/remote/remote_target.h"

namespace wg::cli {

Action defineDoctor(CLI::App& command) {
    struct Options {
        RunSettings run;
        ReportFormat format = ReportFormat::Table;
    };
    const auto options = std::make_shared<Options>();
    command.description("Check that this machine can record, and say how to fix it");
    command.footer(
        "Examples:\n  warpglass doctor\n  warpglass doctor ./app\nThe exit status is 1 if a problem stops recording.");
    command.add_option("PROGRAM", options->run.executable, "Also check this program's GPU code, without running it");
    command.add_option("--cupti", options->run.cuptiPath, "The libcupti to use, or its folder");
    command.add_option("--host", options->run.host, "Check that remote machine instead, through ssh");
    addFormatOption(command, options->format);
    return [options] {
        const CaughtSignals signals;
        const std::vector<Check> checks = remote::checkTarget(options->run, true, cancelOnSignal);
        writeChecks(std::cout, checks, options->format);
        return std::ranges::count(checks, Check::Result::Problem, &Check::result) > 0 ? kExitCheckFailed : 0;
    };
}

} // namespace wg::cli
