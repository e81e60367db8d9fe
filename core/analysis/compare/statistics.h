#pragma once

#include <optional>
#include <span>

namespace wg {

/// How far a figure may be off by chance.
struct Noise {
    double standardError = 0;
    double degreesOfFreedom = 0;
};

/// One run's value of something.
struct Observation {
    double value = 0;
    /// From the spread within the run, where it has enough iterations or launches.
    std::optional<Noise> noise;
};

struct Interval {
    double low = 0;
    double high = 0;
};

/// When a difference counts.
struct Standard {
    /// The chance of calling noise a change.
    double risk = 0;
    /// As a share of the base.
    double leastEffect = 0;
};

struct Change {
    /// Means over the runs.
    double base = 0;
    double next = 0;
    /// Of `delta`, at the standard's risk. Empty if nothing is known of the noise.
    std::optional<Interval> interval;
    bool isReal = false;

    [[nodiscard]] double delta() const { return next - base; }
    /// Of the base. Empty if that is 0.
    [[nodiscard]] std::optional<double> share() const;
};

/// With fewer runs than this in all, their spread says too little, and that within each run is used.
inline constexpr std::size_t kLeastRunsForSpread = 4;

/// Each side has at least one run.
Change changeBetween(std::span<const Observation> base, std::span<const Observation> next, Standard standard);

/// The noise of the mean of estimates that each come from one batch of a run. It goes by their median absolute
/// deviation, because one slow first batch would otherwise hide every change.
std::optional<Noise> noiseOfBatches(std::span<const double> estimates);

} // namespace wg
