#include "core/import/nvprof/nvprof_clock.h"

#include <fmt/format.h>

namespace wg {
namespace {

/// Work on either side of a shorter pause may have been queued together, so it moves together.
constexpr std::int64_t kShortestPauseNs = 20'000;
constexpr std::int64_t kContextSyncType = 4;
constexpr std::int64_t kStreamSyncType = 3;
constexpr std::int64_t kAllStreams = -1;

/// By when work had to be done, since a synchronisation that was called after its launch returned then.
class Deadlines {
public:
    explicit Deadlines(const NvprofDatabase& file) {
        const ForeignTable syncs = file.table("SYNCHRONIZATION");
        if (syncs.approximateRows() == 0) {
            return;
        }
        Statement row = file.database().prepare(
            fmt::format("SELECT contextId, CASE type WHEN {1} THEN {3} ELSE streamId END, start, end FROM {0} "
                        "WHERE type IN ({1}, {2}) AND end BETWEEN 1 AND {4} ORDER BY start",
                        syncs.name(), kContextSyncType, kStreamSyncType, kAllStreams, kMaxSessionNs - 1));
        while (row.step()) {
            m_syncs[{row.integer(0), row.integer(1)}].push_back({row.integer(2), row.integer(3)});
        }
    }

    [[nodiscard]] std::int64_t of(std::int64_t context, std::int64_t stream, std::int64_t launchedNs) const {
        std::int64_t deadlineNs = kMaxSessionNs;
        for (const std::int64_t awaited : {stream, kAllStreams}) {
            if (const auto syncs = m_syncs.find({context, awaited}); syncs != m_syncs.end()) {
                const auto next = std::ranges::lower_bound(syncs->second, launchedNs, {}, &TimeSpan::startNs);
                deadlineNs = next != syncs->second.end() ? std::min(deadlineNs, next->endNs) : deadlineNs;
            }
        }
        return deadlineNs;
    }

private:
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<TimeSpan>> m_syncs;
};

/// Work with no pause in it, on the GPU's clock, and the shifts that would keep cause before effect.
struct Burst {
    TimeSpan span;
    std::int64_t leastShiftNs = -kMaxSessionNs;
    std::int64_t mostShiftNs = kMaxSessionNs;
};

std::string unionOf(const NvprofDatabase& file, std::initializer_list<std::string_view> kinds,
                    std::string_view columns) {
    std::vector<std::string> selects;
    for (const std::string_view kind : kinds) {
        if (const ForeignTable table = file.table(kind); table.approximateRows() > 0) {
            selects.push_back(fmt::format("SELECT {0} FROM {1} WHERE start BETWEEN 1 AND {2} AND end BETWEEN 1 AND {2}",
                                          columns, table.name(), kMaxSessionNs - 1));
        }
    }
    return fmt::format("{}", fmt::join(selects, " UNION ALL "));
}

std::vector<Burst> burstsOf(const NvprofDatabase& file) {
    const Deadlines deadlines(file);
    Statement row = file.database().prepare(
        fmt::format("SELECT w.start, w.end, contextId, streamId, c.start, c.end FROM ({}) w "
                    "LEFT JOIN ({}) c ON c.correlationId = w.correlationId AND c.correlationId != 0 ORDER BY w.start",
                    unionOf(file, {"CONCURRENT_KERNEL", "KERNEL", "MEMCPY", "MEMCPY2", "MEMSET"},
                            "start, end, contextId, streamId, correlationId"),
                    unionOf(file, {"RUNTIME", "DRIVER"}, "start, end, correlationId")));
    enum : std::uint8_t { Start, End, Context, Stream, CallStart, CallEnd };
    std::vector<Burst> bursts;
    while (row.step()) {
        const TimeSpan span{row.integer(Start), row.integer(End)};
        if (bursts.empty() || span.startNs - bursts.back().span.endNs >= kShortestPauseNs) {
            bursts.push_back({span});
        }
        Burst& burst = bursts.back();
        burst.span = burst.span.united(span);
        if (!row.isNull(CallStart)) {
            const std::int64_t doneNs = deadlines.of(row.integer(Context), row.integer(Stream), row.integer(CallEnd));
            burst.leastShiftNs = std::max(burst.leastShiftNs, row.integer(CallStart) - span.startNs);
            burst.mostShiftNs = std::min(burst.mostShiftNs, doneNs - span.endNs);
        }
    }
    return bursts;
}

} // namespace

std::vector<ClockStep> gpuClockSteps(const NvprofDatabase& file, std::int64_t correctionNs) {
    std::vector<ClockStep> steps{{.fromNs = 0, .shiftNs = correctionNs}};
    MaybeInt lastEndNs;
    for (const Burst& burst : burstsOf(file)) {
        std::int64_t shiftNs = std::max(std::min(steps.back().shiftNs, burst.mostShiftNs), burst.leastShiftNs);
        if (lastEndNs) {
            shiftNs = std::max(shiftNs, steps.back().shiftNs - (burst.span.startNs - *lastEndNs));
        }
        if (shiftNs != steps.back().shiftNs) {
            steps.push_back({.fromNs = burst.span.startNs, .shiftNs = shiftNs});
        }
        lastEndNs = burst.span.endNs;
    }
    return steps;
}

} // namespace wg
