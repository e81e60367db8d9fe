#include "core/run/launch/profiled_command.h"

#include "collector/spool/format.h"
#include "collector/spool/rank.h"
#include "core/run/launch/run_checks.h"

#include <fmt/format.h>

namespace fs = std::filesystem;

namespace wg {
namespace {

std::string rankAssignments(const Environment& environment) {
    std::string assignments = " ";
    for (const char* name : spool::kRankVariables) {
        if (environment.contains(name)) {
            assignments += fmt::format("{}={} ", name, environment.at(name));
        }
    }
    return assignments;
}

} // namespace

Command profiledCommand(const RunSettings& run, const fs::path& spoolFolder, const fs::path& consoleFile,
                        const fs::path& collector) {
    Command command{
        resolveExecutable(run), {run.executable}, environmentWith(run.environment), run.directory, consoleFile};
    command.arguments.insert(command.arguments.end(), run.arguments.begin(), run.arguments.end());
    Environment& environment = command.environment;
    environment[spool::kFolderVariable] = spoolFolder;
    for (const auto& [variable, isOn] : {std::pair(spool::kTraceGpuVariable, run.traceGpu),
                                         {spool::kTraceApiVariable, run.traceApi},
                                         {spool::kTraceNvtxVariable, run.traceNvtx},
                                         {spool::kTraceMemoryVariable, run.traceMemory},
                                         {spool::kTraceUnifiedMemoryVariable, run.traceUnifiedMemory},
                                         {spool::kTracePowerVariable, run.tracePower},
                                         {spool::kCallStacksVariable, run.traceCallStacks},
                                         {spool::kFromStartVariable, run.profileFromStart},
                                         {spool::kLineBufferedVariable, !consoleFile.empty()}}) {
        environment[variable] = isOn ? "1" : "0";
    }
    environment[spool::kCaptureRangeVariable] = run.captureRange;
    environment[spool::kInheritedRanksVariable] = rankAssignments(environment);
    if (!consoleFile.empty()) {
        environment.try_emplace("PYTHONUNBUFFERED", "1");
    }
    // GCC's LeakSanitizer misreads the thread-local data of a library that is loaded late, as ours is, and crashes.
    std::string& leakOptions = environment["LSAN_OPTIONS"];
    leakOptions.insert(0, leakOptions.empty() ? "intercept_tls_get_addr=0" : "intercept_tls_get_addr=0:");
    if (!run.cuptiPath.empty()) {
        environment[spool::kCuptiVariable] = fs::absolute(run.cuptiPath);
    }
    if (tracesCuda(run) || !run.profileFromStart) {
        environment["CUDA_INJECTION64_PATH"] = collector;
    }
    if (run.traceNvtx || !run.captureRange.empty()) {
        environment["NVTX_INJECTION64_PATH"] = collector;
    }
    return command;
}

} // namespace wg
