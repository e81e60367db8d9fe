#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/report_console.h"
#include "core/output/report/summary_report.h"
#include "core/output/report/trace_report.h"

namespace wg::cli {

Action defineTrace(CLI::App& command) {
    struct Options {
        InputOptions input;
        ReportFormat format = ReportFormat::Table;
        std::vector<std::string> kinds;
        EventQuery query;
    };
    const auto options = std::make_shared<Options>();
    std::vector<std::string> kindNames(kEventKindCount);
    for (std::size_t kind = 0; kind < kEventKindCount; ++kind) {
        kindNames[kind] = keyOf(static_cast<EventKind>(kind));
    }
    command.description("Print every event in time order");
    command.footer("Example:\n  warpglass trace app-1.wgdb --kind kernel,memcpy --format csv");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    command.add_option("--kind", options->kinds, "Only events of these kinds")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(kindNames));
    command.add_option("--name", options->query.text, "Only names that contain this text, in any case");
    return [options, kindNames] {
        for (std::size_t kind = 0; kind < kEventKindCount && !options->kinds.empty(); ++kind) {
            options->query.kinds[kind] = std::ranges::count(options->kinds, kindNames[kind]) > 0;
        }
        SessionReader reader(options->input.open());
        writeWarnings(std::cerr, reader.session());
        ReportConsole console(reader);
        console.print(
            [&](std::ostream& out) { writeTrace(out, reader, options->query, options->format, console.progress()); });
        return 0;
    };
}

} // namespace wg::cli
