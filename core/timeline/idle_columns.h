#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/timeline/lane_raster.h"
#include "core/timeline/viewport.h"

#include <span>

namespace wg {

/// Why the GPU was idle within one pixel.
struct IdleColumn {
    /// The longest of the main cause. Null where it was busy throughout.
    const bottlenecks::Gap* gap = nullptr;
    /// From 0 to 1.
    double idleShare = 0;
};

std::vector<IdleColumn> idleColumns(std::span<const bottlenecks::Gap> gaps, const Viewport& viewport);

/// A long run's short gaps are merged, and know only their total. The GPU's `busy` columns say where they lie.
void sharpenMergedGaps(std::span<IdleColumn> columns, std::span<const PixelColumn> busy);

/// By pixel: whether any of these spans, which are in order, touches it.
std::vector<bool> touchedColumns(std::span<const TimeSpan> spans, const Viewport& viewport);

} // namespace wg
