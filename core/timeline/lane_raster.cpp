#include "core/timeline/lane_raster.h"

namespace wg {
void LaneRaster::reset(const Viewport& viewport) {
    m_viewport = viewport;
    m_columns.assign(static_cast<std::size_t>(viewport.widthPx()), {});
    m_wideBars.clear();
}

std::pair<int, int> LaneRaster::columnsOf(TimeSpan span) const {
    const int left = m_viewport.columnOf(span.startNs);
    const int right = std::max(m_viewport.columnOf(span.endNs), left + 1);
    return {std::clamp(left, 0, m_viewport.widthPx()), std::min(right, m_viewport.widthPx())};
}

void LaneRaster::addWideBar(const Bar& bar, TimeSpan clip) {
    const auto [left, right] =
        columnsOf({std::max(bar.span.startNs, clip.startNs), std::min(bar.span.endNs, clip.endNs)});
    if (left >= right) {
        return;
    }
    for (PixelColumn& column :
         std::span(m_columns).first(static_cast<std::size_t>(right)).last(static_cast<std::size_t>(right - left))) {
        column = column.starts == 0 ? PixelColumn{&bar, 0, 1} : column;
    }
    if (!m_wideBars.empty() && *m_wideBars.back().bar == bar) {
        m_wideBars.back().rightPx = right;
    } else {
        m_wideBars.push_back({&bar, left, right});
    }
}

void LaneRaster::addBucket(const Bucket& bucket, TimeSpan span, float fill) {
    const auto [left, right] = columnsOf(span);
    for (int px = left; px < right; ++px) {
        m_columns[static_cast<std::size_t>(px)] = {&bucket.longest, bucket.starts, fill};
    }
}

void LaneRaster::add(const TileKey& key, const Tile& tile, TimeSpan clip) {
    for (const Bar& bar : tile.wideBars) {
        if (bar.span.touches(clip)) {
            addWideBar(bar, clip);
        }
    }
    // Narrow bars are drawn over the ends of wide ones, which keep at least one whole bucket to themselves.
    const float sharePerNs = 1.0F / static_cast<float>(key.bucketNs());
    auto wide = tile.wideBars.begin();
    for (const Bucket& bucket : tile.buckets) {
        TimeSpan span = key.bucketSpan(bucket.slot);
        if (!span.touches(clip)) {
            continue;
        }
        while (wide != tile.wideBars.end() && wide->span.endNs <= span.startNs) {
            ++wide;
        }
        std::int64_t busyNs = bucket.busyNs;
        for (auto bar = wide; bar != tile.wideBars.end() && bar->span.startNs < span.endNs; ++bar) {
            busyNs += bar->span.overlapNs(span);
        }
        // A nanosecond can be many pixels wide, but an instant is not.
        if (key.level == 0 && bucket.busyNs == 0) {
            span.endNs = span.startNs;
        }
        addBucket(bucket, span, std::min(static_cast<float>(busyNs) * sharePerNs, 1.0F));
    }
}

std::optional<PixelColumn> LaneRaster::hit(int px, int slackPx) const {
    for (int distance = 0; distance <= slackPx; ++distance) {
        for (const int candidate : {px - distance, px + distance}) {
            const auto index = static_cast<std::size_t>(candidate);
            if (index < m_columns.size() && m_columns[index].bar != nullptr) {
                return m_columns[index];
            }
        }
    }
    return std::nullopt;
}

} // namespace wg
