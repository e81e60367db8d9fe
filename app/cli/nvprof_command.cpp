#include "app/cli/commands.h"
#include "app/cli/terminal_progress.h"
#include "app/cli/terminal_recording.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/import/open.h"
#include "core/model/secrets.h"
#include "core/output/report/catalogue_report.h"
#include "core/output/report/nvprof/nvprof_report.h"
#include "core/output/report/summary_report.h"
#include "core/run/launch/name_pattern.h"
#include "core/run/supervisor/signals.h"

#include <cstring>
#include <fstream>

namespace fs = std::filesystem;

namespace wg::cli {
namespace {

struct Flags {
    std::string output, input, logFile = "%2";
    bool force = false, isCsv = false, isQuiet = false;
    bool summary = false, gpuSummary = false, apiSummary = false, gpuTrace = false, apiTrace = false;
    std::string unit = "auto", demangling = "on", fromStart = "on", tracedApi = "all", annotatedMpi = "off";
    std::vector<std::string> devices, metrics;
    std::string kernels;
    bool analysisMetrics = false, queryMetrics = false;
    double timeoutSeconds = 0;
    std::vector<std::string> program;

    [[nodiscard]] bool asksForSummary() const { return summary || gpuSummary || apiSummary; }
    [[nodiscard]] bool asksForTrace() const { return gpuTrace || apiTrace; }
};

/// In the order of `nvprof::TimeUnit`.
const std::vector<std::string> kTimeUnits{"ns", "us", "ms", "s", "col", "auto"};

void check(const Flags& flags) {
    if (flags.program.empty() == flags.input.empty()) {
        throw Error("Give either a program to run, or a file to print with -i. See 'warpglass nvprof --help'.");
    }
    if (flags.asksForSummary() && flags.asksForTrace()) {
        throw Error("Ask for summaries or for traces, not for both at once.");
    }
    if (!flags.input.empty() && (!flags.output.empty() || flags.timeoutSeconds > 0 || flags.fromStart != "on" ||
                                 flags.analysisMetrics || !flags.kernels.empty())) {
        throw Error("-o, -t, --profile-from-start, --kernels and --analysis-metrics need a program to run; they do not "
                    "apply to -i.");
    }
}

nvprof::Options reportOptionsOf(const Flags& flags) {
    const bool showsBoth = flags.summary || (!flags.asksForSummary() && !flags.asksForTrace());
    nvprof::Options options{.style = {flags.isCsv, static_cast<nvprof::TimeUnit>(
                                                       std::ranges::find(kTimeUnits, flags.unit) - kTimeUnits.begin())},
                            .isTrace = flags.asksForTrace(),
                            .showsGpu = showsBoth || flags.gpuSummary || flags.gpuTrace,
                            .showsApi = showsBoth || flags.apiSummary || flags.apiTrace,
                            .showsRuntimeCalls = flags.tracedApi == "all" || flags.tracedApi == "runtime",
                            .showsDriverCalls = flags.tracedApi == "all" || flags.tracedApi == "driver",
                            .isDemangled = flags.demangling == "on",
                            .namesProcess = flags.input.empty()};
    if (std::ranges::count(flags.devices, "all") == 0) {
        for (const std::string& device : flags.devices) {
            options.devices.insert(std::stoll(device));
        }
    }
    return options;
}

/// nvprof's --kernels is a name, or "context:stream:name:invocation".
MetricRequest metricRequestOf(const Flags& flags) {
    MetricRequest request{.metrics = flags.metrics, .kernels = flags.kernels};
    if (flags.analysisMetrics) {
        request.metrics.emplace_back("full");
    }
    if (const std::vector<std::string> parts = split(flags.kernels, ':'); parts.size() == 4) {
        std::int64_t invocation = 0;
        if (!parts[0].empty() || !parts[1].empty() ||
            (!parts[3].empty() && (!CLI::detail::lexical_cast(parts[3], invocation) || invocation < 1))) {
            throw Error("--kernels takes NAME or ::NAME:NUMBER. Contexts, streams and patterns of invocations are "
                        "unsupported.");
        }
        request.kernels = parts[2];
        request.launchSkip = std::max<std::int64_t>(invocation - 1, 0);
        request.launchCount = invocation > 0 ? 1 : 0;
    }
    return request;
}

/// The program's pid is not known before it runs, so a name with %p has ours until then.
Recording record(const Flags& flags, const fs::path& scratchFolder) {
    RecordRequest request;
    request.run = {.executable = flags.program.front(),
                   .arguments = {flags.program.begin() + 1, flags.program.end()},
                   .timeoutSeconds = flags.timeoutSeconds,
                   .traceApi = flags.tracedApi != "none",
                   .profileFromStart = flags.fromStart == "on",
                   .traceCpu = false,
                   .traceMpi = flags.annotatedMpi != "off"};
    request.output =
        flags.output.empty() ? scratchFolder / "run.wgdb" : fs::path(expandNamePattern(flags.output, ownPid()));
    request.force = flags.force;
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

void writeLog(std::ostream& log, const Flags& flags, const SessionPtr& session, const Recording& recording) {
    const std::string prefix = flags.input.empty() ? fmt::format("=={}== ", recording.pid) : "======== ";
    if (flags.input.empty()) {
        // Scripts skip a fixed number of lines, or look for these words.
        log << fmt::format(
            "{}NVPROF is profiling process {}, command: {}\n", prefix, recording.pid,
            printable(maskedCommandLine(
                {.executable = flags.program.front(), .arguments = {flags.program.begin() + 1, flags.program.end()}})));
    }
    for (const std::string& warning : warningMessages(*session)) {
        log << prefix << "Warning: " << printable(warning) << '\n';
    }
    if (flags.output.empty() || flags.asksForSummary() || flags.asksForTrace()) {
        SessionReader reader(session);
        nvprof::Options options = reportOptionsOf(flags);
        const std::vector<std::string>& metrics = flags.input.empty() ? recording.metrics : flags.metrics;
        options.metrics = {metrics.begin(), metrics.end()};
        if (options.metrics.contains("all")) {
            options.metrics.clear();
        }
        const bool hasMetrics = !session->measuredKernels.empty();
        if (!hasMetrics || metrics.empty() || flags.asksForSummary() || flags.asksForTrace()) {
            nvprof::writeReport(log, reader, options);
        } else {
            log << prefix << "Profiling result:\n";
        }
        if (hasMetrics && (!metrics.empty() || (!flags.asksForSummary() && !flags.asksForTrace()))) {
            nvprof::writeMetricTable(log, reader, options, prefix);
        }
    }
    if (!flags.output.empty()) {
        log << prefix << "Generated result file: " << printable(fs::absolute(recording.file).string()) << '\n';
    }
}

int run(const Flags& flags) {
    if (flags.queryMetrics) {
        writeMetricList(std::cout, {}, flags.isCsv ? ReportFormat::Csv : ReportFormat::Table);
        return 0;
    }
    check(flags);
    const bool logsToFile = flags.logFile != "%1" && flags.logFile != "%2";
    if (logsToFile) {
        // So that a bad name does not cost a whole run.
        const fs::path logFile = expandNamePattern(flags.logFile, ownPid());
        checkIsNotInput(logFile, flags.input);
        if (!fs::is_directory(fs::absolute(logFile).parent_path()) || flags.logFile == flags.output) {
            throw Error("Cannot write '{}': {}.", logFile.string(),
                        flags.logFile == flags.output ? "it is also the -o file" : "its folder does not exist");
        }
    }
    const TempFolder scratch = TempFolder::inSystemTemp();
    const Recording recording = flags.input.empty() ? record(flags, scratch.path()) : Recording{flags.input, ownPid()};
    const SessionPtr session = openSession(recording.file, TerminalProgress().callback());
    if (!flags.isQuiet) {
        const std::string logName = logsToFile ? expandNamePattern(flags.logFile, recording.pid) : "the report";
        std::ofstream file;
        if (logsToFile) {
            file.open(logName);
        }
        std::ostream& log = logsToFile ? file : flags.logFile == "%1" ? std::cout : std::clog;
        writeLog(log, flags, session, recording);
        if (!log.flush()) {
            throw Error("Cannot write '{}': {}.", logName, std::strerror(errno));
        }
    }
    return recording.status.asShellStatus();
}

} // namespace

Action defineNvprof(CLI::App& command) {
    const auto flags = std::make_shared<Flags>();
    const auto onOrOff = CLI::IsMember({"on", "off"});
    command.description("Take nvprof's flags and print nvprof's tables");
    command.footer("Examples:\n  warpglass nvprof ./app\n  warpglass nvprof -o out.%q{RANK}.nvvp ./app\n"
                   "A link named nvprof that points to warpglass runs this command.");
    command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    command.set_version_flag("-V,--version", "nvprof's command line, in Warpglass " WARPGLASS_VERSION);
    command.add_option("-o,--export-profile", flags->output, "Save a session; %p, %h and %q{VAR} are filled in");
    command.add_option("-i,--import-profile", flags->input, "Print a file instead of running a program");
    command.add_flag("-f,--force-overwrite", flags->force, "Replace the -o file if it exists");
    command.add_flag("-s,--print-summary", flags->summary, "Totals of GPU work and calls (the default without -o)");
    command.add_flag("--print-gpu-summary", flags->gpuSummary, "Totals of kernels, copies and memsets");
    command.add_flag("--print-api-summary", flags->apiSummary, "Totals of CUDA calls");
    command.add_flag("--print-gpu-trace", flags->gpuTrace, "Every kernel, copy and memset");
    command.add_flag("--print-api-trace", flags->apiTrace, "Every CUDA call");
    command.add_flag("--csv", flags->isCsv, "Print CSV");
    command.add_option("-u,--normalized-time-unit", flags->unit, "The unit of times")->check(CLI::IsMember(kTimeUnits));
    command.add_option("--log-file", flags->logFile, "Print to this file; %1 is stdout, and %2 stderr (the default)");
    command.add_option("--demangling", flags->demangling, "off: print kernels' symbols")->check(onOrOff);
    command.add_option("--profile-from-start", flags->fromStart, "off: wait for cudaProfilerStart()")->check(onOrOff);
    command.add_flag("--profile-child-processes")->description("Child processes are recorded, with or without this");
    command.add_option("--profile-api-trace", flags->tracedApi, "Which calls to print; none does not record them")
        ->check(CLI::IsMember({"none", "runtime", "driver", "all"}));
    command.add_option("--annotate-mpi", flags->annotatedMpi, "Record MPI calls; either name serves for both MPIs")
        ->check(CLI::IsMember({"off", "openmpi", "mpich"}));
    command.add_option("--devices", flags->devices, "Print only the work of these GPUs")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->take_all()
        ->check(CLI::IsMember({"all"}) | CLI::Range(0, 1 << 20));
    command.add_option("-t,--timeout", flags->timeoutSeconds, "Stop the program after this many seconds")
        ->check(CLI::Range(0.0, 1e9).description("SECONDS"));
    command.add_option("-m,--metrics", flags->metrics, "Run the program again to read these metrics, or all")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->take_all();
    command.add_flag("--analysis-metrics", flags->analysisMetrics, "Read all that the window's Kernel panel shows");
    command.add_option("--kernels", flags->kernels, "Measure only these: a regular expression, or ::NAME:NUMBER");
    command.add_flag("--query-metrics", flags->queryMetrics, "List the metrics");
    command.add_flag("--quiet", flags->isQuiet, "Print nothing but errors");
    command.prefix_command();
    return [flags, &command] {
        flags->program = programWords(command, [](const std::string& option) {
            return Error("The nvprof flag '{}' is unsupported. 'warpglass nvprof --help' lists those that work.",
                         option);
        });
        return run(*flags);
    };
}

} // namespace wg::cli
