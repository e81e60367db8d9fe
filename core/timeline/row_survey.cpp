#include "core/timeline/row_survey.h"

#include "core/timeline/lane_raster.h"

#include <algorithm>
#include <bit>

namespace wg {
namespace {

constexpr std::uint32_t kMostSurveyedLanes = 256;

} // namespace

const std::vector<RowUse>& RowSurvey::lanesOf(RowId id) {
    const auto [found, isNew] = m_rows.try_emplace(id);
    if (const Row& row = m_reader.session().index.row(id);
        isNew && row.span.startNs <= m_stretch.endNs && row.span.endNs >= m_stretch.startNs) {
        for (std::uint32_t lane = 0; lane < std::min(row.lanes, kMostSurveyedLanes); ++lane) {
            found->second.push_back(read({id, lane}));
        }
    }
    return found->second;
}

RowUse RowSurvey::totalOf(RowId id) {
    RowUse total;
    for (const RowUse& lane : lanesOf(id)) {
        total.events += lane.events;
        total.busyNs = saturatingAdd(total.busyNs, lane.busyNs);
        total.namedNs = saturatingAdd(total.namedNs, lane.namedNs);
    }
    return total;
}

bool RowSurvey::isSought(NameId name) const {
    if (!m_sought) {
        return false;
    }
    const Name& sought = m_reader.session().catalog.name(*m_sought);
    const Name& own = m_reader.session().catalog.name(name);
    return name == *m_sought || (m_isSeries && own.kind == sought.kind && own.stem() == sought.stem());
}

RowUse RowSurvey::read(LaneId lane) {
    const auto bucketNs = static_cast<std::uint64_t>(m_stretch.durationNs()) / kTileBuckets / 2;
    const int level = std::min(static_cast<int>(std::bit_width(bucketNs)), kTopLevel);
    RowUse use;
    const auto add = [&](const Bar& longest, std::int64_t events, std::int64_t busyNs) {
        use.events += events;
        use.busyNs += busyNs;
        if (const std::int64_t ns = longest.span.overlapNs(m_stretch); ns >= use.longestNs) {
            use.longestNs = ns;
            use.longest = longest.name;
        }
        use.namedNs += isSought(longest.name) ? busyNs : 0;
    };
    const auto [first, last] = tilesOf(m_stretch, level);
    for (TileKey key{lane, level, first}; key.index <= last; ++key.index) {
        const Tile tile = m_reader.tile(key);
        const TimeSpan part{std::max(key.span().startNs, m_stretch.startNs),
                            std::min(key.span().endNs, m_stretch.endNs)};
        for (const Bar& bar : tile.wideBars) {
            if (bar.span.touches(part)) {
                const bool isCounted = key.index > first && bar.span.startNs < part.startNs;
                add(bar, isCounted ? 0 : 1, bar.span.overlapNs(part));
            }
        }
        for (const Bucket& bucket : tile.buckets) {
            if (key.bucketSpan(bucket.slot).touches(part)) {
                add(bucket.longest, bucket.starts, bucket.busyNs);
            }
        }
    }
    return use;
}

} // namespace wg
