#pragma once

#include "app/cli/command_line.h"
#include "core/output/table/report_format.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>

namespace wg::cli {

/// Runs a command whose options have been parsed, and gives the exit status.
using Action = std::function<int()>;

// Each adds its options and help to its own subcommand.
Action defineOpen(CLI::App& command);
Action defineRecord(CLI::App& command);
Action defineImport(CLI::App& command);
Action defineSummary(CLI::App& command);
Action defineTrace(CLI::App& command);
Action defineMetrics(CLI::App& command);
Action defineAnalyze(CLI::App& command);
Action defineHotspots(CLI::App& command);
Action defineTree(CLI::App& command);
Action defineMemory(CLI::App& command);
Action defineCollectives(CLI::App& command);
Action defineCompare(CLI::App& command);
Action defineExport(CLI::App& command);
Action defineQuery(CLI::App& command);
Action defineCheck(CLI::App& command);
Action defineDebug(CLI::App& command);
Action defineDoctor(CLI::App& command);
Action defineNvprof(CLI::App& command);
Action defineServe(CLI::App& command);

struct CommandEntry {
    const char* name;
    Action (*define)(CLI::App&);
};
inline constexpr auto kCommands = std::to_array<CommandEntry>({
    {"open", defineOpen},
    {"record", defineRecord},
    {"import", defineImport},
    {"summary", defineSummary},
    {"trace", defineTrace},
    {"metrics", defineMetrics},
    {"analyze", defineAnalyze},
    {"hotspots", defineHotspots},
    {"tree", defineTree},
    {"memory", defineMemory},
    {"collectives", defineCollectives},
    {"compare", defineCompare},
    {"export", defineExport},
    {"query", defineQuery},
    {"check", defineCheck},
    {"debug", defineDebug},
    {"doctor", defineDoctor},
    {"nvprof", defineNvprof},
    {"serve", defineServe},
});

/// Makes `program` the parser that lists every command. The actions own the variables that it points to.
inline std::vector<Action> defineAll(CLI::App& program) {
    program.description("Warpglass: a visual profiler for CUDA. With no command it opens the window.");
    program.footer("Examples:\n  warpglass record -- ./app --size 4096\n  warpglass open app-1.wgdb\n"
                   "  warpglass analyze app-1.wgdb\n  warpglass compare app-1.wgdb app-2.wgdb\n"
                   "'warpglass COMMAND --help' lists that command's options.");
    program.set_version_flag("--version", "Warpglass " WARPGLASS_VERSION);
    std::vector<Action> actions;
    actions.reserve(kCommands.size());
    for (const CommandEntry& command : kCommands) {
        actions.push_back(command.define(*program.add_subcommand(command.name)));
    }
    return actions;
}

inline const std::vector<std::pair<std::string, ReportFormat>> kFormats{{"table", ReportFormat::Table},
                                                                        {"csv", ReportFormat::Csv},
                                                                        {"json", ReportFormat::Json},
                                                                        {"markdown", ReportFormat::Markdown}};

/// One of `kFormats`.
inline ReportFormat formatNamed(const std::string& word) {
    return std::ranges::find(kFormats, word, &std::pair<std::string, ReportFormat>::first)->second;
}

inline void addFormatOption(CLI::App& command, ReportFormat& format) {
    const auto choose = [&format](const std::string& word) { format = formatNamed(word); };
    command.add_option_function<std::string>("--format", choose, "The format of the report (default: table)")
        ->check(CLI::IsMember(&kFormats));
}

} // namespace wg::cli
