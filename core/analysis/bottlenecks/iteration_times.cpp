#include "core/analysis/bottlenecks/iteration_times.h"

#include "core/analysis/summary/usual_duration.h"

#include <numeric>

namespace wg::bottlenecks {
namespace {

constexpr std::int64_t kMostListedIterations = 5000;

} // namespace

IterationTimes timesOf(const Iterations& iterations) {
    if (iterations.spans.empty()) {
        return {};
    }
    IterationTimes times{iterations.describeSource(), std::ssize(iterations.spans)};
    const auto durationsNs = iterations.spans | std::views::transform(&TimeSpan::durationNs);
    const UsualDuration usual = UsualDuration::of(durationsNs);
    times.medianNs = std::midpoint(usual.medianNs, valueOfRank(durationsNs, iterations.spans.size() / 2));
    times.isOfKernels = iterations.range.empty();
    const std::int64_t iterationsPerPoint = (times.count + kMostListedIterations - 1) / kMostListedIterations;
    for (std::int64_t number = 0; const TimeSpan span : iterations.spans) {
        Iteration iteration{number, span};
        if (times.warmUps == number && usual.isWarmUp(span.durationNs())) {
            iteration.kind = Iteration::Kind::WarmUp;
            ++times.warmUps;
        } else if (usual.isOutlier(span.durationNs())) {
            iteration.kind = Iteration::Kind::Outlier;
            ++times.outliers;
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
