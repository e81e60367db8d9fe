#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/graph.h"
#include "core/storage/session.h"

namespace wg::bottlenecks {

struct Stall {
    TimeSpan span;
    std::optional<NameId> name;
};

/// The stretches whose cause is not what the graph's chain of moments would make of them.
class Stalls {
public:
    Stalls(SessionReader& reader, const Graph& graph);

    /// In order and apart. The cause is `NotRecorded`, `PageFaults`, `StartUp` or `Profiler`.
    [[nodiscard]] std::span<const Stall> of(ProcessId process, Cause cause) const {
        return m_stalls[indexOf(process)][indexOf(cause)];
    }

    /// Tiles `span` in order, with the parts that lie in such a stall and those that do not.
    template <typename Inside, typename Outside>
    void split(ProcessId process, Cause cause, TimeSpan span, Inside inside, Outside outside) const {
        const std::span<const Stall> stalls = of(process, cause);
        auto stall = std::ranges::upper_bound(stalls, span.startNs, {}, [](const Stall& s) { return s.span.endNs; });
        for (; stall != stalls.end() && stall->span.startNs < span.endNs; ++stall) {
            if (stall->span.startNs > span.startNs) {
                outside(TimeSpan{std::exchange(span.startNs, stall->span.startNs), stall->span.startNs});
            }
            const std::int64_t endNs = std::min(stall->span.endNs, span.endNs);
            inside(Gap{{std::exchange(span.startNs, endNs), endNs}, cause, stall->name});
        }
        if (span.durationNs() > 0) {
            outside(span);
        }
    }

private:
    void add(TrackId track, Cause cause, const Stall& stall);
    void addSetUpRanges(SessionReader& reader);
    void addSetUpCalls(const Graph& graph);
    void addCaptures(const Graph& graph);
    void addTimeOutsideFiles(const IndexTop& index);
    void addFirstLaunches(const Graph& graph);
    void addLostKernels(const Graph& graph);

    const Catalog& m_catalog;
    /// By process and cause.
    std::vector<std::array<std::vector<Stall>, kCauseCount>> m_stalls;
};

} // namespace wg::bottlenecks
