#pragma once

#include "core/storage/index/index_entry.h"

#include <array>

// All events in time order, in pages, under a tree whose nodes sum up what lies beneath them.
namespace wg {

inline constexpr std::int64_t kOrderFanOut = 8;

/// Both ends included; empty at first.
struct CorrelationBounds {
    std::uint32_t least = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t greatest = 0;

    void add(CorrelationBounds other) { *this = {std::min(least, other.least), std::max(greatest, other.greatest)}; }
    [[nodiscard]] bool holds(std::uint32_t correlation) const {
        return least <= correlation && correlation <= greatest;
    }
};

/// A run of events. Level 0 is one page.
struct OrderNode {
    int level = 0;
    std::int64_t number = 0;
    /// In time order; the end is one past the last.
    std::int64_t firstPosition = 0;
    std::int64_t endPosition = 0;
    /// From the first start to the latest end.
    TimeSpan span;
    /// Correlations grow with time, so these find an event's partners without an SQL index.
    CorrelationBounds calls;
    CorrelationBounds gpuWork;

    static std::int64_t keyOf(int level, std::int64_t number) { return std::int64_t{level} << 32U | number; }
};

struct NameTotal {
    NameId name{};
    /// A name's ranges are counted apart from its open ones.
    EventKind kind = EventKind::Kernel;
    std::int64_t events = 0;
    std::int64_t totalNs = 0;
    /// Or page faults.
    std::int64_t bytes = 0;
};

/// Adds up totals by name, in time that does not depend on how many names there are.
class NameTally {
public:
    explicit NameTally(std::size_t nameCount) : m_slots(nameCount * 2) {}

    void add(const NameTotal& part) {
        std::uint32_t& slot = m_slots[keyOf(part)];
        if (slot == 0) {
            m_totals.push_back(part);
            slot = static_cast<std::uint32_t>(m_totals.size());
            return;
        }
        NameTotal& total = m_totals[slot - 1];
        total.events += part.events;
        total.totalNs = saturatingAdd(total.totalNs, part.totalNs);
        total.bytes = saturatingAdd(total.bytes, part.bytes);
    }
    /// Leaves it empty.
    std::vector<NameTotal> take() {
        for (const NameTotal& total : m_totals) {
            m_slots[keyOf(total)] = 0;
        }
        return std::exchange(m_totals, {});
    }

private:
    static std::size_t keyOf(const NameTotal& total) {
        return indexOf(total.name) * 2 + (total.kind == EventKind::OpenRange ? 1 : 0);
    }

    std::vector<std::uint32_t> m_slots;
    std::vector<NameTotal> m_totals;
};

/// Writes or reads the entries of a page. Sources deliver each kind nearly in order, so most fields are coded against
/// the last entry of the same kind. Colours and readings are left out.
class EntryCodec {
public:
    void write(ByteWriter& out, const IndexEntry& entry) {
        Last& last = m_lastOfKind[indexOf(entry.kind)];
        const bool hasMoved = std::exchange(last.track, entry.track) != entry.track;
        out.put((stepTo(last.id, static_cast<std::uint32_t>(entry.id)) << 1U | (hasMoved ? 1U : 0U)) << kKindBits |
                indexOf(entry.kind));
        if (hasMoved) {
            out.put(indexOf(entry.track));
        }
        out.put(indexOf(entry.name));
        out.put(static_cast<std::uint64_t>(entry.span.startNs - std::exchange(m_startNs, entry.span.startNs)));
        out.put(static_cast<std::uint64_t>(entry.span.durationNs()));
        out.put(stepTo(last.correlation, entry.correlation));
        if (hasAmount(entry.kind)) {
            out.put(entry.value);
        }
    }

    [[gnu::always_inline]] void read(VarintReader& in, std::size_t nameCount, std::size_t trackCount,
                                     IndexEntry& entry) {
        const std::uint64_t head = in.next();
        const auto kind =
            static_cast<EventKind>(std::min<std::uint64_t>(head % (1U << kKindBits), kEventKindCount - 1));
        Last& last = m_lastOfKind[indexOf(kind)];
        if ((head >> kKindBits & 1U) != 0) {
            last.track = static_cast<TrackId>(in.nextBelow(trackCount));
        }
        entry.id = static_cast<EventId>(stepBy(last.id, head >> (kKindBits + 1)));
        entry.track = last.track;
        entry.name = static_cast<NameId>(in.nextBelow(nameCount));
        m_startNs += static_cast<std::int64_t>(in.nextBelow(static_cast<std::uint64_t>(kMaxSessionNs - m_startNs)));
        entry.span = {m_startNs, m_startNs + static_cast<std::int64_t>(
                                                 in.nextBelow(static_cast<std::uint64_t>(kMaxSessionNs - m_startNs)))};
        entry.correlation = stepBy(last.correlation, in.next());
        entry.value = (hasAmount(kind) ? in.next() : 0) & IndexEntry::kMaxValue;
        entry.kind = kind;
    }

private:
    struct Last {
        std::uint32_t id = 0;
        std::uint32_t correlation = 0;
        TrackId track{};
    };

    /// A step of one is coded as 0.
    static std::uint64_t stepTo(std::uint32_t& last, std::uint32_t next) {
        return zigzag(static_cast<std::int32_t>(next - std::exchange(last, next) - 1));
    }
    static std::uint32_t stepBy(std::uint32_t& last, std::uint64_t step) {
        return last += static_cast<std::uint32_t>(unzigzag(step)) + 1;
    }

    std::array<Last, kEventKindCount> m_lastOfKind{};
    std::int64_t m_startNs = 0;
};

} // namespace wg
