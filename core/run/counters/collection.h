#pragma once

#include "core/run/counters/counter_plan.h"
#include "core/run/counters/metric_request.h"

#include <filesystem>
#include <stop_token>

namespace wg {

struct CollectionHooks {
    /// Ends the program and keeps what was measured.
    std::stop_token stop;
    /// Says what is about to be run.
    std::function<void(const std::string&)> onRun = [](const std::string&) {};
    /// Where the program's own output goes; if empty, it shares our terminal.
    std::filesystem::path consoleFile;
};

/// Throws `Error` for a request that is wrong whatever the program does. Call it before anything is run.
CounterPlan checkRequest(const MetricRequest& request, const RunSettings& run, const Progress& progress);

/// Runs a session's program again, once for counters and once for PC samples, and adds what it measures to the session.
/// A refusal by the GPU is no failure: it is among the diagnostics, which are stored too. The timeline never changes.
std::vector<Diagnostic> collectMetrics(const std::filesystem::path& session, const RunSettings& run,
                                       const MetricRequest& request, const CounterPlan& counters,
                                       const CollectionHooks& hooks);

} // namespace wg
