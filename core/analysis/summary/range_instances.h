#pragma once

#include "core/analysis/paging/paged_array.h"
#include "core/storage/session.h"

namespace wg {

/// One occurrence of a range or operator.
struct RangeInstance {
    TrackId track{};
    TimeSpan host;
    /// Of the GPU work that it launched, on all devices.
    std::optional<TimeSpan> gpu;

    /// When both the host and the GPU are done with it.
    [[nodiscard]] std::int64_t endNs() const { return std::max(host.endNs, gpu.value_or(host).endNs); }
};

/// By name id: the ranges and operators of exactly this name, or failing that, of this name and a counter.
std::vector<bool> rangesNamed(const Catalog& catalog, std::string_view name);

/// In time order.
PagedArray<RangeInstance> rangeInstances(SessionReader& reader, const std::vector<bool>& names);

} // namespace wg
