#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/analysis/host/wording.h"
#include "core/base/text.h"
#include "core/output/report/hotspots_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

struct HotspotsOptions {
    InputOptions input;
    std::string format = "table";
    PartOptions part;
    std::vector<std::string> threads;
    bool isOnlyWhileIdle = false;
    std::size_t maxRows = 0;
};

std::set<ScopedId> threadsMeantBy(const Session& session, const std::vector<std::string>& words) {
    const Catalog& catalog = session.catalog;
    const std::vector<ScopedId> candidates = host::threadsWithStacks(session);
    std::set<ScopedId> threads;
    for (const std::string& word : words) {
        bool isFound = false;
        for (const ScopedId& thread : candidates) {
            const auto name = catalog.threadNames.find(thread);
            if (word == "all" || word == std::to_string(thread.second) ||
                (name != catalog.threadNames.end() && name->second == word)) {
                threads.insert(thread);
                isFound = true;
            }
        }
        if (!isFound) {
            throw Error("No thread with stacks has the id or the name '{}'. --format json lists the threads.", word);
        }
    }
    return threads;
}

int printHotspots(const HotspotsOptions& options) {
    const Limits limits = options.part.limits();
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    if (!host::hasStacks(session)) {
        throw Error("'{}' has no CPU samples and no Python frames. {}", session.title(), host::kHowToGetStacks);
    }
    host::Question question{.isOnlyWhileIdle = options.isOnlyWhileIdle,
                            .threads = threadsMeantBy(session, options.threads)};
    ReportConsole console(reader);
    if (limits != Limits()) {
        question.part = scopeOf(reader, limits).host;
        requireTimeIn(*question.part, session);
    }
    const host::HostProfile profile = host::profileOf(reader, question, console.progress());
    console.print([&](std::ostream& out) {
        if (options.format == "folded") {
            writeFoldedStacks(out, profile);
        } else {
            writeHotspots(out, session, question, profile, formatNamed(options.format), options.maxRows);
        }
    });
    return 0;
}

} // namespace

Action defineHotspots(CLI::App& command) {
    const auto options = std::make_shared<HotspotsOptions>();
    command.description("List the host functions that take the most time, or that keep the GPU waiting");
    command.footer(
        "Examples:\n  warpglass hotspots app-1.wgdb --while-idle\n  warpglass hotspots train.wgdb --range step "
        "--thread pt_data_worker\n  warpglass hotspots app-1.wgdb --format folded >stacks.txt");
    options->input.addTo(command)->required();
    command
        .add_option("--format", options->format,
                    "The format of the report (default: table); folded is for flame graph tools")
        ->check(CLI::IsMember({"table", "csv", "json", "markdown", "folded"}));
    command.add_flag("--while-idle", options->isOnlyWhileIdle, "Count only the time in which the GPU is idle");
    options->part.addTo(command, "Count only the time inside the ranges of this name");
    command
        .add_option("--thread", options->threads,
                    "Count only the threads with this id or name, or 'all' for every thread; may be repeated")
        ->allow_extra_args(false);
    command.add_option("--top", options->maxRows, "Print only this many functions");
    return [options] { return printHotspots(*options); };
}

} // namespace wg::cli
