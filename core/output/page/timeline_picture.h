#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg::page {

struct TimelineView {
    TimeSpan span;
    /// The time that the picture's width stands for, so that two pictures can share a scale. At least the span's.
    std::int64_t scaleNs = 0;
    /// If there is one, it adds where the findings lie and why each GPU is idle.
    const bottlenecks::Analysis* analysis = nullptr;
};

/// It reads only tiles, so its cost and its size follow its pixels.
void writeTimelinePicture(std::ostream& out, SessionReader& reader, const TimelineView& view);

} // namespace wg::page
