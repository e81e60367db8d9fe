#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// A spool is what one profiled process writes: a header, then fixed-size blocks of records. Each block has one writer,
/// which maps it and raises its byte count after every record. So a record is either whole or absent, it survives
/// SIGKILL, and a reader can follow a running program. The file is sparse: a process that writes little takes little
/// disk. Times are CLOCK_MONOTONIC nanoseconds.
namespace wg::spool {

// How the launcher talks to the collector.
inline constexpr const char* kFolderVariable = "WARPGLASS_SPOOL_DIR";
inline constexpr const char* kTraceGpuVariable = "WARPGLASS_TRACE_GPU";
inline constexpr const char* kTraceApiVariable = "WARPGLASS_TRACE_API";
inline constexpr const char* kTraceNvtxVariable = "WARPGLASS_TRACE_NVTX";
inline constexpr const char* kTraceMemoryVariable = "WARPGLASS_TRACE_MEMORY";
inline constexpr const char* kTraceUnifiedMemoryVariable = "WARPGLASS_TRACE_UNIFIED_MEMORY";
inline constexpr const char* kTracePowerVariable = "WARPGLASS_TRACE_POWER";
inline constexpr const char* kCallStacksVariable = "WARPGLASS_CALL_STACKS";
inline constexpr const char* kLineBufferedVariable = "WARPGLASS_LINE_BUFFERED";
inline constexpr const char* kCaptureRangeVariable = "WARPGLASS_CAPTURE_RANGE";
inline constexpr const char* kFromStartVariable = "WARPGLASS_PROFILE_FROM_START";
inline constexpr const char* kCuptiVariable = "WARPGLASS_CUPTI";

inline constexpr std::string_view kExtension = ".wgspool";
inline constexpr std::string_view kSamplesFileName = "samples.wgspool";
inline constexpr std::array<char, 8> kMagic{'W', 'G', 'S', 'P', 'O', 'O', 'L', '1'};
/// Both are multiples of the largest page size.
inline constexpr std::size_t kHeaderBytes = std::size_t{64} << 10U;
inline constexpr std::size_t kBlockBytes = std::size_t{256} << 10U;
/// Longer text is cut.
inline constexpr std::size_t kMaxTextBytes = std::size_t{192} << 10U;

struct FileHeader {
    std::array<char, 8> magic{};
    std::int64_t clockToEpochNs = 0;
    std::uint32_t pid = 0;
    /// CUPTI holds records that are lost unless the process flushes them.
    std::uint32_t isTracingCuda = 0;
    std::uint32_t hasFlushedAll = 0;
    /// The errno that ended the recording early, or 0.
    std::uint32_t writeError = 0;
    /// Set by the launcher before it stops the program.
    std::uint32_t isFlushRequested = 0;
    std::uint32_t hasRank = 0;
    std::array<char, 256> host{};
    /// With its secrets masked.
    std::array<char, 2048> command{};
    std::uint32_t rank = 0;
    /// Forked children that could make no spool of their own, and the pid and the errno of the last.
    std::uint32_t lostChildren = 0;
    std::uint32_t lostChildPid = 0;
    std::uint32_t lostChildError = 0;
    /// It is the launcher's, and holds the samples of all processes.
    std::uint32_t isOfSampler = 0;
    /// Where the program chooses what is kept, whether it wants the present.
    std::uint32_t isCaptureOpen = 0;
};

struct BlockHeader {
    static constexpr std::uint32_t kSealed = std::uint32_t{1} << 31U;
    /// Bytes of records that follow, with `kSealed` once no more will come.
    std::uint32_t state = 0;
    std::uint32_t unused = 0;
};
inline constexpr std::size_t kBlockCapacityBytes = kBlockBytes - sizeof(BlockHeader);

enum class RecordType : std::uint16_t {
    /// What unwritten bytes read as.
    None,
    Status,
    Text,
    Device,
    Context,
    Kernel,
    Transfer,
    Call,
    Sync,
    Overhead,
    Annotation,
    RangePop,
    RangeEnd,
    ObjectName,
    KernelLaunch,
    CounterValues,
    PcSamples,
    MemoryChange,
    UnifiedMemory,
    Sensor,
    LaunchStack,
    StackFrame,
    Symbol,
    EventRecord,
    CategoryName,
    PythonStackFrame,
    SampledProcess,
    SampledThread,
    SampledFrame,
    CpuSample,
    SamplingNote,
    /// These six are in pytorch_records.h.
    TorchStatus = 32,
    TorchThread,
    TorchDescription,
    TorchStack,
    TorchBegin,
    TorchEnd,
    /// These three are in mpi_records.h.
    MpiStatus = 48,
    MpiCall,
    MpiCompletion,
};

/// Followed by one of the structs below and then by text, padded to 8 bytes.
struct RecordHeader {
    RecordType type{};
    std::uint16_t fixedBytes = 0;
    std::uint32_t textBytes = 0;

    [[nodiscard]] constexpr std::size_t totalBytes() const {
        return (sizeof(RecordHeader) + fixedBytes + textBytes + 7) / 8 * 8;
    }
};

enum class StatusCode : std::uint32_t {
    None,
    /// `number` is CUPTI's version; the text is its path.
    CuptiLoaded,
    /// The text says where it was looked for.
    CuptiNotFound,
    /// The text names the other tool, if CUPTI does.
    OtherProfiler,
    /// `number` is the CUptiResult; the text names the call and the error.
    CuptiFailed,
    /// The same, but tracing goes on.
    CuptiComplaint,
    /// `number` is how many.
    RecordsDropped,
    CaptureOpened,
    /// Counters saw other kernels, or none, during a launch, so they were thrown away.
    LaunchNotIsolated,
    /// The program's own profiler took CUPTI's records. `number` is a time up to which all of them had come, or 0.
    CuptiTakenOver,
    /// `number` is how many seconds the exit waited for the GPU.
    GpuBusyAtExit,
    /// The program submitted NVTX events with timestamps of its own.
    DeferredNvtxEvents,
    /// After a fatal error. `number` is as for a takeover.
    CuptiShutDown,
};

struct Status {
    static constexpr RecordType kType = RecordType::Status;
    StatusCode code{};
    std::uint32_t unused = 0;
    std::int64_t number = 0;
};

/// Defines a name that later records refer to.
struct Text {
    static constexpr RecordType kType = RecordType::Text;
    std::uint64_t id = 0;
};

/// The text is its name.
struct Device {
    static constexpr RecordType kType = RecordType::Device;
    std::int64_t memoryBytes = 0, memoryBandwidthBytesPerS = 0;
    std::uint32_t id = 0, computeMajor = 0, computeMinor = 0, multiprocessors = 0, l2CacheBytes = 0, clockKhz = 0,
                  copyEngines = 0, warpSize = 0, maxWarpsPerSm = 0, maxBlocksPerSm = 0, registersPerSm = 0,
                  registersPerBlock = 0, sharedBytesPerSm = 0, sharedBytesPerBlock = 0, maxThreadsPerBlock = 0,
                  unused = 0;
};

struct Context {
    static constexpr RecordType kType = RecordType::Context;
    std::uint32_t id = 0, device = 0, nullStream = 0, unused = 0;
};

struct Work {
    std::int64_t startNs = 0, endNs = 0;
    std::uint32_t device = 0, context = 0, stream = 0, correlation = 0;
};

struct Kernel {
    static constexpr RecordType kType = RecordType::Kernel;
    Work work;
    std::int64_t graphNode = 0;
    std::uint32_t graph = 0, nameId = 0;
    std::array<std::int32_t, 3> grid{}, block{};
    std::array<std::uint32_t, 3> cluster{};
    std::int32_t staticSharedBytes = 0, dynamicSharedBytes = 0;
    std::uint32_t localBytesPerThread = 0, registers = 0, unused = 0;
};

/// A copy or a memset. Directions and memory kinds are CUPTI's numbers.
struct Transfer {
    static constexpr RecordType kType = RecordType::Transfer;
    Work work;
    std::int64_t bytes = 0, graphNode = 0;
    std::uint32_t graph = 0;
    /// -1 unless it is peer to peer.
    std::int32_t sourceDevice = -1, destinationDevice = -1;
    std::uint8_t isMemset = 0, direction = 0, sourceKind = 0, destinationKind = 0;
};

struct Call {
    static constexpr RecordType kType = RecordType::Call;
    std::int64_t startNs = 0, endNs = 0;
    std::uint32_t nameId = 0, thread = 0, correlation = 0, returnCode = 0, isDriver = 0;
    /// The collector made it, and not the program.
    std::uint32_t isOwn = 0;
};

struct Sync {
    static constexpr RecordType kType = RecordType::Sync;
    Work work;
    std::uint32_t type = 0, cudaEvent = 0;
};

/// The stream that a CUDA event was recorded on. It has the time of the call with its correlation.
struct EventRecord {
    static constexpr RecordType kType = RecordType::EventRecord;
    std::uint32_t context = 0, stream = 0, correlation = 0, cudaEvent = 0;
};

struct Overhead {
    static constexpr RecordType kType = RecordType::Overhead;
    std::int64_t startNs = 0, endNs = 0;
    /// `thread` is 0 if it belongs to none.
    std::uint32_t kind = 0, thread = 0;
};

enum class AnnotationKind : std::uint16_t { Mark, Push, Start };

/// The text is the domain's name, then the message. Carrying both keeps every thread's records self-contained.
struct Annotation {
    static constexpr RecordType kType = RecordType::Annotation;
    std::int64_t timeNs = 0;
    /// The range for `Start`, the domain for `Push`.
    std::uint64_t id = 0;
    std::uint32_t thread = 0, argb = 0, domainBytes = 0;
    AnnotationKind kind{};
    std::uint16_t hasColour = 0;
};

/// The text of this and the next, if there is any, renames the range.
struct RangePop {
    static constexpr RecordType kType = RecordType::RangePop;
    std::int64_t timeNs = 0;
    std::uint32_t thread = 0, domain = 0;
};

struct RangeEnd {
    static constexpr RecordType kType = RecordType::RangeEnd;
    std::int64_t timeNs = 0;
    std::uint64_t id = 0;
};

/// Follows an `Annotation`, `RangePop` or `RangeEnd` that has a category or a payload, and is followed by the values of
/// values.h. Both count as `fixedBytes`, so other events are no larger, and a reader that knows neither skips them.
struct AnnotationDetails {
    /// Categories are numbered within their domain. 0 is none.
    std::uint32_t domain = 0, category = 0;
    /// Entries, or whole payloads, that could not be read or did not fit.
    std::uint32_t lostValues = 0;
    std::uint32_t unused = 0;
};

template <typename Fixed>
struct Detailed {
    static constexpr RecordType kType = Fixed::kType;
    Fixed event;
    AnnotationDetails details;
};

/// The text is the name. Each thread repeats it before it uses a category, as the threads' records have no order.
struct CategoryName {
    static constexpr RecordType kType = RecordType::CategoryName;
    std::uint32_t domain = 0, category = 0;
};

enum class NamedObject : std::uint32_t {
    Thread,
    /// The kernel's name for a thread, which one from NVTX overrides.
    SystemThread,
    Stream,
};

struct ObjectName {
    static constexpr RecordType kType = RecordType::ObjectName;
    NamedObject object{};
    std::uint32_t id = 0;
};

/// An allocation of device or managed memory, or its release.
struct MemoryChange {
    static constexpr RecordType kType = RecordType::MemoryChange;
    std::int64_t timeNs = 0;
    std::uint64_t address = 0;
    std::int64_t bytes = 0;
    /// One outside the capture windows is not kept, but still counts towards what is in use.
    std::uint32_t device = 0, correlation = 0, isRelease = 0, isKept = 0;
};

enum class UnifiedMemoryKind : std::uint32_t { ToDevice, ToHost, BetweenDevices, CpuFault, GpuFaults };

struct UnifiedMemory {
    static constexpr RecordType kType = RecordType::UnifiedMemory;
    /// `amount` is bytes, or faults.
    std::int64_t startNs = 0, endNs = 0, amount = 0;
    UnifiedMemoryKind kind{};
    std::uint32_t device = 0;
};

enum class SensorKind : std::uint32_t { PowerMilliwatts, SmClockMhz, MemoryClockMhz, TemperatureCelsius };

struct Sensor {
    static constexpr RecordType kType = RecordType::Sensor;
    std::int64_t timeNs = 0, value = 0;
    SensorKind kind{};
    std::uint32_t device = 0;
};

struct LaunchStack {
    static constexpr RecordType kType = RecordType::LaunchStack;
    std::uint32_t correlation = 0, stack = 0;
};

/// Those of one stack come innermost first. The text is the path of the program or library.
struct StackFrame {
    static constexpr RecordType kType = RecordType::StackFrame;
    std::uint64_t offset = 0;
    std::uint32_t stack = 0, unused = 0;
};

/// Among the `StackFrame`s. The text is the function and the file, with a zero byte between them.
struct PythonStackFrame {
    static constexpr RecordType kType = RecordType::PythonStackFrame;
    std::uint32_t stack = 0, line = 0;
};

/// What a frame's address means, added when a spool leaves the machine that has the files. The text is the module, the
/// function and the file, with a zero byte between them. Inlined functions come first.
struct Symbol {
    static constexpr RecordType kType = RecordType::Symbol;
    std::uint64_t offset = 0;
    std::int64_t line = 0;
};

// The sampler writes these five, and nothing else. Ids are those that the process itself sees.

/// Before its samples, and again when it turns into another program. The text is its command, with secrets masked.
struct SampledProcess {
    static constexpr RecordType kType = RecordType::SampledProcess;
    std::uint32_t pid = 0;
    /// It has been described before. Otherwise an earlier process with its pid has ended.
    std::uint32_t isKnown = 0;
    std::uint32_t hasRank = 0, rank = 0;
};

/// The text is its name.
struct SampledThread {
    static constexpr RecordType kType = RecordType::SampledThread;
    std::uint32_t pid = 0, thread = 0;
};

/// The text is as for a `Symbol`. Ids count up from 0, and may start again.
struct SampledFrame {
    static constexpr RecordType kType = RecordType::SampledFrame;
    std::int64_t line = 0;
    std::uint32_t id = 0, isPython = 0;
};

/// The text is the ids of its frames, innermost first. It stands for its span and one period more.
struct CpuSample {
    static constexpr RecordType kType = RecordType::CpuSample;
    std::int64_t startNs = 0, endNs = 0;
    std::uint32_t pid = 0, thread = 0, periodNs = 0, isRunning = 0;
};

/// The text says what could not be sampled, and why.
struct SamplingNote {
    static constexpr RecordType kType = RecordType::SamplingNote;
    std::uint64_t unused = 0;
};

// A run that follows a `MeasurePlan` writes these, with statuses and texts, and nothing else.

/// Every launch of a planned kernel, measured or not, so that they can be counted against the timeline's.
struct KernelLaunch {
    static constexpr RecordType kType = RecordType::KernelLaunch;
    std::uint32_t nameId = 0;
    std::array<std::uint32_t, 3> grid{}, block{};
};

/// Of the launch before it. The text is a double for each counter of the plan: NaN where the chip has none.
struct CounterValues {
    static constexpr RecordType kType = RecordType::CounterValues;
    std::uint64_t unused = 0;
};

/// How often warps were found at one instruction in one state.
struct PcSamples {
    static constexpr RecordType kType = RecordType::PcSamples;
    std::uint64_t cubinCrc = 0, offset = 0;
    std::uint32_t kernelId = 0, functionId = 0, reasonId = 0, samples = 0;
};

} // namespace wg::spool
