#pragma once

#include "core/model/event_kinds.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace wg {

// Ids are dense and start at 0, so each one indexes a vector.
enum class EventId : std::uint32_t {};
enum class NameId : std::uint32_t {};
enum class TrackId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class DetailId : std::uint32_t {};
enum class StackId : std::uint32_t {};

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
    /// What these three hold depends on the kind; see `KindTraits`.
    std::optional<DetailId> detail;
    /// A reading is the bits of a double.
    MaybeInt value;
    std::optional<StackId> stack;

    bool operator==(const Event&) const = default;
};

inline std::optional<double> readingOf(const Event& event) {
    return event.kind == EventKind::Counter && event.value ? std::optional(std::bit_cast<double>(*event.value))
                                                           : std::nullopt;
}

/// Of an event that is an instant as a rule, but not as a sample of a whole wait.
constexpr bool lasts(EventKind kind, TimeSpan span) {
    return !isInstant(kind) || (kind == EventKind::CpuSample && span.durationNs() > 0);
}

struct StoredEvent : Event {
    EventId id{};
};

/// Says that one event led to another, as a forward operator does to its backward one.
struct EventLink {
    EventId from{};
    EventId to{};
    /// The producer's word for it, such as "fwdbwd".
    std::string kind;
};

} // namespace wg
