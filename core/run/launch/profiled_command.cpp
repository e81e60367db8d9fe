#include "core/run/launch/profiled_command.h"

#include "collector/spool/format.h"
#include "collector/spool/mpi_records.h"
#include "collector/spool/rank.h"
#include "collector/spool/snapshot.h"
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

/// The user's own options come later, and so prevail.
void prependOption(std::string& options, const std::string& option) {
    options.insert(0, options.empty() ? option : option + ':');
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
    prependOption(environment["LSAN_OPTIONS"], "intercept_tls_get_addr=0");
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

void preloadTimers(Command& command, const fs::path& timers, std::int64_t periodNs) {
    if (timers.native().find_first_of(kPreloadSeparators) != std::string::npos) {
        return;
    }
    Environment& environment = command.environment;
    environment[spool::kSamplePeriodVariable] = std::to_string(periodNs);
    // Last, since the user's own library may need to be first.
    std::string& preloaded = environment["LD_PRELOAD"];
    preloaded.append(preloaded.empty() ? "" : ":").append(timers);
    // For a program that has default options of its own, which hide those of the timers' library.
    prependOption(environment["ASAN_OPTIONS"], "verify_asan_link_order=0");
}

void preloadMpi(Command& command, const fs::path& library, const fs::path& collector) {
    if (library.native().find_first_of(kPreloadSeparators) != std::string::npos) {
        return;
    }
    Environment& environment = command.environment;
    environment[spool::kMpiVariable] = collector;
    // First, since another MPI tool passes its calls straight to the PMPI_ names, while ours passes them to that tool.
    prependOption(environment["LD_PRELOAD"], library);
    prependOption(environment["ASAN_OPTIONS"], "verify_asan_link_order=0");
}

} // namespace wg
