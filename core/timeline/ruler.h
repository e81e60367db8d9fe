#pragma once

#include "core/model/event.h"

#include <string>
#include <vector>

namespace wg {

struct Tick {
    std::int64_t ns = 0;
    /// Empty for the small ticks between labels.
    std::string label;
};

/// Round times to mark. Deep in a long session, labels count from a common base so that they stay short.
struct Ruler {
    /// Such as "12.345 s"; empty if labels count from zero.
    std::string base;
    std::vector<Tick> ticks;
};

/// Labels come at least `leastStepNs` apart.
Ruler rulerOf(TimeSpan span, double leastStepNs);

} // namespace wg
