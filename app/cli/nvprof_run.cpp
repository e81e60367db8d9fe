#include "app/cli/nvprof_run.h"

#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/run/launch/name_pattern.h"
#include "core/run/supervisor/signals.h"

#include <fmt/format.h>

namespace fs = std::filesystem;

namespace wg::cli {
namespace {

struct KernelScope {
    std::string name;
    /// From 1; 0 for all.
    std::int64_t invocation = 0;
};

/// nvprof's --kernels is a name, or "context:stream:name:invocation".
KernelScope kernelScopeOf(const std::string& text) {
    const std::vector<std::string> parts = split(text, ':');
    if (parts.size() != 4) {
        return {text};
    }
    KernelScope scope{parts[2]};
    if (!parts[0].empty() || !parts[1].empty() ||
        (!parts[3].empty() && (!CLI::detail::lexical_cast(parts[3], scope.invocation) || scope.invocation < 1))) {
        throw Error("--kernels takes NAME or ::NAME:NUMBER. Contexts, streams and patterns of invocations are "
                    "unsupported.");
    }
    return scope;
}

MetricRequest metricRequestOf(const NvprofFlags& flags) {
    MetricRequest request{.metrics = flags.metrics, .samplesPcs = !flags.sourceAnalyses.empty(), .isPerKernel = true};
    if (flags.analysisMetrics) {
        request.metrics.emplace_back("full");
    }
    std::vector<std::string> names;
    for (const std::string& text : flags.kernels) {
        const KernelScope scope = kernelScopeOf(text);
        if (!names.empty() && scope.invocation != request.launchSkip + request.launchCount) {
            throw Error("Each --kernels must choose the same invocation, or none may give a number.");
        }
        names.push_back(scope.name);
        request.launchSkip = std::max<std::int64_t>(scope.invocation - 1, 0);
        request.launchCount = scope.invocation > 0 ? 1 : 0;
    }
    request.kernels = fmt::to_string(fmt::join(names, "|"));
    return request;
}

} // namespace

RunSettings runSettingsOf(const NvprofFlags& flags) {
    const auto traces = [&](std::string_view what) {
        return flags.traced.empty() || std::ranges::count(flags.traced, what) > 0;
    };
    return {.executable = flags.program.front(),
            .arguments = {flags.program.begin() + 1, flags.program.end()},
            .timeoutSeconds = flags.timeoutSeconds,
            .traceGpu = traces("gpu"),
            .traceApi = traces("api") && flags.tracedApi != "none",
            .profileFromStart = flags.fromStart == "on",
            .traceMemory = flags.allocations == "on",
            .traceUnifiedMemory = traces("gpu") && flags.unifiedMemory != "off",
            .tracePower = flags.sensors == "on",
            .traceCpu = flags.cpuProfiling == "on",
            .sampleRateHz = flags.cpuRateHz,
            .traceMpi = flags.annotatedMpi != "off"};
}

Recording recordAsNvprof(const NvprofFlags& flags, const fs::path& scratchFolder) {
    // The program's pid is not known before it runs, so a name with %p has ours until then.
    const RecordRequest request{.run = runSettingsOf(flags),
                                .output = flags.output.empty() ? scratchFolder / "run.wgdb"
                                                               : fs::path(expandNamePattern(flags.output, ownPid())),
                                .force = flags.force};
    preferRankOfNamePattern(flags.output + flags.processName);
    Recording recording = recordInTerminal(request, metricRequestOf(flags), flags.isQuiet);
    // The tables that follow may be long.
    releaseEndingSignals();
    if (const fs::path wanted = expandNamePattern(flags.output, recording.pid);
        !wanted.empty() && wanted != recording.file) {
        if (fs::exists(wanted) && !flags.force) {
            throw Error("'{}' already exists, so the recording was saved as '{}'.", wanted.string(),
                        recording.file.string());
        }
        fs::rename(std::exchange(recording.file, wanted), wanted);
    }
    return recording;
}

} // namespace wg::cli
