#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/report_console.h"
#include "core/base/regex.h"
#include "core/output/report/catalogue_report.h"
#include "core/output/report/metrics_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

struct MetricsOptions {
    InputOptions input;
    ReportFormat format = ReportFormat::Table;
    std::string kernels;
    std::uint32_t maxKernels = 0;
    std::string listed;
    std::string explained;
};

void printMetrics(const MetricsOptions& options) {
    const Regex pattern(options.kernels);
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    std::vector<KernelEntry> kernels = listKernels(session);
    std::erase_if(kernels, [&](const KernelEntry& kernel) {
        const Name& name = session.catalog.name(kernel.name);
        return !pattern.isFoundIn(name.full) && !pattern.isFoundIn(name.recorded);
    });
    if (kernels.empty()) {
        std::cerr << (options.kernels.empty() ? "note: There are no kernels.\n" : "note: No kernel's name matches.\n");
    } else if (session.measuredKernels.empty()) {
        std::cerr
            << "note: This session has no counters. To collect them: warpglass record --metrics basic -- PROGRAM\n";
    }
    kernels.resize(options.maxKernels == 0 ? kernels.size()
                                           : std::min<std::size_t>(options.maxKernels, kernels.size()));
    ReportConsole console(reader);
    console.print([&](std::ostream& out) { writeMetrics(out, reader, kernels, options.format, console.progress()); });
}

} // namespace

Action defineMetrics(CLI::App& command) {
    const auto options = std::make_shared<MetricsOptions>();
    command.description("Say what limits each kernel and what to change, with its counters; or look a metric up");
    command.footer(
        "Examples:\n  warpglass metrics app-1.wgdb --top 3\n  warpglass metrics report.ncu-rep --format json\n"
        "  warpglass metrics --list occupancy\n  warpglass metrics --explain gld_efficiency");
    CLI::Option* files = options->input.addTo(command);
    addFormatOption(command, options->format);
    command.add_option("--kernels", options->kernels, "Only the kernels whose names match this regular expression");
    command.add_option("--top", options->maxKernels, "Only this many kernels: those that take the most time");
    CLI::Option* list = command.add_option("--list", options->listed, "List the metrics, or those that mention TEXT")
                            ->expected(0, 1)
                            ->excludes(files);
    CLI::Option* explain =
        command
            .add_option("--explain", options->explained, "Explain a metric, given its nvprof or Nsight Compute name")
            ->excludes(files)
            ->excludes(list);
    return [options, list, explain] {
        if (list->count() > 0) {
            writeMetricList(std::cout, options->listed, options->format);
        } else if (explain->count() > 0) {
            writeMetricExplanation(std::cout, options->explained, options->format, TerminalProgress().callback());
        } else if (options->input.files.empty()) {
            throw Error("Name a FILE, or give --list or --explain. See 'warpglass metrics --help'.");
        } else {
            printMetrics(*options);
        }
        return 0;
    };
}

} // namespace wg::cli
