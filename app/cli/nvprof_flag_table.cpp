#include "app/cli/nvprof_flag_table.h"

#include "core/run/sample/sampler.h"

namespace wg::cli {

std::vector<NvprofFlagGroup> nvprofFlagTable() {
    using Flags = NvprofFlags;
    using enum NvprofFlag::Effect;
    const NvprofFlag::UnreadSwitch alone;
    const NvprofFlag::UnreadValue unread;
    const auto oneOf = [](NvprofFlag::Words words) { return CLI::IsMember(std::move(words)); };
    const CLI::Validator onOff = oneOf({"on", "off"});
    const CLI::Validator count = CLI::Range(0, std::numeric_limits<int>::max()).description("N");
    const CLI::Validator rate =
        CLI::AsNumberWithUnit(std::map<std::string, int>{{"Hz", 1}}) & CLI::Range(1, sample::kHighestRateHz);
    const std::string autoBuffers = "CUPTI sizes its buffers, and a warning counts any records that are lost";
    const std::string noFeedback = "the compiler's feedback is not read";
    const std::string noOpenAcc = "OpenACC's directives are not recorded; their kernels and CUDA calls are";
    const std::string noOpenMp = "OpenMP's regions are not recorded; their kernels and CUDA calls are";
    const std::string useTopo = "'nvidia-smi topo -m' prints how the GPUs are connected";

    // Names, field, help, check, effect, remark, working values.
    // clang-format off
    return {
        {"Files", {
            {"-o,--export-profile", &Flags::output, "Save a session; %p, %h and %q{VAR} are filled in"},
            {"-i,--import-profile", &Flags::input, "Print a file instead of running a program"},
            {"-f,--force-overwrite", &Flags::force, "Replace the -o file if it exists"},
            {"--log-file", &Flags::logFile, "Print to this file; %1 is stdout, and %2 stderr (the default)"},
        }},
        {"Tracing", {
            {"--profile-child-processes", alone, "Child processes are recorded, with or without this"},
            {"--profile-all-processes", alone, "", {}, Refused,
             "Start each program under 'warpglass nvprof', or the script that starts them all"},
            {"--profile-from-start", &Flags::fromStart, "off: wait for cudaProfilerStart()", onOff, WorksOnRun},
            {"-t,--timeout", &Flags::timeoutSeconds, "Stop the program after this many seconds",
             CLI::Range(0.0, 1e9).description("SECONDS"), WorksOnRun},
            {"--trace", &Flags::traced, "Record only GPU work, or only calls", oneOf({"gpu", "api"}), WorksOnRun},
            {"--profile-api-trace", &Flags::tracedApi, "Which calls to print; none does not record them",
             oneOf({"none", "runtime", "driver", "all"})},
            {"--track-memory-allocations", &Flags::allocations, "off: do not record allocations", onOff, WorksOnRun},
            {"--unified-memory-profiling", &Flags::unifiedMemory, "off: do not record migrations and page faults",
             oneOf({"per-process-device", "off"}), WorksOnRun},
            {"--system-profiling", &Flags::sensors, "Record clocks, temperature and power", onOff, WorksOnRun},
            {"--annotate-mpi", &Flags::annotatedMpi, "Record MPI calls; either name works for both Open MPI and MPICH",
             oneOf({"off", "openmpi", "mpich"}), WorksOnRun},
            {"--concurrent-kernels", unread, "", onOff, Refused,
             "To run kernels one at a time, set CUDA_LAUNCH_BLOCKING=1", {"on"}},
            {"--kernel-latency-timestamps", unread, "", onOff, Ignored,
             "a kernel's latency is counted from its launch call", {"off"}},
            {"--cpu-thread-tracing", unread, "", onOff, Ignored,
             "which thread waits for which is inferred from their timing", {"off"}},
            {"--openacc-profiling", unread, "", onOff, Ignored, noOpenAcc, {"off"}},
            {"--openmp-profiling", unread, "", onOff, Ignored, noOpenMp, {"off"}},
            {"--device-buffer-size", unread, "", count, Ignored, autoBuffers},
            {"--device-cdp-buffer-size", unread, "", count, Ignored, autoBuffers},
            {"--profiling-semaphore-pool-size", unread, "", count, Ignored, autoBuffers},
        }},
        {"Counters", {
            {"-m,--metrics", &Flags::metrics, "Run the program again to read these metrics, or all"},
            {"--analysis-metrics", &Flags::analysisMetrics, "Measure everything that the window's Kernel panel shows", {},
             WorksOnRun},
            {"-a,--source-level-analysis", &Flags::sourceAnalyses, "pc_sampling: run again to find where warps stall",
             oneOf({"pc_sampling", "global_access", "shared_access", "branch", "instruction_execution"}), Refused,
             "Use pc_sampling, or run 'ncu --set full --import-source yes -o OUT' and open its report",
             {"pc_sampling"}},
            {"--kernels", &Flags::kernels, "Measure only these: a regular expression, or ::NAME:NUMBER"},
            {"--devices", &Flags::devices, "Print only the work of these GPUs",
             oneOf({"all"}) | CLI::Range(0, 1 << 20)},
            {"--query-metrics", &Flags::queryMetrics, "List the metrics"},
            {"-e,--events", unread, "", {}, Refused,
             "Use --metrics, which also takes raw counters; 'warpglass metrics --list TEXT' searches them"},
            {"--query-events", alone, "", {}, Refused, "Use --query-metrics"},
            {"--aggregate-mode", unread, "", onOff, Refused,
             "Metrics cover the whole GPU. For their spread over its units, ask --metrics for a counter's .min and .max",
             {"on"}},
            {"--event-collection-mode", unread, "", oneOf({"kernel", "continuous"}), Refused,
             "Metrics are read for each kernel. For metrics over time, run 'nsys profile --gpu-metrics-devices all' "
             "and open its report", {"kernel"}},
            {"--continuous-sampling-interval", unread, "", count, Ignored, "metrics are read for each kernel"},
            {"--replay-mode", unread, "", oneOf({"disabled", "kernel", "application"}), Ignored,
             "each measured kernel is replayed, in a second run of the program", {"kernel"}},
            {"--skip-kernel-replay-save-restore", unread, "", onOff, Ignored,
             "memory is restored before every replay", {"off"}},
            {"--pc-sampling-period", unread, "", CLI::Range(5, 31), Ignored,
             "the period is fixed, which changes the number of samples but not their shares"},
        }},
        {"CPU sampling", {
            {"--cpu-profiling", &Flags::cpuProfiling, "Sample the host's stacks, and print their tree", onOff},
            {"--cpu-profiling-frequency", &Flags::cpuRateHz, "Samples per second (default: 100)", rate.description("HZ"),
             WorksOnRun},
            {"--cpu-profiling-mode", &Flags::cpuMode, "The tree's direction (default: bottom-up)",
             oneOf(kNvprofCpuModes)},
            {"--cpu-profiling-max-depth", &Flags::cpuMaxDepth, "Print only this many levels; 0 is all", count},
            {"--cpu-profiling-percentage-threshold", &Flags::cpuThresholdPercent, "Leave out functions with a smaller percentage of the samples",
             CLI::Range(0, 100)},
            {"--cpu-profiling-scope", &Flags::cpuScope, "instruction: list each source line of a function separately",
             oneOf({"function", "instruction"})},
            {"--cpu-profiling-show-library", &Flags::cpuLibraries, "Name each function's library", onOff},
            {"--cpu-profiling-thread-mode", &Flags::cpuThreads, "separated: a tree for each thread",
             oneOf({"separated", "aggregated"})},
            {"--cpu-profiling-unwind-stack", &Flags::cpuUnwinding, "off: print only the innermost functions", onOff},
            {"--cpu-profiling-show-ccff", unread, "", onOff, Ignored, noFeedback, {"off"}},
            {"--cpu-profiling-explain-ccff", unread, "", {}, Ignored, noFeedback},
        }},
        {"Reports", {
            {"-s,--print-summary", &Flags::summary, "Totals of GPU work and calls (the default without -o)"},
            {"--print-summary-per-gpu", &Flags::perGpuSummary, "Totals of each GPU's work"},
            {"--print-gpu-summary", &Flags::gpuSummary, "Totals of kernels, copies and memsets"},
            {"--print-api-summary", &Flags::apiSummary, "Totals of CUDA calls"},
            {"--print-gpu-trace", &Flags::gpuTrace, "Every kernel, copy and memset; with -m, each launch's metrics"},
            {"--print-api-trace", &Flags::apiTrace, "Every CUDA call"},
            {"--dependency-analysis", &Flags::dependencies, "Time on the critical path and time spent waiting, by name"},
            {"--print-dependency-analysis-trace", &Flags::dependencyTrace, "The same for every call and kernel"},
            {"--print-openacc-summary", &Flags::openAccSummary, "Totals of the OpenACC directives in the -i file", {},
             WorksOnFile, noOpenAcc},
            {"--print-openacc-trace", &Flags::openAccTrace, "Every OpenACC directive in the -i file", {}, WorksOnFile,
             noOpenAcc},
            {"--print-openacc-constructs", &Flags::openAccConstructs, "Name each directive's construct", {},
             WorksOnFile, noOpenAcc},
            {"--openacc-summary-mode", &Flags::openAccMode, "inclusive: count the directives inside a directive",
             oneOf({"exclusive", "inclusive"}), WorksOnFile, noOpenAcc},
            {"--print-openmp-summary", &Flags::openMpSummary, "Totals of the OpenMP regions in the -i file", {},
             WorksOnFile, noOpenMp},
            {"--print-nvlink-topology", alone, "", {}, Refused, useTopo},
            {"--print-pci-topology", alone, "", {}, Refused, useTopo},
        }},
        {"Format", {
            {"--csv", &Flags::isCsv, "Print CSV"},
            {"-u,--normalized-time-unit", &Flags::unit, "The unit of times", oneOf(kNvprofTimeUnits)},
            {"--demangling", &Flags::demangling, "off: print kernels' symbols", onOff},
            {"--context-name", &Flags::contextName, "The name that traces show for each context; %i is its id"},
            {"--stream-name", &Flags::streamName, "The name that traces show for each stream that has no name; %i is its id"},
            {"--process-name", &Flags::processName, "", {}, Ignored, "a process is named by its command and its rank"},
            {"--quiet", &Flags::isQuiet, "Print nothing but errors"},
        }},
    };
    // clang-format on
}

} // namespace wg::cli
