#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "core/import/open.h"
#include "core/output/report/query_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {

Action defineQuery(CLI::App& command) {
    struct Options {
        std::string file;
        std::string sql;
        ReportFormat format = ReportFormat::Table;
    };
    const auto options = std::make_shared<Options>();
    command.description("Run one read-only SQL statement");
    command.footer(
        "Examples:\n  warpglass query app-1.wgdb 'SELECT name, sum(duration_ns) FROM kernels GROUP BY name'\n"
        "  warpglass query app-1.wgdb \"SELECT name FROM sqlite_master WHERE type = 'view'\"");
    command.add_option("FILE", options->file, "A session, or any file that can be imported")->required();
    command.add_option("SQL", options->sql, "Over kernels, memcpys, memsets, api_calls, ranges and the other views")
        ->required();
    addFormatOption(command, options->format);
    return [options] {
        SessionReader reader(openSession(options->file, TerminalProgress().callback()));
        writeWarnings(std::cerr, reader.session());
        writeQuery(std::cout, reader, options->sql, options->format);
        return 0;
    };
}

} // namespace wg::cli
