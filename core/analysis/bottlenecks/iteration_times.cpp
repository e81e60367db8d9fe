#include "core/analysis/bottlenecks/iteration_times.h"

#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/paging/order_statistic.h"

#include <numeric>

namespace wg::bottlenecks {
namespace {

constexpr std::int64_t kMostListedIterations = 5000;
constexpr double kDeviationsPerMad = 1.4826;

} // namespace

IterationTimes timesOf(const Iterations& iterations) {
    if (iterations.spans.empty()) {
        return {};
    }
    IterationTimes times{iterations.describeSource(), std::ssize(iterations.spans)};
    const auto durationsNs = iterations.spans | std::views::transform(&TimeSpan::durationNs);
    // Of two iterations, the shorter is the usual one.
    const std::size_t lowerMiddle = (iterations.spans.size() - 1) / 2;
    const std::int64_t usualNs = valueOfRank(durationsNs, lowerMiddle);
    times.medianNs = std::midpoint(usualNs, valueOfRank(durationsNs, iterations.spans.size() / 2));
    times.isOfKernels = iterations.range.empty();
    const std::int64_t deviationNs = valueOfRank(
        durationsNs | std::views::transform([&](std::int64_t ns) { return std::abs(ns - usualNs); }), lowerMiddle);
    const auto medianNs = static_cast<double>(usualNs);
    const double slowFromNs =
        std::max(medianNs * threshold::kOutlierRatio,
                 medianNs + threshold::kOutlierDeviations * kDeviationsPerMad * static_cast<double>(deviationNs));
    const std::int64_t iterationsPerPoint = (times.count + kMostListedIterations - 1) / kMostListedIterations;
    for (std::int64_t number = 0; const TimeSpan span : iterations.spans) {
        Iteration iteration{number, span};
        if (static_cast<double>(span.durationNs()) > slowFromNs) {
            iteration.kind = times.warmUps == number ? Iteration::Kind::WarmUp : Iteration::Kind::Outlier;
            ++(iteration.kind == Iteration::Kind::WarmUp ? times.warmUps : times.outliers);
        }
        if (number++ % iterationsPerPoint == 0) {
            times.listed.push_back(iteration);
        } else if (span.durationNs() > times.listed.back().span.durationNs()) {
            times.listed.back() = iteration;
        }
    }
    times.span = iterations.spans.front().united(iterations.spans.back());
    times.steady = iterations.spans[static_cast<std::size_t>(times.warmUps)].united(iterations.spans.back());
    return times;
}

} // namespace wg::bottlenecks
