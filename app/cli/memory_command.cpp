#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "app/cli/part_options.h"
#include "app/cli/report_console.h"
#include "core/output/report/memory_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

struct MemoryOptions {
    InputOptions input;
    ReportFormat format = ReportFormat::Table;
    PartOptions part;
    std::string device;
    std::size_t maxRows = 0;
};

int printMemory(const MemoryOptions& options) {
    const Limits limits = options.part.limits();
    SessionReader reader(options.input.open());
    const Session& session = reader.session();
    writeWarnings(std::cerr, session);
    if (!operators::hasMemoryRecords(session)) {
        throw Error("'{}' has no records of allocated memory. {}", session.title(), operators::kHowToGetMemory);
    }
    ReportConsole console(reader);
    const SpanSet part = limits != Limits() ? scopeOf(reader, limits).host : SpanSet::of({{0, kMaxSessionNs}});
    if (limits != Limits()) {
        requireTimeIn(part, session);
    }
    const std::vector<operators::MemoryPool> pools = operators::profileMemory(reader, part, console.progress());
    const auto pool = std::ranges::find_if(pools, [&](const operators::MemoryPool& each) {
        return options.device.empty() || options.device == (each.device ? std::to_string(*each.device) : "host");
    });
    if (pool == pools.end()) {
        throw Error("'{}' records no allocation{}{}.", session.title(),
                    options.device.empty() ? "" : fmt::format(" on the device '{}'", options.device),
                    limits != Limits() ? " before the end of the time that you chose" : "");
    }
    console.print([&](std::ostream& out) { writeMemory(out, session, pools, *pool, options.format, options.maxRows); });
    return 0;
}

} // namespace

Action defineMemory(CLI::App& command) {
    const auto options = std::make_shared<MemoryOptions>();
    command.description("Show the peak of allocated memory, and the operators, modules and lines that hold it");
    command.footer(
        "Examples:\n  warpglass memory trace.json\n  warpglass memory trace.json --range backward --device 1");
    options->input.addTo(command)->required();
    addFormatOption(command, options->format);
    options->part.addTo(command, "Look for the peak only inside the ranges of this name");
    command.add_option("--device", options->device, "A GPU's number, or host (default: the GPU with the highest peak)");
    command.add_option("--top", options->maxRows, "Print only this many of the operators that hold memory");
    return [options] { return printMemory(*options); };
}

} // namespace wg::cli
