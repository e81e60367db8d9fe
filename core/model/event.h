#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

namespace wg {

// Ids are dense and start at 0, so each one indexes a vector.
enum class EventId : std::uint32_t {};
enum class NameId : std::uint32_t {};
enum class TrackId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class DetailId : std::uint32_t {};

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
    /// One sample of a series.
    Counter = 15,
};
inline constexpr std::size_t kEventKindCount = 16;

constexpr bool isGpuWork(EventKind kind) {
    return kind == EventKind::Kernel || kind == EventKind::Memcpy || kind == EventKind::Memset ||
           kind == EventKind::Graph;
}
constexpr bool hasBytes(EventKind kind) {
    return kind == EventKind::Memcpy || kind == EventKind::Memset || kind == EventKind::Migration;
}
/// Bytes, or a number of faults.
constexpr bool hasAmount(EventKind kind) {
    return hasBytes(kind) || kind == EventKind::PageFault;
}
constexpr bool isApiCall(EventKind kind) {
    return kind == EventKind::RuntimeCall || kind == EventKind::DriverCall;
}
constexpr bool isAnnotation(EventKind kind) {
    return kind == EventKind::Range || kind == EventKind::OpenRange || kind == EventKind::Mark;
}

constexpr bool hasDuration(EventKind kind) {
    return kind != EventKind::Mark && kind != EventKind::OpenRange && kind != EventKind::Counter;
}

/// The kind as reports and SQL spell it.
constexpr std::string_view keyOf(EventKind kind) {
    switch (kind) {
    case EventKind::Kernel: return "kernel";
    case EventKind::Memcpy: return "memcpy";
    case EventKind::Memset: return "memset";
    case EventKind::RuntimeCall: return "runtime";
    case EventKind::DriverCall: return "driver";
    case EventKind::Range: return "range";
    case EventKind::OpenRange: return "open_range";
    case EventKind::Mark: return "mark";
    case EventKind::Sync: return "sync";
    case EventKind::Overhead: return "overhead";
    case EventKind::Operator: return "operator";
    case EventKind::PythonFrame: return "python";
    case EventKind::Migration: return "migration";
    case EventKind::PageFault: return "page_fault";
    case EventKind::Graph: return "graph";
    case EventKind::Counter: return "counter";
    }
    return "unknown";
}

/// A number that the source may not have given. Unknown is not zero.
using MaybeInt = std::optional<std::int64_t>;

/// Session times lie in [0, kMaxSessionNs), which leaves headroom for the arithmetic of the index.
inline constexpr std::int64_t kMaxSessionNs = std::int64_t{1} << 62;

struct TimeSpan {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;

    [[nodiscard]] constexpr std::int64_t durationNs() const { return endNs - startNs; }
    [[nodiscard]] constexpr TimeSpan united(TimeSpan other) const {
        return {std::min(startNs, other.startNs), std::max(endNs, other.endNs)};
    }
    /// Both are half open, except that an instant at the window's start lies inside it.
    [[nodiscard]] constexpr bool touches(TimeSpan window) const {
        return startNs < window.endNs && (endNs > window.startNs || startNs >= window.startNs);
    }
    [[nodiscard]] constexpr std::int64_t overlapNs(TimeSpan other) const {
        return std::max<std::int64_t>(std::min(endNs, other.endNs) - std::max(startNs, other.startNs), 0);
    }
    bool operator==(const TimeSpan&) const = default;
};

inline void extend(std::optional<TimeSpan>& total, TimeSpan span) {
    total = total ? total->united(span) : span;
}

/// For sums of non-negative values from a file, which may be absurd.
constexpr std::int64_t saturatingAdd(std::int64_t sum, std::int64_t value) {
    constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
    return value > kMax - sum ? kMax : sum + value;
}

struct Event {
    EventKind kind = EventKind::Kernel;
    TimeSpan span;
    TrackId track{};
    NameId name{};
    /// Ties a call to its GPU work within one process; 0 is none.
    std::uint32_t correlation = 0;
    /// A `Launch` for a kernel, a `Transfer` for a copy, memset, migration or graph.
    std::optional<DetailId> detail;
    /// Bytes, number of page faults, return code of a call, ARGB colour of an annotation, CUDA event of a
    /// synchronisation, or the bits of the double that a counter reads.
    MaybeInt value;

    bool operator==(const Event&) const = default;
};

inline std::optional<double> readingOf(const Event& event) {
    return event.kind == EventKind::Counter && event.value ? std::optional(std::bit_cast<double>(*event.value))
                                                           : std::nullopt;
}

struct StoredEvent : Event {
    EventId id{};
};

} // namespace wg
