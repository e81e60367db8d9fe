#include "core/analysis/bottlenecks/iteration_times.h"

#include "core/analysis/bottlenecks/thresholds.h"
#include "core/base/median.h"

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
    std::vector<std::int64_t> valuesNs;
    std::ranges::transform(iterations.spans, std::back_inserter(valuesNs), &TimeSpan::durationNs);
    // Of two iterations, the shorter is the usual one.
    const std::int64_t usualNs = lowerMedianOf(valuesNs);
    std::ranges::nth_element(valuesNs, valuesNs.begin() + times.count / 2);
    times.medianNs = std::midpoint(usualNs, valuesNs[valuesNs.size() / 2]);
    times.isOfKernels = iterations.range.empty();
    std::ranges::transform(valuesNs, valuesNs.begin(), [&](std::int64_t ns) { return std::abs(ns - usualNs); });
    const auto medianNs = static_cast<double>(usualNs);
    const double slowFromNs =
        std::max(medianNs * threshold::kOutlierRatio, medianNs + threshold::kOutlierDeviations * kDeviationsPerMad *
                                                                     static_cast<double>(lowerMedianOf(valuesNs)));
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
    times.steady = iterations.spans.at(static_cast<std::size_t>(times.warmUps)).united(iterations.spans.back());
    return times;
}

} // namespace wg::bottlenecks
