#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/report_console.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {

Action defineSummary(CLI::App& command) {
    struct Options {
        InputOptions input;
        ReportFormat format = ReportFormat::Table;
        std::uint32_t maxRows = 0;
    };
    const auto options = std::make_shared<Options>();
    command.description("Print totals by name: GPU activities, API calls and ranges");
    command.footer("Example:\n  warpglass summary app-1.wgdb --format json");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    command.add_option("--top", options->maxRows, "Print only this many rows of each table, the largest first");
    return [options] {
        const SessionPtr session = options->input.open();
        writeWarnings(std::cerr, *session, RoutineNotes::Include);
        ReportConsole().print(
            [&](std::ostream& out) { writeSummary(out, *session, options->format, options->maxRows); });
        return 0;
    };
}

} // namespace wg::cli
