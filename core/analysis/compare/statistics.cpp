#include "core/analysis/compare/statistics.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <map>

namespace wg {
namespace {

constexpr std::size_t kLeastBatches = 3;
/// Turns a median absolute deviation into the standard deviation of a normal distribution.
constexpr double kDeviationsPerMad = 1.4826;

struct Sample {
    double count = 0;
    double mean = 0;
    double squaredDeviations = 0;

    explicit Sample(std::span<const Observation> runs) : count(static_cast<double>(runs.size())) {
        for (const Observation& run : runs) {
            mean += run.value;
        }
        mean /= count;
        for (const Observation& run : runs) {
            squaredDeviations += std::pow(run.value - mean, 2);
        }
    }
    [[nodiscard]] Noise noise() const { return {std::sqrt(squaredDeviations / (count - 1) / count), count - 1}; }
};

/// Of a sum of independent terms, by Welch and Satterthwaite.
Noise combined(std::span<const Noise> terms) {
    double variance = 0;
    double weight = 0;
    for (const Noise& term : terms) {
        variance += std::pow(term.standardError, 2);
        weight += std::pow(term.standardError, 4) / term.degreesOfFreedom;
    }
    return {std::sqrt(variance), weight > 0 ? variance * variance / weight : 1};
}

Noise noiseBetweenRuns(const Sample& base, const Sample& next) {
    // Pooling is safe for sides of one size, and is all there is for a side of one run.
    if (base.count != next.count && std::min(base.count, next.count) > 1) {
        return combined(std::array{base.noise(), next.noise()});
    }
    const double freedom = base.count + next.count - 2;
    return {std::sqrt((base.squaredDeviations + next.squaredDeviations) / freedom * (1 / base.count + 1 / next.count)),
            freedom};
}

std::optional<Noise> noiseWithinRuns(std::span<const Observation> base, std::span<const Observation> next) {
    std::vector<Noise> terms;
    for (const std::span<const Observation> side : {base, next}) {
        for (const Observation& run : side) {
            if (!run.noise) {
                return std::nullopt;
            }
            terms.push_back({run.noise->standardError / static_cast<double>(side.size()), run.noise->degreesOfFreedom});
        }
    }
    return combined(terms);
}

double criticalValue(double degreesOfFreedom, double risk) {
    // A quantile takes tens of microseconds, and a comparison may have 100,000 rows.
    thread_local std::map<std::pair<double, double>, double> known;
    const double whole = std::max(std::floor(degreesOfFreedom + 1e-9), 1.0);
    const auto [entry, isNew] = known.try_emplace({whole, risk});
    if (isNew) {
        entry->second = quantile(complement(boost::math::students_t(whole), risk / 2));
    }
    return entry->second;
}

} // namespace

std::optional<double> Change::share() const {
    return base != 0 ? std::optional(delta() / std::abs(base)) : std::nullopt;
}

Change changeBetween(std::span<const Observation> base, std::span<const Observation> next, Standard standard) {
    const Sample baseSample(base);
    const Sample nextSample(next);
    Change change{baseSample.mean, nextSample.mean};
    const std::optional<Noise> noise = base.size() + next.size() >= kLeastRunsForSpread
                                           ? noiseBetweenRuns(baseSample, nextSample)
                                           : noiseWithinRuns(base, next);
    const double margin = noise ? noise->standardError * criticalValue(noise->degreesOfFreedom, standard.risk) : 0;
    if (noise) {
        change.interval = {change.delta() - margin, change.delta() + margin};
    }
    change.isReal = std::abs(change.delta()) > std::max(margin, standard.leastEffect * std::abs(change.base));
    return change;
}

std::optional<Noise> noiseOfBatches(std::span<const double> estimates) {
    if (estimates.size() < kLeastBatches) {
        return std::nullopt;
    }
    std::vector<double> values(estimates.begin(), estimates.end());
    const auto count = static_cast<double>(values.size());
    // Boost 1.74's own median_absolute_deviation does not subtract the centre.
    const double centre = boost::math::statistics::median(values);
    std::ranges::transform(values, values.begin(), [centre](double value) { return std::abs(value - centre); });
    return Noise{kDeviationsPerMad * boost::math::statistics::median(values) / std::sqrt(count), count - 1};
}

} // namespace wg
