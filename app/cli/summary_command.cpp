#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "core/import/open.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {

Action defineSummary(CLI::App& command) {
    struct Options {
        std::string file;
        ReportFormat format = ReportFormat::Table;
        std::uint32_t maxRows = 0;
    };
    const auto options = std::make_shared<Options>();
    command.description("Print totals by name: GPU activities, API calls and ranges");
    command.footer("Example:\n  warpglass summary app-1.wgdb --format json");
    command.add_option("FILE", options->file, "A session, or any file that can be imported")->required();
    addFormatOption(command, options->format);
    command.add_option("--top", options->maxRows, "Keep only the largest rows of each group");
    return [options] {
        const SessionPtr session = openSession(options->file, TerminalProgress().callback());
        writeWarnings(std::cerr, *session);
        writeSummary(std::cout, *session, options->format, options->maxRows);
        return 0;
    };
}

} // namespace wg::cli
