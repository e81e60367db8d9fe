#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

// What each kind of event is. The index, the SQL views, the timeline, the lists and the Chrome export follow from the
// two tables here.
namespace wg {

template <typename Id>
constexpr std::size_t indexOf(Id id) {
    static_assert(std::is_enum_v<Id>);
    return static_cast<std::size_t>(id);
}

/// These numbers are stored in sessions.
enum class EventKind : std::uint8_t {
    Kernel = 0,
    Memcpy = 1,
    Memset = 2,
    RuntimeCall = 3,
    DriverCall = 4,
    Range = 5,
    OpenRange = 6, ///< Never closed; it runs to the last moment known of its process.
    Mark = 7,
    Sync = 8,
    Overhead = 9,
    /// Of a framework such as PyTorch.
    Operator = 10,
    PythonFrame = 11,
    /// Unified memory moving between processors.
    Migration = 12,
    PageFault = 13,
    /// One launch of a CUDA graph whose nodes were not traced.
    Graph = 14,
    /// One reading of a series.
    Counter = 15,
    /// Of the OS, MPI, cuBLAS and the like. Its track's domain names the library.
    LibraryCall = 16,
    /// Where a thread was at one moment, or throughout one wait. It is named after its innermost function.
    CpuSample = 17,
};

/// These numbers are stored in the index.
enum class RowKind : std::uint8_t {
    Ranges,
    Marks,
    RuntimeApi,
    DriverApi,
    Overhead,
    /// The union of a device's work. Its bars are stretches of busy time, not events.
    DeviceBusy,
    Compute,
    /// Copies in one direction, memsets, or whole graphs.
    Transfers,
    Sync,
    Stream,
    /// The launches of one kernel on one device.
    Kernel,
    /// Ranges, each drawn over the work that it launched on one device.
    GpuRanges,
    Operators,
    Python,
    /// Migrations in one direction, or page faults.
    UnifiedMemory,
    /// One series. Each reading's bar lasts until the next.
    Counter,
    LibraryCalls,
    CpuSamples,
};

/// Which events of its kinds share one row.
enum class RowScope : std::uint8_t {
    Track,
    /// Those of one device; or, with no device, of one process.
    Device,
    /// Those of one name there.
    Name,
};

struct RowTraits {
    RowKind kind = RowKind::Ranges;
    RowScope scope = RowScope::Track;
    /// Empty if it is called after its name, stream or device.
    std::string_view title;
};

inline constexpr auto kRowKinds = std::to_array<RowTraits>({
    {RowKind::Ranges, RowScope::Track, "Ranges"},
    {RowKind::Marks, RowScope::Track, "Marks"},
    {RowKind::RuntimeApi, RowScope::Track, "Runtime API"},
    {RowKind::DriverApi, RowScope::Track, "Driver API"},
    {RowKind::Overhead, RowScope::Device, "Profiler overhead"},
    {RowKind::DeviceBusy, RowScope::Device, ""},
    {RowKind::Compute, RowScope::Device, "Compute"},
    {RowKind::Transfers, RowScope::Name, ""},
    {RowKind::Sync, RowScope::Device, "Synchronisation"},
    {RowKind::Stream, RowScope::Track, ""},
    {RowKind::Kernel, RowScope::Name, ""},
    {RowKind::GpuRanges, RowScope::Device, "Ranges on the GPU"},
    {RowKind::Operators, RowScope::Track, "Operators"},
    {RowKind::Python, RowScope::Track, "Python"},
    {RowKind::UnifiedMemory, RowScope::Name, ""},
    {RowKind::Counter, RowScope::Name, ""},
    {RowKind::LibraryCalls, RowScope::Track, "Library calls"},
    {RowKind::CpuSamples, RowScope::Track, "CPU samples"},
});

enum class SummaryGroup : std::uint8_t { Gpu, Api, Ranges, Operators, UnifiedMemory };

enum class Timing : std::uint8_t { Interval, Instant, Unclosed };

/// What `Event::value` holds.
enum class ValueKind : std::uint8_t { None, Bytes, Faults, ReturnCode, Argb, CudaEvent, Reading, ThreadState };

/// What else is stored with an event: `Event::detail` for the first two, and `Event::stack` for the last.
enum class DetailKind : std::uint8_t { None, Launch, Transfer, Stack };

/// What an event is to the launches that its thread makes inside it.
enum class Nesting : std::uint8_t {
    None,
    /// It is one of their ancestors in `launched_within`.
    Encloses,
    /// The index also adds their GPU work up for it.
    OwnsWork,
};

struct KindTraits {
    EventKind kind = EventKind::Kernel;
    /// As reports spell it.
    std::string_view key;
    std::string_view title;
    /// The choice in the Events panel that lists it. Kinds may share one.
    std::string_view listedAs;
    std::string_view chromeCategory;
    /// Its SQL view, and the columns of that after those that all events have. Kinds may share one.
    std::string_view view;
    std::string_view viewColumns;
    RowKind row = RowKind::Ranges;
    std::optional<SummaryGroup> group;
    Timing timing = Timing::Interval;
    Nesting nesting = Nesting::None;
    ValueKind value = ValueKind::None;
    DetailKind detail = DetailKind::None;
};

// clang-format off
inline constexpr auto kEventKinds = std::to_array<KindTraits>({
    {.kind = EventKind::Kernel, .key = "kernel", .title = "Kernel", .listedAs = "Kernels", .chromeCategory = "kernel",
     .view = "kernels",
     .viewColumns = "device context stream correlation short_name mangled_name grid_x grid_y grid_z block_x block_y "
                    "block_z registers static_shared_bytes dynamic_shared_bytes local_bytes_per_thread cluster_x "
                    "cluster_y cluster_z graph graph_node",
     .row = RowKind::Stream, .group = SummaryGroup::Gpu, .detail = DetailKind::Launch},
    {.kind = EventKind::Memcpy, .key = "memcpy", .title = "Copy", .listedAs = "Copies and memsets",
     .chromeCategory = "gpu_memcpy", .view = "memcpys",
     .viewColumns = "device context stream correlation bytes direction source_kind destination_kind source_device "
                    "destination_device graph graph_node",
     .row = RowKind::Stream, .group = SummaryGroup::Gpu, .value = ValueKind::Bytes, .detail = DetailKind::Transfer},
    {.kind = EventKind::Memset, .key = "memset", .title = "Memset", .listedAs = "Copies and memsets",
     .chromeCategory = "gpu_memset", .view = "memsets",
     .viewColumns = "device context stream correlation bytes destination_kind graph graph_node",
     .row = RowKind::Stream, .group = SummaryGroup::Gpu, .value = ValueKind::Bytes, .detail = DetailKind::Transfer},
    {.kind = EventKind::RuntimeCall, .key = "runtime", .title = "Runtime call", .listedAs = "API calls",
     .chromeCategory = "cuda_runtime", .view = "api_calls", .viewColumns = "thread correlation api return_code",
     .row = RowKind::RuntimeApi, .group = SummaryGroup::Api, .value = ValueKind::ReturnCode},
    {.kind = EventKind::DriverCall, .key = "driver", .title = "Driver call", .listedAs = "API calls",
     .chromeCategory = "cuda_driver", .view = "api_calls", .viewColumns = "thread correlation api return_code",
     .row = RowKind::DriverApi, .group = SummaryGroup::Api, .value = ValueKind::ReturnCode},
    {.kind = EventKind::Range, .key = "range", .title = "Range", .listedAs = "Ranges and marks",
     .chromeCategory = "user_annotation", .view = "ranges", .viewColumns = "thread domain argb",
     .row = RowKind::Ranges, .group = SummaryGroup::Ranges, .nesting = Nesting::OwnsWork, .value = ValueKind::Argb},
    {.kind = EventKind::OpenRange, .key = "open_range", .title = "Unclosed range", .listedAs = "Ranges and marks",
     .chromeCategory = "open_range", .view = "open_ranges", .viewColumns = "thread domain argb",
     .row = RowKind::Ranges, .timing = Timing::Unclosed, .value = ValueKind::Argb},
    {.kind = EventKind::Mark, .key = "mark", .title = "Mark", .listedAs = "Ranges and marks",
     .chromeCategory = "mark", .view = "marks", .viewColumns = "thread domain argb",
     .row = RowKind::Marks, .timing = Timing::Instant, .value = ValueKind::Argb},
    {.kind = EventKind::Sync, .key = "sync", .title = "Synchronisation", .listedAs = "Synchronisations",
     .chromeCategory = "cuda_sync", .view = "syncs", .viewColumns = "device context stream correlation cuda_event",
     .row = RowKind::Sync, .value = ValueKind::CudaEvent},
    {.kind = EventKind::Overhead, .key = "overhead", .title = "Profiler overhead", .listedAs = "Profiler overhead",
     .chromeCategory = "overhead", .view = "overheads", .viewColumns = "thread",
     .row = RowKind::Overhead},
    {.kind = EventKind::Operator, .key = "operator", .title = "Operator", .listedAs = "Operators",
     .chromeCategory = "cpu_op", .view = "operators", .viewColumns = "thread",
     .row = RowKind::Operators, .group = SummaryGroup::Operators, .nesting = Nesting::OwnsWork},
    {.kind = EventKind::PythonFrame, .key = "python", .title = "Python frame", .listedAs = "Python frames",
     .chromeCategory = "python_function", .view = "python_frames", .viewColumns = "thread",
     .row = RowKind::Python, .nesting = Nesting::Encloses},
    {.kind = EventKind::Migration, .key = "migration", .title = "Migration", .listedAs = "Unified memory",
     .chromeCategory = "gpu_migration", .view = "migrations", .viewColumns = "device bytes direction",
     .row = RowKind::UnifiedMemory, .group = SummaryGroup::UnifiedMemory, .value = ValueKind::Bytes,
     .detail = DetailKind::Transfer},
    {.kind = EventKind::PageFault, .key = "page_fault", .title = "Page faults", .listedAs = "Unified memory",
     .chromeCategory = "page_fault", .view = "page_faults", .viewColumns = "device faults",
     .row = RowKind::UnifiedMemory, .group = SummaryGroup::UnifiedMemory, .value = ValueKind::Faults},
    {.kind = EventKind::Graph, .key = "graph", .title = "Graph launch", .listedAs = "Graph launches",
     .chromeCategory = "gpu_graph", .view = "graphs", .viewColumns = "device context stream correlation graph",
     .row = RowKind::Stream, .group = SummaryGroup::Gpu, .detail = DetailKind::Transfer},
    {.kind = EventKind::Counter, .key = "counter", .title = "Counter", .listedAs = "Counters",
     .chromeCategory = "counter", .view = "counters", .viewColumns = "value device correlation unit",
     .row = RowKind::Counter, .timing = Timing::Instant, .value = ValueKind::Reading},
    {.kind = EventKind::LibraryCall, .key = "library_call", .title = "Library call", .listedAs = "Library calls",
     .chromeCategory = "library_call", .view = "library_calls", .viewColumns = "thread library stack",
     .row = RowKind::LibraryCalls, .nesting = Nesting::Encloses, .detail = DetailKind::Stack},
    {.kind = EventKind::CpuSample, .key = "sample", .title = "CPU sample", .listedAs = "CPU samples",
     .chromeCategory = "cpu_sample", .view = "samples", .viewColumns = "thread time_ns stack state period_ns",
     .row = RowKind::CpuSamples, .timing = Timing::Instant, .value = ValueKind::ThreadState,
     .detail = DetailKind::Stack},
});
// clang-format on

inline constexpr std::size_t kEventKindCount = kEventKinds.size();
inline constexpr std::size_t kRowKindCount = kRowKinds.size();

constexpr bool isInOrderOfKinds(const auto& table) {
    for (std::size_t position = 0; position < table.size(); ++position) {
        if (indexOf(table[position].kind) != position) {
            return false;
        }
    }
    return true;
}
static_assert(isInOrderOfKinds(kEventKinds) && isInOrderOfKinds(kRowKinds));

constexpr const KindTraits& traitsOf(EventKind kind) {
    return kEventKinds[indexOf(kind)];
}
constexpr const RowTraits& traitsOf(RowKind kind) {
    return kRowKinds[indexOf(kind)];
}

constexpr std::string_view keyOf(EventKind kind) {
    return traitsOf(kind).key;
}
constexpr std::optional<SummaryGroup> summaryGroupOf(EventKind kind) {
    return traitsOf(kind).group;
}
constexpr bool isGpuWork(EventKind kind) {
    return traitsOf(kind).row == RowKind::Stream;
}
constexpr bool isApiCall(EventKind kind) {
    return traitsOf(kind).value == ValueKind::ReturnCode;
}
constexpr bool isAnnotation(EventKind kind) {
    return traitsOf(kind).value == ValueKind::Argb;
}
constexpr bool hasBytes(EventKind kind) {
    return traitsOf(kind).value == ValueKind::Bytes;
}
/// Bytes, or a number of faults.
constexpr bool hasAmount(EventKind kind) {
    return hasBytes(kind) || traitsOf(kind).value == ValueKind::Faults;
}
constexpr bool hasDuration(EventKind kind) {
    return traitsOf(kind).timing == Timing::Interval;
}
constexpr bool isInstant(EventKind kind) {
    return traitsOf(kind).timing == Timing::Instant;
}
constexpr bool ownsWork(EventKind kind) {
    return traitsOf(kind).nesting == Nesting::OwnsWork;
}

} // namespace wg
