#pragma once

#include "core/storage/index/bar.h"

#include <tuple>

namespace wg {

/// Time order: by start, then the longer first so that a range precedes what it encloses, then by arrival.
constexpr bool comesBefore(TimeSpan a, EventId aId, TimeSpan b, EventId bId) {
    return a.startNs != b.startNs ? a.startNs < b.startNs : std::tie(b.endNs, aId) < std::tie(a.endNs, bId);
}

/// What the index needs of an event, in 40 bytes, since every event is sorted in this form.
struct IndexEntry {
    static constexpr std::uint64_t kMaxValue = (std::uint64_t{1} << 56U) - 1;

    TimeSpan span;
    EventId id{};
    NameId name{};
    TrackId track{};
    std::uint32_t correlation = 0;
    /// Bytes or faults, the ARGB colour of an annotation, or the bits of a counter's reading as a float; otherwise 0.
    std::uint64_t value : 56 = 0;
    EventKind kind : 8 = EventKind::Kernel;

    static IndexEntry of(const Event& event, EventId id) {
        return {.span = event.span,
                .id = id,
                .name = event.name,
                .track = event.track,
                .correlation = event.correlation,
                .value = indexedValueOf(event) & kMaxValue,
                .kind = event.kind};
    }
    static std::uint64_t indexedValueOf(const Event& event) {
        constexpr double kMaxReading = std::numeric_limits<float>::max();
        switch (traitsOf(event.kind).value) {
        case ValueKind::Bytes:
        case ValueKind::Faults:
            return static_cast<std::uint64_t>(std::clamp<std::int64_t>(event.value.value_or(0), 0, kMaxValue));
        case ValueKind::Argb: return static_cast<std::uint32_t>(event.value.value_or(0));
        case ValueKind::Reading:
            return std::bit_cast<std::uint32_t>(
                static_cast<float>(std::clamp(readingOf(event).value_or(0), -kMaxReading, kMaxReading)));
        default: return 0;
        }
    }

    [[nodiscard]] std::int64_t amount() const { return hasAmount(kind) ? static_cast<std::int64_t>(value) : 0; }
    [[nodiscard]] Bar bar() const {
        return {span, id, name, isGpuWork(kind) ? static_cast<std::uint32_t>(track) : static_cast<std::uint32_t>(value),
                kind};
    }
    [[nodiscard]] bool isBefore(const IndexEntry& other) const { return comesBefore(span, id, other.span, other.id); }
};

} // namespace wg
