#include "app/cli/nvprof_log.h"

#include "app/cli/nvprof_run.h"
#include "core/base/text.h"
#include "core/model/secrets.h"
#include "core/output/report/nvprof/nvprof_cpu_profile.h"
#include "core/output/report/nvprof/nvprof_report.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {
namespace {

template <typename Enum>
Enum choiceAmong(const std::vector<std::string>& words, const std::string& word) {
    return static_cast<Enum>(std::ranges::find(words, word) - words.begin());
}

nvprof::Options reportOptionsOf(const NvprofFlags& flags, const std::vector<std::string>& metrics) {
    using nvprof::Shown;
    const bool showsAll = flags.summary || !flags.choosesTables();
    const Shown unlessAsked = showsAll || flags.perGpuSummary ? Shown::IfRecorded : Shown::Never;
    nvprof::Options options{
        .style = {.isCsv = flags.isCsv, .timeUnit = choiceAmong<nvprof::TimeUnit>(kNvprofTimeUnits, flags.unit)},
        .isTrace = flags.asksForTrace(),
        .isPerGpu = flags.perGpuSummary,
        .showsGpu = showsAll || flags.perGpuSummary || flags.gpuSummary || flags.gpuTrace,
        .showsApi = (showsAll && !flags.perGpuSummary) || flags.apiSummary || flags.apiTrace,
        .showsRuntimeCalls = flags.tracedApi == "all" || flags.tracedApi == "runtime",
        .showsDriverCalls = flags.tracedApi == "all" || flags.tracedApi == "driver",
        .openAcc = flags.openAccSummary || flags.openAccTrace ? Shown::Always : unlessAsked,
        .openMp = flags.openMpSummary ? Shown::Always : unlessAsked,
        .isOpenAccInclusive = flags.openAccMode == "inclusive",
        .namesConstructs = flags.openAccConstructs,
        .isDemangled = flags.demangling == "on",
        .contextPattern = flags.contextName,
        .streamPattern = flags.streamName,
        .namesProcess = flags.runsProgram()};
    if (std::ranges::count(metrics, "all") == 0) {
        options.metrics = {metrics.begin(), metrics.end()};
    }
    if (std::ranges::count(flags.devices, "all") == 0) {
        for (const std::string& device : flags.devices) {
            options.devices.insert(std::stoll(device));
        }
    }
    return options;
}

nvprof::CpuOptions cpuOptionsOf(const NvprofFlags& flags, const Progress& progress) {
    return {.view = choiceAmong<nvprof::CpuView>(kNvprofCpuModes, flags.cpuMode),
            .maxDepth = flags.cpuMaxDepth,
            .thresholdPercent = flags.cpuThresholdPercent,
            .isByLine = flags.cpuScope == "instruction",
            .namesLibraries = flags.cpuLibraries == "on",
            .isPerThread = flags.cpuThreads == "separated",
            .hasCallers = flags.cpuUnwinding == "on",
            .progress = progress};
}

/// As in nvprof, metrics that were asked for take the place of the default summary and of the GPU trace.
void writeTimesAndMetrics(std::ostream& log, const NvprofFlags& flags, SessionReader& reader,
                          const nvprof::Options& options, bool asksForMetrics, const std::string& prefix) {
    const Session& session = reader.session();
    // nvprof's own files have either metrics or true times.
    const bool lacksTrueTimes = !session.hasTimeline() || session.catalog.info.source == "nvprof";
    const bool hasMetrics = !session.measuredKernels.empty();
    const bool showsMetrics = hasMetrics && (asksForMetrics || !flags.choosesTables());
    const bool tracesMetrics = hasMetrics && flags.gpuTrace && (asksForMetrics || lacksTrueTimes);
    const bool replacesTimes = tracesMetrics || (showsMetrics && asksForMetrics && !flags.choosesTables());
    if (!replacesTimes) {
        nvprof::writeReport(log, reader, options);
    } else if (flags.apiTrace || flags.openAccTrace) {
        nvprof::Options ofHost = options;
        ofHost.showsGpu = false;
        nvprof::writeReport(log, reader, ofHost);
        log << '\n' << prefix << "Metric result:\n";
    } else {
        log << prefix << "Profiling result:\n";
    }
    if (tracesMetrics) {
        nvprof::writeMetricTrace(log, reader, options);
    } else if (showsMetrics) {
        nvprof::writeMetricTable(log, reader, options, prefix);
    }
}

void writeTables(std::ostream& log, const NvprofFlags& flags, SessionReader& reader,
                 const std::vector<std::string>& metrics, const std::string& prefix, const Progress& progress) {
    nvprof::Options options = reportOptionsOf(flags, metrics);
    options.progress = progress;
    if (flags.output.empty() || flags.choosesTables()) {
        writeTimesAndMetrics(log, flags, reader, options, !metrics.empty(), prefix);
        if (!flags.sourceAnalyses.empty() || (metrics.empty() && !flags.choosesTables())) {
            nvprof::writePcSamples(log, reader, options, prefix);
        }
        if (flags.cpuProfiling == "on") {
            nvprof::writeCpuProfile(log, reader, options.style, cpuOptionsOf(flags, progress));
        }
    }
    if (flags.dependencies || flags.dependencyTrace) {
        nvprof::writeDependencies(log, reader, options, flags.dependencyTrace, prefix);
    }
}

} // namespace

void writeNvprofLog(std::ostream& log, const NvprofFlags& flags, SessionReader& reader, const Recording& recording,
                    const Progress& progress) {
    const std::string prefix = flags.runsProgram() ? fmt::format("=={}== ", recording.pid) : std::string(kNvprofPrefix);
    if (flags.runsProgram()) {
        // Scripts skip a fixed number of lines, or look for these words.
        log << fmt::format("{}NVPROF is profiling process {}, command: {}\n", prefix, recording.pid,
                           printable(maskedCommandLine(runSettingsOf(flags))));
    }
    for (const std::string& warning : warningMessages(reader.session())) {
        log << prefix << "Warning: " << printable(warning) << '\n';
    }
    writeTables(log, flags, reader, flags.runsProgram() ? recording.metrics : flags.metrics, prefix, progress);
    if (!flags.output.empty()) {
        log << prefix << "Generated result file: " << printable(std::filesystem::absolute(recording.file).string())
            << '\n';
    }
}

} // namespace wg::cli
