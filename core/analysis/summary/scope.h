#pragma once

#include "core/analysis/summary/iterations.h"
#include "core/model/span_set.h"

namespace wg {

/// Which part of its runs a side takes.
struct Limits {
    std::optional<TimeSpan> time;
    /// Only what lies in ranges of this name, and the GPU work that they launched.
    std::string range;
    std::int64_t warmUpIterations = 0;
    /// From the first GPU work.
    std::int64_t warmUpNs = 0;

    /// A bare number is iterations, and one with a unit is a time. Throws `Error` for anything else but nothing.
    void setWarmUp(std::string_view text);
    bool operator==(const Limits&) const = default;
};

/// The part of one run that is compared.
struct Scope {
    /// They differ where a range's work runs later than the range. `gpu` gives the wall time.
    SpanSet gpu;
    SpanSet host;
    /// Those that lie wholly in it.
    Iterations iterations;

    [[nodiscard]] const SpanSet& spansFor(EventKind kind) const { return isGpuWork(kind) ? gpu : host; }
    void keepWithin(TimeSpan bounds);
};

/// Throws `Error` if the session has no such range, or no iterations to skip.
Scope scopeOf(SessionReader& reader, const Limits& limits);

} // namespace wg
