#include "app/cli/commands.h"
#include "app/cli/report_console.h"
#include "app/cli/terminal_recording.h"
#include "app/cli/trace_words.h"
#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/output/report/metrics_report.h"
#include "core/output/report/summary_report.h"
#include "core/run/launch/name_pattern.h"
#include "core/run/sample/sampler.h"
#include "core/storage/tables/measurements.h"

#include <cctype>

namespace wg::cli {
namespace {

constexpr std::size_t kSummaryRows = 12;

struct RecordOptions {
    RecordRequest request;
    MetricRequest metrics;
    std::string output;
    std::string traced = "gpu,api,nvtx,memory,cpu";
    std::string fromStart = "on";
    std::string awaited = "all";
    int repeats = 1;
    bool isQuiet = false;
};

RecordRequest requestOf(const RecordOptions& options) {
    RecordRequest request = options.request;
    request.output = isNamePattern(options.output) ? expandNamePattern(options.output, ownPid()) : options.output;
    preferRankOfNamePattern(options.output);
    RunSettings& run = request.run;
    run.profileFromStart = options.fromStart == "on";
    run.waitsForChildren = options.awaited == "all";
    for (const std::string& note : applyTraceWords(options.traced, run)) {
        std::cerr << (options.isQuiet ? "" : "note: " + note + '\n');
    }
    return request;
}

/// The largest few; `warpglass metrics` has the rest.
void writeMeasuredKernels(const SessionPtr& session) {
    constexpr std::size_t kMostKernels = 3;
    SessionReader reader(session);
    const std::vector<NameId> sampled = sampledKernels(reader.database(), session->catalog);
    std::vector<KernelEntry> kernels = listKernels(*session);
    std::erase_if(kernels, [&](const KernelEntry& kernel) {
        return !std::ranges::binary_search(session->measuredKernels, kernel.name) &&
               !std::ranges::binary_search(sampled, kernel.name);
    });
    ReportConsole(reader, ReportConsole::Stream::Error).print([&](std::ostream& out) {
        writeMetrics(out, reader, std::span(kernels).first(std::min(kernels.size(), kMostKernels)),
                     ReportFormat::Table);
    });
    if (kernels.size() > kMostKernels) {
        std::cerr << "To see all " << kernels.size()
                  << " kernels: " << printable(shellWords({"warpglass", "metrics", session->sourcePath})) << '\n';
    }
}

void addMetricOptions(CLI::App& command, MetricRequest& metrics) {
    const auto count = CLI::Range(std::int64_t{0}, SessionWriter::kMaxEvents).description("N");
    command
        .add_option("-m,--metrics", metrics.metrics,
                    "Run the program again to measure these metrics: nvprof or Nsight Compute names, or basic, memory, "
                    "roofline, full")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_flag("--pc-sampling", metrics.samplesPcs,
                     "Run the program again to find where warps stall; build with -lineinfo for source lines");
    command.add_option("--kernels", metrics.kernels,
                       "Measure only the kernels whose names match this regular expression");
    command
        .add_option("--launch-skip", metrics.launchSkip, "Skip this many launches of those kernels before measuring")
        ->check(count);
    command.add_option("--launch-count", metrics.launchCount, "Measure only this many launches of those kernels")
        ->check(count);
    command.add_flag("--per-kernel", metrics.isPerKernel,
                     "Apply --launch-skip and --launch-count to each kernel separately");
}

/// -t is --timeout for nvprof's users, and --trace for those of Nsight Systems. Only a timeout is a number.
void addTimeoutOrTrace(CLI::App& command, RecordOptions& options, const CLI::Validator& seconds) {
    const auto take = [&options, seconds](const std::vector<std::string>& values) {
        for (const std::string& value : values) {
            if (!value.empty() && std::isalpha(static_cast<unsigned char>(value.front())) != 0) {
                options.traced = value;
            } else if (const std::string problem = seconds(value); !problem.empty()) {
                throw CLI::ValidationError("-t", problem);
            } else {
                CLI::detail::lexical_cast(value, options.request.run.timeoutSeconds);
            }
        }
    };
    command
        .add_option_function<std::vector<std::string>>(
            "-t", take, "Short for --timeout when given a number, and for --trace when given words")
        ->allow_extra_args(false);
}

int record(const RecordOptions& options) {
    const Recording recording = recordInTerminal(requestOf(options), options.metrics, options.isQuiet);
    const SessionPtr session = loadSession(recording.file, recording.file);
    if (!options.isQuiet) {
        std::cerr << '\n';
        writeSummary(std::cerr, *session, ReportFormat::Table, kSummaryRows);
        std::cerr << '\n';
        writeMeasuredKernels(session);
    }
    writeWarnings(std::cerr, *session, RoutineNotes::Include);
    if (!options.isQuiet) {
        std::cerr << "Saved. To see it: warpglass open " << printable(shellWords({recording.file})) << '\n';
    }
    return recording.status.asShellStatus();
}

/// "run.wgdb" becomes "run-1.wgdb" and so on.
std::filesystem::path numbered(const std::filesystem::path& output, int number) {
    return output.empty() ? output
                          : output.parent_path() /
                                fmt::format("{}-{}{}", output.stem().string(), number, output.extension().string());
}

/// It stops at the first run that fails, since that would spoil a comparison.
int recordRepeatedly(const RecordOptions& options) {
    RecordRequest request = requestOf(options);
    const std::filesystem::path output = request.output;
    for (int number = 1; number <= options.repeats && !options.output.empty(); ++number) {
        checkOutput(numbered(output, number), request.force);
    }
    std::vector<std::string> files;
    for (int number = 1; number <= options.repeats; ++number) {
        request.output = numbered(output, number);
        const Recording recording = recordInTerminal(request, options.metrics, options.isQuiet);
        const SessionPtr session = loadSession(recording.file, recording.file);
        files.push_back(recording.file);
        if (!options.isQuiet) {
            std::cerr << fmt::format("Run {} of {}: {}, {} wall, GPU busy {}\n", number, options.repeats,
                                     printable(files.back()), formatDuration(session->index.wallNs),
                                     formatDuration(session->index.gpuBusyNs));
        }
        const bool isLast = number == options.repeats || !session->catalog.info.complete || recording.wasInterrupted;
        if (const int status = recording.status.asShellStatus(); isLast || status != 0) {
            writeWarnings(std::cerr, *session, RoutineNotes::Include);
            if (number < options.repeats) {
                std::cerr << fmt::format("warning: Stopped after run {} of {}.\n", number, options.repeats);
            } else if (!options.isQuiet) {
                std::cerr << "Saved. To compare them: warpglass compare --base OTHERS... --new "
                          << printable(shellWords(files)) << '\n';
            }
            return status;
        }
    }
    return 0;
}

} // namespace

Action defineRecord(CLI::App& command) {
    const auto options = std::make_shared<RecordOptions>();
    RunSettings& run = options->request.run;
    command.description("Run a program, save what it did on the GPU, and print a summary");
    command.footer("Examples:\n  warpglass record -- ./app --size 4096\n"
                   "  warpglass record -o train.wgdb --profile-from-start off -- python train.py\n"
                   "  warpglass record --metrics full --kernels gemm --launch-count 1 -- ./app\n"
                   "  warpglass record --host gpubox -C work --capture-range epoch -- ./app\n"
                   "The exit status is the program's, or 2 if it could not be started or saved.");
    command.add_option(
        "-o,--output", options->output,
        "The session to write (default: the first free PROGRAM-N.wgdb). %h, %p and %q{VAR} are filled in");
    command.add_flag("-f,--force", options->request.force,
                     "Replace the output if it exists, unless the run fails and records nothing");
    command.add_option("--trace", options->traced,
                       "What to trace: gpu,api,nvtx,memory,cpu (the default), unified-memory, power, mpi; 'all' is "
                       "everything except mpi. "
                       "Nsight Systems' words work too, as in cuda,nvtx,osrt");
    command.add_option("--sample-rate", run.sampleRateHz, "CPU samples per second for each thread (default: 100)")
        ->check(CLI::Range(1, sample::kHighestRateHz).description("HZ"));
    command.add_flag("--call-stacks", run.traceCallStacks, "Also record where each launch was called from");
    command.add_flag("--pytorch", run.tracePyTorch, "Also record PyTorch's operators, their shapes, and its modules");
    const auto seconds = CLI::Range(0.0, 1e9).description("SECONDS");
    command.add_option("--delay", run.delaySeconds, "Start recording after this many seconds")->check(seconds);
    command
        .add_option("--duration", run.durationSeconds,
                    "Stop recording after this many seconds; the program keeps running")
        ->check(seconds);
    command.add_option("--capture-range", run.captureRange, "Record only inside the NVTX ranges of this name");
    command
        .add_option("--profile-from-start", options->fromStart,
                    "off: record only between cudaProfilerStart() and cudaProfilerStop()")
        ->check(CLI::IsMember({"on", "off"}));
    command.add_option("--timeout", run.timeoutSeconds, "Stop the program after this many seconds")->check(seconds);
    addTimeoutOrTrace(command, *options, seconds);
    command
        .add_option("--wait", options->awaited,
                    "program: stop recording when the program exits, even if its child processes still run")
        ->check(CLI::IsMember({"all", "program"}));
    addProgramOptions(command, run);
    command
        .add_option("--fetch", options->request.fetchedRun,
                    "Run nothing, but fetch the recording of a remote run whose connection was lost")
        ->needs("--host");
    command.add_option("--cupti", run.cuptiPath, "The libcupti to use, or its folder");
    command
        .add_option("--repeat", options->repeats,
                    "Run it this many times, into numbered sessions, for 'warpglass compare'")
        ->check(CLI::Range(1, 1000).description("N"));
    addMetricOptions(command, options->metrics);
    command.add_flag("-q,--quiet", options->isQuiet, "Print only warnings");
    command.get_option("--repeat")->excludes("--fetch");
    return [options, &command] {
        if (options->request.fetchedRun.empty()) {
            takeProgram(command, options->request.run);
        }
        return command.count("--repeat") > 0 ? recordRepeatedly(*options) : record(*options);
    };
}

} // namespace wg::cli
