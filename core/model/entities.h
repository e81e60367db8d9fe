#pragma once

#include "core/model/event.h"
#include "core/model/name_class.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace wg {

struct Name {
    /// A name belongs to one kind, so a range and a kernel that are spelt alike stay apart.
    EventKind kind = EventKind::Kernel;
    std::string recorded;
    /// Demangled, and valid UTF-8.
    std::string full;
    /// What labels show.
    std::string brief;
    /// Of a counter, if it is known.
    std::string unit;
    NameClass meaning;

    /// What the names that differ only in a running number have in common.
    [[nodiscard]] std::string_view stem() const { return std::string_view(full).substr(0, meaning.stemBytes); }
};

struct Process {
    std::string host;
    MaybeInt pid;
    std::string command;
    /// In a distributed job.
    MaybeInt rank;
    /// The pid, unless that is unknown or taken by another process of the session. The writer assigns it.
    std::int64_t key = 0;
    /// How far its clock ran ahead of the other ranks'. That has been taken off its times.
    std::int64_t clockOffsetNs = 0;
};

/// Where events happen: a host thread (with the NVTX domain of annotations, or the library of calls), or a stream of a
/// device.
struct Track {
    ProcessId process{};
    MaybeInt thread;
    std::string domain;
    MaybeInt device;
    MaybeInt context;
    MaybeInt stream;

    auto operator<=>(const Track&) const = default; // NOLINT(modernize-use-nullptr)
};

/// Identifies a thread, device or stream by the number that its process knows it by.
using ScopedId = std::pair<ProcessId, std::int64_t>;

struct Stream {
    std::string name;
    bool isDefault = false;
};

struct Device {
    std::string name;
    MaybeInt computeMajor, computeMinor, multiprocessors, memoryBytes, memoryBandwidthBytesPerS, l2CacheBytes, clockKhz,
        copyEngines, warpSize, maxWarpsPerSm, maxBlocksPerSm, registersPerSm, registersPerBlock, sharedBytesPerSm,
        sharedBytesPerBlock, maxThreadsPerBlock;
};

struct Launch {
    MaybeInt gridX, gridY, gridZ, blockX, blockY, blockZ, registers, staticSharedBytes, dynamicSharedBytes,
        localBytesPerThread, clusterX, clusterY, clusterZ, graph, graphNode;

    bool operator==(const Launch&) const = default;
};

/// Directions and memory kinds use CUPTI's numbers; see cuda_terms.h. A memset has only a destination.
struct Transfer {
    MaybeInt direction, sourceKind, destinationKind, sourceDevice, destinationDevice, graph, graphNode;

    bool operator==(const Transfer&) const = default;
};

/// These numbers are stored in sessions.
enum class Severity : std::uint8_t { Note = 0, Warning = 1 };

/// Something lost, repaired or worth knowing about a recording.
struct Diagnostic {
    Severity severity = Severity::Warning;
    /// Stable, for scripts.
    std::string code;
    std::string message;
    /// How many records it concerns, or 0.
    std::int64_t count = 0;
};

/// The code of the warning that a file seems to hold GPU work which was not recognised.
inline constexpr std::string_view kUnknownGpuRows = "unknown_gpu_rows";

/// The codes of the warning that launches have no kernels, and of the note that a session is a part of another.
inline constexpr std::string_view kLostKernels = "lost_kernels";
inline constexpr std::string_view kCut = "cut";

/// How a program is run and what is traced. `environment` holds only the variables set in Warpglass.
struct RunSettings {
    std::string executable;
    std::vector<std::string> arguments;
    std::string directory;
    std::vector<std::string> environment;
    /// 0 is no limit.
    double timeoutSeconds = 0;
    bool traceGpu = true;
    bool traceApi = true;
    bool traceNvtx = true;
    bool profileFromStart = true;
    /// A libcupti file or its folder; empty to search.
    std::string cuptiPath;
    /// Device allocations; unified-memory faults and migrations; power, clocks and temperature.
    bool traceMemory = true;
    bool traceUnifiedMemory = false;
    bool tracePower = false;
    bool traceCallStacks = false;
    /// Nothing is kept before the delay, nor after the duration that follows it. A duration of 0 is no limit.
    double delaySeconds = 0;
    double durationSeconds = 0;
    /// Keeps only what lies inside the NVTX ranges of this name.
    std::string captureRange;
    /// Where it runs, as `ssh` takes it; empty for this machine.
    std::string host;
    /// Otherwise the recording ends with the program, though its children may run on.
    bool waitsForChildren = true;
    /// Samples of every thread's stack, so many a second.
    bool traceCpu = true;
    int sampleRateHz = 100;
    /// The operators, shapes and modules of a Python program that imports torch.
    bool tracePyTorch = false;
    bool traceMpi = false;

    bool operator==(const RunSettings&) const = default;
};

/// The year 2000. Older-looking times count from some other origin than the Unix epoch.
inline constexpr std::int64_t kEarliestEpochNs = 946'684'800'000'000'000;

struct SessionInfo {
    /// What made the data: "warpglass", "nvprof", "nvvp", "nsys", "ncu", "pytorch", "xla", "onnxruntime", "chrome",
    /// "simulation" or "merge".
    std::string source;
    /// For a merge, the sources of its parts. An empty one is unknown.
    std::vector<std::string> mergedFrom;
    bool simulated = false;
    /// False if the recording was cut short.
    bool complete = true;
    std::int64_t untimed = 0;
    /// 128 + N for signal N.
    MaybeInt exitStatus;
    /// Secrets are masked in a stored one.
    std::optional<RunSettings> run;
    /// Of a recording: the id of its spool folder.
    std::string spoolId;
    /// The NVIDIA driver's version, such as "580.95.05", and the newest CUDA that it supports, such as 13000.
    std::string driverVersion;
    MaybeInt driverCudaVersion;
    /// The source's own clock at session time 0.
    std::int64_t originNs = 0;
    /// Add to the source's clock to get nanoseconds since the Unix epoch.
    MaybeInt clockToEpochNs;

    [[nodiscard]] std::vector<std::string> profilers() const {
        return source == "merge" ? mergedFrom : std::vector{source};
    }
    [[nodiscard]] MaybeInt epochStartNs() const {
        return clockToEpochNs ? MaybeInt(originNs + *clockToEpochNs) : std::nullopt;
    }
};

} // namespace wg
