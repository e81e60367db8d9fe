#pragma once

#include "core/index/varint.h"
#include "core/model/event.h"

namespace wg {

enum class RowId : std::uint32_t {};

/// A row is split into lanes. Within a lane bars never overlap, so their starts and their ends are both sorted.
struct LaneId {
    RowId row{};
    std::uint32_t lane = 0;

    [[nodiscard]] std::int64_t key() const { return static_cast<std::int64_t>(indexOf(row) << 32U | lane); }
    bool operator==(const LaneId&) const = default;
};

/// What the timeline needs of an event.
struct Bar {
    TimeSpan span;
    EventId event{};
    NameId name{};
    /// What colours it besides its name: the ARGB that the program gave an annotation, or the track of GPU work.
    std::uint32_t tag = 0;
    EventKind kind = EventKind::Kernel;

    /// The span is half open, except that an instant at its start lies inside.
    [[nodiscard]] bool touches(TimeSpan window) const {
        return span.startNs < window.endNs && (span.endNs > window.startNs || span.startNs >= window.startNs);
    }
    bool operator==(const Bar&) const = default;
};

inline Bar barOf(const Event& event, EventId id) {
    const auto tag = isGpuWork(event.kind)      ? static_cast<std::uint32_t>(event.track)
                     : isAnnotation(event.kind) ? static_cast<std::uint32_t>(event.value.value_or(0))
                                                : 0;
    return {event.span, id, event.name, tag, event.kind};
}

/// Writes or reads a run of bars, each as its difference from the one before.
class BarCodec {
public:
    void write(ByteBuffer& out, const Bar& bar) {
        const bool isRestyled = bar.kind != m_last.kind || bar.tag != m_last.tag;
        putVarint(out, indexOf(bar.name) << 1U | static_cast<std::size_t>(isRestyled));
        if (isRestyled) {
            putVarint(out, std::uint64_t{bar.tag} << 4U | indexOf(bar.kind));
        }
        putVarint(out, zigzag(bar.span.startNs - m_last.span.endNs));
        putVarint(out, static_cast<std::uint64_t>(bar.span.durationNs()));
        putVarint(out, zigzag(static_cast<std::int64_t>(bar.event) - static_cast<std::int64_t>(m_last.event)));
        m_last = bar;
    }

    const Bar& read(VarintReader& in, std::size_t nameCount) {
        const std::uint64_t head = in.nextBelow(nameCount * 2);
        m_last.name = static_cast<NameId>(head >> 1U);
        if ((head & 1U) != 0) {
            const std::uint64_t style = in.next();
            m_last.kind = static_cast<EventKind>(std::min<std::uint64_t>(style & 15U, kEventKindCount - 1));
            m_last.tag = static_cast<std::uint32_t>(style >> 4U);
        }
        const std::uint64_t start =
            static_cast<std::uint64_t>(m_last.span.endNs) + static_cast<std::uint64_t>(unzigzag(in.next()));
        if (start >= kMaxSessionNs) {
            throwDamagedIndex();
        }
        m_last.span = {static_cast<std::int64_t>(start),
                       static_cast<std::int64_t>(start + in.nextBelow(kMaxSessionNs - start))};
        m_last.event = static_cast<EventId>(indexOf(m_last.event) + static_cast<std::size_t>(unzigzag(in.next())));
        return m_last;
    }

private:
    Bar m_last;
};

} // namespace wg
