#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/report_console.h"
#include "core/import/input_list.h"
#include "core/model/time_text.h"
#include "core/output/export/export.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

struct ExportOptions {
    InputOptions input;
    std::string output;
    std::string from;
    std::string to;
    bool force = false;
};

} // namespace

Action defineExport(CLI::App& command) {
    const auto options = std::make_shared<ExportOptions>();
    command.description("Write a Chrome trace, a CSV file, or a smaller session");
    command.footer("Examples:\n  warpglass export app-1.wgdb -o for-perfetto.json.gz\n"
                   "  warpglass export app-1.wgdb --from 1.5s --to 1700ms -o one-step.wgdb");
    options->input.addTo(command)->required();
    command
        .add_option("-o,--output", options->output,
                    "The file to write. Its extension picks the format: .json, .json.gz, .csv or .wgdb")
        ->required();
    command.add_option("--from", options->from, "Leave out what ends before this time, such as 1.5s or 200ms");
    command.add_option("--to", options->to, "Leave out what starts from this time on");
    command.add_flag("-f,--force", options->force, "Replace the output if it exists");
    return [options] {
        // Before an import that may take minutes.
        const std::optional<TimeSpan> range = parseTimeRange(options->from, options->to);
        exportFormatOf(options->output);
        checkIsNotAmong(options->output, options->input.files);
        checkOutput(options->output, options->force);

        SessionReader reader(options->input.open());
        exportSession(reader, options->output, range, options->force, ReportConsole(reader).progress());
        writeWarnings(std::cerr, reader.session());
        return 0;
    };
}

} // namespace wg::cli
