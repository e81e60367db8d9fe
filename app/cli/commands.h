#pragma once

#include "core/report/report_format.h"

#include <CLI/CLI.hpp>

#include <functional>

namespace wg::cli {

inline constexpr int kExitCheckFailed = 1;
inline constexpr int kExitBadInput = 2;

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
Action defineCompare(CLI::App& command);
Action defineExport(CLI::App& command);
Action defineQuery(CLI::App& command);
Action defineCheck(CLI::App& command);
Action defineDebug(CLI::App& command);
Action defineDoctor(CLI::App& command);
Action defineNvprof(CLI::App& command);
Action defineServe(CLI::App& command);

inline void addFormatOption(CLI::App& command, ReportFormat& format) {
    const auto choose = [&format](const std::string& word) {
        format = word == "json" ? ReportFormat::Json : word == "csv" ? ReportFormat::Csv : ReportFormat::Table;
    };
    command.add_option_function<std::string>("--format", choose, "How to print it (default: table)")
        ->check(CLI::IsMember({"table", "csv", "json"}));
}

} // namespace wg::cli
