#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/output/report/summary_report.h"
#include "core/output/report/tree_report.h"

namespace wg::cli {
namespace {

struct TreeOptions {
    InputOptions input;
    ReportFormat format = ReportFormat::Table;
    PartOptions part;
    std::optional<std::string> levels;
    std::size_t mostChildren = 0;
};

int printTree(const TreeOptions& options) {
    const Limits limits = options.part.limits();
    const operators::Levels asked = options.levels ? operators::parseLevels(*options.levels) : operators::Levels();
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    if (!session.hasTimeline()) {
        throw Error("'{}' has counters but no timeline. 'warpglass metrics' shows them.", session.title());
    }
    ReportConsole console(reader);
    const operators::Part part = operators::Part::of(reader, limits);
    if (limits != Limits()) {
        requireTimeIn(part.scope.gpu, session);
    }
    const operators::WorkProfile profile = operators::profileWork(reader, part, console.progress());
    const operators::WorkTree tree =
        operators::treeOf(profile, asked.empty() ? operators::defaultLevels(session) : asked);
    console.print([&](std::ostream& out) {
        writeTree(out, profile, isForPeople(options.format) ? operators::withoutRepeats(tree) : tree, options.format,
                  options.mostChildren);
    });
    return 0;
}

} // namespace

Action defineTree(CLI::App& command) {
    const auto options = std::make_shared<TreeOptions>();
    command.description("Break GPU and host time down by range, module, operator or shape, and show how close each "
                        "gets to the GPU's peak");
    command.footer("Examples:\n  warpglass tree train.wgdb --by layer\n  warpglass tree trace.json --by "
                   "pass,operator,shape\n  warpglass tree decode.json capture.json --by operator,kernel");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    command
        .add_option_function<std::string>(
            "--by", [options](const std::string& levels) { options->levels = levels; },
            "Levels in any order: range, module, layer, operator, shape, python, class, kernel, pass")
        ->type_name("LEVEL,...");
    options->part.addTo(command, "Look only at the ranges of this name, and the GPU work that they launch");
    command.add_option("--top", options->mostChildren, "Print only this many rows below each row");
    return [options] { return printTree(*options); };
}

} // namespace wg::cli
