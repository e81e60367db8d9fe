#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/page_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/phases.h"
#include "core/base/text.h"
#include "core/base/text_file.h"
#include "core/output/page/analysis_page.h"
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
    PageOptions page;
};

int run(const AnalyzeOptions& options) {
    options.page.check(options.input.files);
    const Limits limits = options.part.limits();
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    ReportConsole console(reader);
    std::vector<bottlenecks::WhatIf> changes;
    changes.reserve(options.whatIfs.size());
    for (const std::string& text : options.whatIfs) {
        changes.push_back(bottlenecks::parseWhatIf(reader, text));
    }
    const std::optional<Scope> chosen = limits != Limits() ? std::optional(scopeOf(reader, limits)) : std::nullopt;
    const SpanSet asked = bottlenecks::askedPartOf(reader, chosen);
    if (chosen) {
        requireTimeIn(asked, session);
    }
    std::optional<bottlenecks::Analysis> analysis = chosen ? std::nullopt : bottlenecks::keptAnalysis(session);
    std::optional<bottlenecks::Prediction> prediction;
    if (!analysis || !changes.empty()) {
        const bottlenecks::Graph graph = bottlenecks::buildGraph(reader, console.progress());
        if (!analysis) {
            analysis = bottlenecks::analyse(reader, graph, console.progress(), chosen);
        }
        if (!changes.empty()) {
            prediction =
                bottlenecks::predict(reader, graph, asked, analysis->focus, std::move(changes), console.progress());
        }
    }
    if (!options.page.file.empty()) {
        writeTextFile(options.page.file, options.page.force, [&](std::ostream& out) {
            writeAnalysisPage(out, reader, *analysis, {.limits = limits, .prediction = prediction}, console.progress());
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
    command.description("Say where the time went, what to change, and how much time that would save");
    command.footer("Examples:\n  warpglass analyze app-1.wgdb --html report.html\n  warpglass analyze app-1.wgdb "
                   "--what-if gemm=0.5 --what-if HtoD=0");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    options->part.addTo(command, "Look only at the ranges of this name, and the GPU work that they launch");
    command.add_option("--top", options->maxRows,
                       "Print at most this many findings, and this many names on the critical path");
    command
        .add_option("--what-if", options->whatIfs,
                    "Predict the wall time if a kernel, kind of copy, call, range or function took FACTOR times as "
                    "long; may be repeated")
        ->type_name("NAME=FACTOR")
        ->allow_extra_args(false);
    options->page.addTo(command);
    return [options] { return run(*options); };
}

} // namespace wg::cli
