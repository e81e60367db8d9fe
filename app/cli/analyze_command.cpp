#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/phases.h"
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/import/input_list.h"
#include "core/output/report/analysis_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

struct AnalyzeOptions {
    InputOptions input;
    ReportFormat format = ReportFormat::Table;
    std::vector<std::string> whatIfs;
    PartOptions part;
    std::size_t maxRows = 0;
    std::string page;
    bool force = false;
};

int run(const AnalyzeOptions& options) {
    if (!options.page.empty()) {
        checkIsNotAmong(options.page, options.input.files);
        checkOutput(options.page, options.force);
    }
    const Limits limits = options.part.limits();
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    ReportConsole console(reader);
    std::optional<Prediction> prediction;
    for (const std::string& text : options.whatIfs) {
        (prediction ? *prediction : prediction.emplace()).changes.push_back(bottlenecks::parseWhatIf(reader, text));
    }
    const std::optional<Scope> chosen = limits != Limits() ? std::optional(scopeOf(reader, limits)) : std::nullopt;
    const SpanSet asked = bottlenecks::askedPartOf(reader, chosen);
    if (chosen) {
        requireTimeIn(asked, session);
    }
    std::optional<bottlenecks::Analysis> analysis = chosen ? std::nullopt : bottlenecks::keptAnalysis(session);
    if (!analysis || prediction) {
        const bottlenecks::Graph graph = bottlenecks::buildGraph(reader, console.progress());
        if (!analysis) {
            analysis = bottlenecks::analyse(reader, graph, console.progress(), chosen);
        }
        if (prediction) {
            prediction->wall =
                bottlenecks::predictWallNs(reader, graph, asked, prediction->changes, console.progress());
        }
    }
    if (!options.page.empty()) {
        writeTextFile(options.page, options.force, [&](std::ostream& out) {
            writeAnalysisPage(out, session, *analysis, prediction);
            console.throwIfCancelled();
        });
    }
    console.print([&](std::ostream& out) {
        writeAnalysis(out, session, std::move(*analysis), prediction, options.format, options.maxRows);
    });
    return 0;
}

} // namespace

Action defineAnalyze(CLI::App& command) {
    const auto options = std::make_shared<AnalyzeOptions>();
    command.description("Say where the time went, what to change, and what that would gain");
    command.footer("Examples:\n  warpglass analyze app-1.wgdb --html report.html\n  warpglass analyze app-1.wgdb "
                   "--what-if gemm=0.5 --what-if HtoD=0");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    options->part.addTo(command, "Keep only the ranges of this name, with the work that they launch");
    command.add_option("--top", options->maxRows, "Keep only this many findings, and names on the critical path");
    command
        .add_option("--what-if", options->whatIfs,
                    "Predict the run with a kernel, copy kind, call, range or function at FACTOR times its time; may "
                    "be repeated")
        ->type_name("NAME=FACTOR")
        ->allow_extra_args(false);
    command.add_option("--html", options->page, "Also write the report as one self-contained page");
    command.add_flag("-f,--force", options->force, "Replace that page if it exists");
    return [options] { return run(*options); };
}

} // namespace wg::cli
