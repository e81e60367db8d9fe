#include "core/import/nvprof/nvprof_clock.h"

#include <fmt/core.h>

namespace wg {
namespace {

/// Work can queue for long, but the first work of a run finds the GPU free.
constexpr std::int64_t kLongestFirstLatencyNs = 1'000'000'000;
constexpr std::int64_t kToleratedEarlyStartNs = 1'000'000;
constexpr int kSampleRows = 1000;

/// How long after their calls kernels, copies and memsets start.
struct Latencies {
    std::optional<TimeSpan> afterCallStart;
    MaybeInt leastAfterCallEnd;
};

Latencies measure(const NvprofDatabase& file, int rowLimit) {
    Latencies all;
    for (const std::string_view workKind : {"CONCURRENT_KERNEL", "KERNEL", "MEMCPY", "MEMCPY2", "MEMSET"}) {
        for (const std::string_view callKind : {"RUNTIME", "DRIVER"}) {
            const ForeignTable work = file.table(workKind);
            const ForeignTable calls = file.table(callKind);
            if (work.approximateRows() == 0 || calls.approximateRows() == 0) {
                continue;
            }
            Statement row = file.database().prepare(
                fmt::format("SELECT min(w.start - c.start), max(w.start - c.start), min(w.start - c.end) "
                            "FROM (SELECT start, correlationId FROM {0} WHERE start BETWEEN 1 AND {3} LIMIT {2}) w "
                            "JOIN (SELECT start, end, correlationId FROM {1} {4}) c USING (correlationId) "
                            "WHERE correlationId != 0 AND c.start BETWEEN 1 AND {3} AND c.end BETWEEN 1 AND {3}",
                            work.name(), calls.name(), rowLimit, kMaxSessionNs - 1,
                            rowLimit < 0 ? "" : fmt::format("LIMIT {}", 50 * rowLimit)));
            enum : std::uint8_t { LeastAfterStart, MostAfterStart, LeastAfterEnd };
            if (row.step() && !row.isNull(LeastAfterStart)) {
                extend(all.afterCallStart, {row.integer(LeastAfterStart), row.integer(MostAfterStart)});
                const std::int64_t afterEndNs = row.integer(LeastAfterEnd);
                all.leastAfterCallEnd = std::min(all.leastAfterCallEnd.value_or(afterEndNs), afterEndNs);
            }
        }
    }
    return all;
}

bool clocksDisagree(const Latencies& latencies) {
    return latencies.afterCallStart && (latencies.leastAfterCallEnd > kLongestFirstLatencyNs ||
                                        latencies.afterCallStart->endNs < -kToleratedEarlyStartNs);
}

} // namespace

std::int64_t gpuClockCorrectionNs(const NvprofDatabase& file) {
    if (const Latencies sample = measure(file, kSampleRows); sample.afterCallStart && !clocksDisagree(sample)) {
        return 0;
    }
    const Latencies all = measure(file, -1);
    return clocksDisagree(all) ? -all.afterCallStart->startNs : 0;
}

} // namespace wg
