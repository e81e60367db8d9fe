#pragma once

#include "core/explain/analysis.h"
#include "core/view/viewport.h"

#include <span>

namespace wg {

/// Why the GPU was idle within one pixel.
struct IdleColumn {
    /// The longest of the main cause. Null where it was busy throughout.
    const explain::Gap* gap = nullptr;
    /// From 0 to 1.
    double idleShare = 0;
};

std::vector<IdleColumn> idleColumns(std::span<const explain::Gap> gaps, const Viewport& viewport);

/// By pixel: whether any of these spans, which are in order, touches it.
std::vector<bool> touchedColumns(std::span<const TimeSpan> spans, const Viewport& viewport);

} // namespace wg
