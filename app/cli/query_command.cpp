#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/report_console.h"
#include "core/output/report/query_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {

Action defineQuery(CLI::App& command) {
    struct Options {
        InputOptions input;
        ReportFormat format = ReportFormat::Table;
    };
    const auto options = std::make_shared<Options>();
    command.description("Run one read-only SQL statement");
    command.footer(
        "Examples:\n  warpglass query app-1.wgdb 'SELECT name, sum(duration_ns) FROM kernels GROUP BY name'\n"
        "  warpglass query app-1.wgdb \"SELECT name FROM sqlite_master WHERE type = 'view'\"");
    options->input.addTo(command)->required();
    // FILE takes every word, so this one is only for the help.
    command.add_option("SQL", "A query on kernels, memcpys, memsets, api_calls, ranges and the other views");
    addFormatOption(command, options->format);
    return [options] {
        if (options->input.files.size() < 2) {
            throw Error("SQL is required. See 'warpglass query --help'.");
        }
        const std::string sql = options->input.files.back();
        options->input.files.pop_back();
        SessionReader reader(options->input.open());
        writeWarnings(std::cerr, reader.session());
        ReportConsole(reader).print([&](std::ostream& out) { writeQuery(out, reader, sql, options->format); });
        return 0;
    };
}

} // namespace wg::cli
