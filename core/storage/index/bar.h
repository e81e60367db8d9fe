#pragma once

#include "core/model/event.h"
#include "core/storage/index/varint.h"

namespace wg {

enum class RowId : std::uint32_t {};

/// How many bits the index gives the kind of an event.
inline constexpr unsigned kKindBits = 5;
static_assert(kEventKindCount <= 1U << kKindBits);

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
    /// What it is drawn by besides its name: the ARGB that the program gave an annotation, the track of GPU work, or a
    /// counter's reading.
    std::uint32_t tag = 0;
    EventKind kind = EventKind::Kernel;

    [[nodiscard]] float reading() const { return std::bit_cast<float>(tag); }
    bool operator==(const Bar&) const = default;
};

/// Writes or reads a run of bars, each as its difference from the one before.
class BarCodec {
public:
    void write(ByteWriter& out, const Bar& bar) {
        const bool isRestyled = bar.kind != m_last.kind || bar.tag != m_last.tag;
        const std::int64_t eventStep = static_cast<std::int64_t>(bar.event) - static_cast<std::int64_t>(m_last.event);
        const bool hasNewStep = std::exchange(m_eventStep, eventStep) != eventStep;
        out.put(zigzag(static_cast<std::int64_t>(bar.name) - static_cast<std::int64_t>(m_last.name)) << 2U |
                (isRestyled ? kRestyled : 0) | (hasNewStep ? kNewStep : 0));
        if (hasNewStep) {
            out.put(zigzag(eventStep));
        }
        if (isRestyled) {
            out.put(std::uint64_t{bar.tag} << kKindBits | indexOf(bar.kind));
        }
        out.put(zigzag(bar.span.startNs - m_last.span.endNs));
        out.put(static_cast<std::uint64_t>(bar.span.durationNs()));

        m_last = bar;
    }

    [[gnu::always_inline]] const Bar& read(VarintReader& in, std::size_t nameCount) {
        const std::uint64_t head = in.next();
        m_last.name = static_cast<NameId>(indexOf(m_last.name) + static_cast<std::size_t>(unzigzag(head >> 2U)));
        if ((head & kNewStep) != 0) {
            m_eventStep = unzigzag(in.next());
        }
        if ((head & kRestyled) != 0) {
            const std::uint64_t style = in.next();
            m_last.kind =
                static_cast<EventKind>(std::min<std::uint64_t>(style % (1U << kKindBits), kEventKindCount - 1));
            m_last.tag = static_cast<std::uint32_t>(style >> kKindBits);
        }
        const std::uint64_t start =
            static_cast<std::uint64_t>(m_last.span.endNs) + static_cast<std::uint64_t>(unzigzag(in.next()));
        if (start >= kMaxSessionNs || indexOf(m_last.name) >= nameCount) {
            throwDamagedIndex();
        }
        m_last.span = {static_cast<std::int64_t>(start),
                       static_cast<std::int64_t>(start + in.nextBelow(kMaxSessionNs - start))};
        m_last.event = static_cast<EventId>(indexOf(m_last.event) + static_cast<std::size_t>(m_eventStep));
        return m_last;
    }

private:
    static constexpr std::uint64_t kRestyled = 1;
    static constexpr std::uint64_t kNewStep = 2;

    Bar m_last;
    /// Programs loop, so ids mostly advance as they did last time.
    std::int64_t m_eventStep = 0;
};

} // namespace wg
