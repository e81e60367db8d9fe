#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/analysis/collectives/large_job.h"
#include "core/analysis/collectives/wording.h"
#include "core/output/report/collectives_report.h"
#include "core/output/report/summary_report.h"

#include <algorithm>

namespace wg::cli {
namespace {

struct CollectivesOptions {
    InputOptions input;
    ReportFormat format = ReportFormat::Table;
    PartOptions part;
    std::size_t maxRows = 0;
};

int printCollectives(const CollectivesOptions& options) {
    const Limits limits = options.part.limits();
    std::optional<SpanSet> chosen = limits.time ? std::optional(SpanSet::of({*limits.time})) : std::nullopt;
    std::optional<collectives::Job> job;
    // Digests hold no ranges.
    if (limits.range.empty()) {
        ReportConsole console;
        job = openLargeJob(options.input.files, options.input.clocks, console.progress());
        console.throwIfCancelled();
    }
    if (job) {
        writeWarnings(std::cerr, job->warnings, job->isSimulated);
    } else {
        SessionReader reader(options.input.open());
        writeWarnings(std::cerr, reader.session());
        ReportConsole console(reader);
        job = collectives::jobOf(reader, console.progress());
        job->warnings = warningMessages(reader.session());
        if (!limits.range.empty()) {
            const Scope scope = scopeOf(reader, limits);
            const bool isOnGpu = std::ranges::any_of(job->groups, &collectives::Group::isOnGpu);
            chosen = isOnGpu ? scope.gpu : scope.host;
        }
        console.throwIfCancelled();
    }
    if (job->ranks.empty()) {
        throw Error("'{}' has no collectives. {}", job->title, collectives::kHowToGetCollectives);
    }
    if (chosen) {
        requireTimeIn(*chosen, job->title, job->wallNs);
    }
    ReportConsole().print(
        [&](std::ostream& out) { writeCollectives(out, *job, chosen, options.format, options.maxRows); });
    return 0;
}

} // namespace

Action defineCollectives(CLI::App& command) {
    const auto options = std::make_shared<CollectivesOptions>();
    command.description("Match the collectives of a job's ranks, and say who waits for whom");
    command.footer("Examples:\n  warpglass collectives traces/\n  warpglass collectives run.*.wgdb --format csv");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    options->part.addTo(command, "Look only at the collectives inside the ranges of this name");
    command.add_option("--top", options->maxRows,
                       "Print only this many ranks and collectives: those with the longest waits");
    return [options] { return printCollectives(*options); };
}

} // namespace wg::cli
