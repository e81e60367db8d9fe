#include "core/storage/untraced_spans.h"

#include "core/storage/index/lane_cursor.h"

#include <set>

namespace wg {
namespace {

std::vector<UntracedSpan> withoutOverlaps(std::vector<UntracedSpan> spans) {
    std::ranges::sort(spans, {}, [](const UntracedSpan& each) { return std::pair(each.process, each.span.startNs); });
    std::vector<UntracedSpan> apart;
    for (const UntracedSpan& each : spans) {
        if (!apart.empty() && apart.back().process == each.process && each.span.startNs < apart.back().span.endNs) {
            apart.back().span = apart.back().span.united(each.span);
        } else {
            apart.push_back(each);
        }
    }
    return apart;
}

} // namespace

std::vector<UntracedSpan> readUntracedSpans(const Database& database, const Catalog& catalog, const IndexTop& index) {
    std::set<NameId> markers;
    for (const NameStats& stats : index.stats) {
        if (catalog.name(stats.name).meaning.isUntraced) {
            markers.insert(stats.name);
        }
    }
    if (markers.empty()) {
        return {};
    }
    std::vector<UntracedSpan> spans;
    LaneCursor cursor(database, catalog.names.size());
    for (std::uint32_t id = 0; const Row& row : index.rows) {
        for (std::uint32_t lane = 0; row.kind == RowKind::Overhead && lane < row.lanes; ++lane) {
            cursor.seek({static_cast<RowId>(id), lane}, 0);
            while (const Bar* bar = cursor.next()) {
                if (markers.contains(bar->name)) {
                    spans.push_back({catalog.track(row.track).process, bar->span, bar->name});
                }
            }
        }
        ++id;
    }
    return withoutOverlaps(std::move(spans));
}

} // namespace wg
