#pragma once

#include "core/analysis/bottlenecks/analysis.h"

namespace wg::bottlenecks {

/// The gaps of each GPU that have this cause. Empty unless it is a cause of idleness.
inline std::vector<Highlight> highlightsOf(const Analysis& analysis, Cause cause) {
    std::vector<Highlight> highlights;
    if (!isIdle(cause)) {
        return highlights;
    }
    for (const DeviceTime& device : analysis.devices) {
        Highlight& highlight = highlights.emplace_back(
            Highlight{analysis.devices.size() > 1 ? std::optional(device.track) : std::nullopt});
        for (const Gap& gap : device.gaps) {
            if (gap.cause == cause) {
                highlight.spans.push_back(gap.span);
            }
        }
    }
    return highlights;
}

} // namespace wg::bottlenecks
