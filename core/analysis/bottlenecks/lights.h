#pragma once

#include "core/analysis/bottlenecks/analysis.h"

namespace wg::bottlenecks {

/// The gaps of each GPU that have this cause. Empty unless it is a cause of idleness.
inline std::vector<Light> lightsOf(const Analysis& analysis, Cause cause) {
    std::vector<Light> lights;
    if (!isIdle(cause)) {
        return lights;
    }
    for (const DeviceTime& device : analysis.devices) {
        Light& light =
            lights.emplace_back(Light{analysis.devices.size() > 1 ? std::optional(device.track) : std::nullopt});
        for (const Gap& gap : device.gaps) {
            if (gap.cause == cause) {
                light.spans.push_back(gap.span);
            }
        }
    }
    return lights;
}

} // namespace wg::bottlenecks
