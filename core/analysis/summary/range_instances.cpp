#include "core/analysis/summary/range_instances.h"

#include "core/storage/event_filter.h"
#include "core/storage/index/range_projector.h"

#include <bit>

namespace wg {
namespace {

/// The span of the work that each of some events launched. A table by id would be mostly empty, and a map too large.
class SpansByEvent {
public:
    explicit SpansByEvent(const PagedArray<EventId>& events) : m_spans({}, events.size()) {
        for (const EventId event : events) {
            m_blocks.resize(std::max(m_blocks.size(), indexOf(event) / kBlockIds + 1));
            m_blocks[indexOf(event) / kBlockIds].members |= bitOf(event);
        }
        for (std::size_t count = 0; Block & block : m_blocks) {
            block.earlier = std::exchange(count, count + static_cast<std::size_t>(std::popcount(block.members)));
        }
    }

    /// Other events are ignored.
    void add(EventId event, TimeSpan work) {
        if (indexOf(event) / kBlockIds < m_blocks.size() &&
            (m_blocks[indexOf(event) / kBlockIds].members & bitOf(event)) != 0) {
            extend(m_spans[numberOf(event)], work);
        }
    }
    [[nodiscard]] std::optional<TimeSpan> of(EventId event) const { return m_spans[numberOf(event)]; }

private:
    static constexpr std::size_t kBlockIds = 64;

    struct Block {
        std::uint64_t members = 0;
        /// How many there are in the blocks before it.
        std::size_t earlier = 0;
    };

    static std::uint64_t bitOf(EventId event) { return std::uint64_t{1} << (indexOf(event) % kBlockIds); }
    [[nodiscard]] std::size_t numberOf(EventId event) const {
        const Block& block = m_blocks[indexOf(event) / kBlockIds];
        return block.earlier + static_cast<std::size_t>(std::popcount(block.members & (bitOf(event) - 1)));
    }

    std::vector<Block> m_blocks;
    PagedArray<std::optional<TimeSpan>> m_spans;
};

/// The index keeps this only for ranges.
void addWorkOfOperators(SessionReader& reader, SpansByEvent& launched) {
    const Catalog& catalog = reader.session().catalog;
    const EventFilter filter{
        kindsWhere([](EventKind kind) { return isGpuWork(kind) || isApiCall(kind) || ownsWork(kind); })};
    LaunchCensus census;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t) {
        census.add(catalog.track(entry.track).process, entry);
    });
    StatsBuilder totals;
    RangeProjector projector(
        catalog, census, totals,
        [&](const IndexEntry& range, std::int64_t, const Projection& work) { launched.add(range.id, work.span); });
    forEachAllowed(reader, filter,
                   [&](const IndexEntry& entry, std::int64_t position) { projector.add(entry, position); });
    projector.finish();
}

} // namespace

std::vector<bool> rangesNamed(const Catalog& catalog, std::string_view name) {
    std::vector<bool> names(catalog.names.size());
    for (const bool isExact : {true, false}) {
        bool isFound = false;
        for (std::size_t id = 0; const Name& each : catalog.names) {
            if (ownsWork(each.kind) && (isExact ? std::string_view(each.full) : each.stem()) == name) {
                names[id] = isFound = true;
            }
            ++id;
        }
        if (isFound) {
            break;
        }
    }
    return names;
}

PagedArray<RangeInstance> rangeInstances(SessionReader& reader, const std::vector<bool>& names) {
    PagedArray<RangeInstance> instances;
    PagedArray<EventId> events;
    forEachAllowed(reader, {kindsOf({EventKind::Range, EventKind::Operator}), names},
                   [&](const IndexEntry& entry, std::int64_t) {
                       if (indexOf(entry.id) >= static_cast<std::size_t>(reader.session().index.events)) {
                           throwDamagedIndex();
                       }
                       instances.add({entry.track, entry.span});
                       events.add(entry.id);
                   });
    SpansByEvent launched(events);
    if (std::ranges::any_of(reader.session().index.stats, [&](const NameStats& stats) {
            return names[indexOf(stats.name)] && stats.launchedNs > 0 &&
                   reader.session().catalog.name(stats.name).kind == EventKind::Operator;
        })) {
        addWorkOfOperators(reader, launched);
    }
    for (std::uint32_t id = 0; const Row& row : reader.session().index.rows) {
        if (const auto rowId = static_cast<RowId>(id++); row.kind == RowKind::GpuRanges) {
            reader.forEachBar(rowId, [&](const Bar& bar) { launched.add(bar.event, bar.span); });
        }
    }
    for (std::size_t number = 0; number < instances.size(); ++number) {
        instances[number].gpu = launched.of(events[number]);
    }
    return instances;
}

} // namespace wg
