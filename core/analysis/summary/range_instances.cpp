#include "core/analysis/summary/range_instances.h"

#include "core/storage/event_filter.h"
#include "core/storage/index/range_projector.h"

#include <unordered_map>

namespace wg {
namespace {

using SpansByEvent = std::unordered_map<EventId, std::optional<TimeSpan>>;

/// The index keeps this only for ranges.
void addWorkOfOperators(SessionReader& reader, const std::vector<bool>& names, SpansByEvent& launched) {
    const Catalog& catalog = reader.session().catalog;
    const EventFilter filter{
        kindsWhere([](EventKind kind) { return isGpuWork(kind) || isApiCall(kind) || ownsWork(kind); })};
    LaunchCensus census;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t) {
        census.add(catalog.track(entry.track).process, entry);
    });
    StatsBuilder totals;
    RangeProjector projector(catalog, census, totals,
                             [&](const IndexEntry& range, std::int64_t, const Projection& work) {
                                 if (names[indexOf(range.name)]) {
                                     extend(launched[range.id], work.span);
                                 }
                             });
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

std::vector<RangeInstance> rangeInstances(SessionReader& reader, const std::vector<bool>& names) {
    SpansByEvent launched;
    if (std::ranges::any_of(reader.session().index.stats, [&](const NameStats& stats) {
            return names[indexOf(stats.name)] && stats.launchedNs > 0 &&
                   reader.session().catalog.name(stats.name).kind == EventKind::Operator;
        })) {
        addWorkOfOperators(reader, names, launched);
    }
    for (std::uint32_t id = 0; const Row& row : reader.session().index.rows) {
        if (const auto rowId = static_cast<RowId>(id++); row.kind == RowKind::GpuRanges) {
            reader.forEachBar(rowId, [&](const Bar& bar) {
                if (names[indexOf(bar.name)]) {
                    extend(launched[bar.event], bar.span);
                }
            });
        }
    }
    std::vector<RangeInstance> instances;
    forEachAllowed(
        reader, {kindsOf({EventKind::Range, EventKind::Operator}), names}, [&](const IndexEntry& entry, std::int64_t) {
            const auto work = launched.find(entry.id);
            instances.push_back({entry.track, entry.span, work == launched.end() ? std::nullopt : work->second});
        });
    return instances;
}

} // namespace wg
