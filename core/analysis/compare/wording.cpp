#include "core/analysis/compare/wording.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <cmath>

namespace wg {
namespace {

constexpr std::size_t kNamedCauses = 2;
/// Of the whole change, for a step to be named as a cause.
constexpr double kLeastCause = 0.05;

std::string_view signOf(double value) {
    if (value > 0) {
        return "+";
    }
    return value < 0 ? "−" : "";
}

std::string idleTimeOf(const WaterfallStep& step) {
    return step.cause ? fmt::format("GPU idle time under '{}'", bottlenecks::termsOf(*step.cause).title)
                      : "GPU idle time";
}

std::string causesOf(const Comparison& comparison) {
    const Waterfall& waterfall = comparison.waterfall;
    const std::int64_t wholeNs = waterfall.endsNs[kNext] - waterfall.endsNs[kBase];
    // The waterfall explains only what it is a waterfall of.
    if (waterfall.endsNs !=
        Both<std::int64_t>{std::llround(comparison.judged.base), std::llround(comparison.judged.next)}) {
        return {};
    }
    std::int64_t idleNs = 0;
    std::ranges::for_each(waterfall.steps,
                          [&](const WaterfallStep& step) { idleNs += step.isIdle ? step.deltaNs : 0; });
    const auto shareOfWhole = [wholeNs](std::int64_t ns) {
        return static_cast<double>(ns) / static_cast<double>(wholeNs);
    };
    // Kernels whose gains and losses cancel out caused nothing.
    const bool didWorkChange = shareOfWhole(wholeNs - idleNs) >= kLeastCause;
    std::vector<std::string> causes;
    bool differsFromItsRow = false;
    for (const WaterfallStep& step : waterfall.steps) {
        if (causes.size() < kNamedCauses && ((step.row && didWorkChange) || step.isIdle) &&
            shareOfWhole(step.deltaNs) >= kLeastCause) {
            causes.push_back(fmt::format("{:.80} ({})", step.isIdle ? idleTimeOf(step) : step.label,
                                         formatDelta(static_cast<double>(step.deltaNs))));
            differsFromItsRow =
                differsFromItsRow || (step.row && formatDelta(static_cast<double>(step.deltaNs)) !=
                                                      formatDelta(comparison.rows[*step.row].total.delta()));
        }
    }
    return causes.empty() || waterfall.steps.size() < 2
               ? ""
               : fmt::format(" {} largest part is {}.",
                             differsFromItsRow ? "With overlapping GPU work counted once, the" : "The",
                             fmt::join(causes, ", then "));
}

} // namespace

std::string_view keyOf(Outcome outcome) {
    return std::to_array({"regression", "improvement", "unchanged", "not_comparable"}).at(indexOf(outcome));
}

std::string_view keyOf(RowStatus status) {
    return std::to_array({"slower", "faster", "unchanged", "added", "removed"}).at(indexOf(status));
}

std::string_view statusOf(const MetricChange& metric) {
    if (!metric.isReal) {
        return "unchanged";
    }
    return metric.delta() > 0 ? "higher" : "lower";
}

std::string formatDelta(double ns) {
    return fmt::format("{}{}", signOf(std::round(ns)), formatDuration(std::abs(ns)));
}

std::string formatChange(MaybeReal share) {
    return share ? fmt::format("{}{:.{}f}%", signOf(std::round(*share * 1000)), std::abs(*share) * 100,
                               std::abs(*share) < 10 ? 1 : 0)
                 : "";
}

std::string formatInterval(const Change& change) {
    if (!change.interval || change.base == 0 || change.next == 0) {
        return {};
    }
    const double base = std::abs(change.base);
    return formatChange(std::max(change.interval->low / base, -1.0)) + " to " +
           formatChange(change.interval->high / base);
}

std::string formatCalls(const ChangeRow& row) {
    const auto count = [](double calls) {
        return calls >= 100 || std::abs(calls - std::round(calls)) < 1e-6 ? formatCount(std::llround(calls))
                                                                          : fmt::format("{:.3g}", calls);
    };
    const Both<std::string> texts{count(row.calls[kBase]), count(row.calls[kNext])};
    return texts[kBase] == texts[kNext] ? texts[kBase] : texts[kBase] + " → " + texts[kNext];
}

std::string formatLaunchChanges(std::span<const LaunchChange> changes) {
    std::string text;
    for (const LaunchChange& change : changes) {
        text += fmt::format("{}{} {} → {}", text.empty() ? "" : ", ", change.what, change.values[kBase],
                            change.values[kNext]);
    }
    return text;
}

std::string headlineOf(const Comparison& comparison) {
    return capitalised(replaced(std::string(keyOf(comparison.outcome)), "_", " "));
}

std::string verdictOf(const Comparison& comparison) {
    if (comparison.outcome == Outcome::NotComparable) {
        return comparison.obstacle;
    }
    const Change& change = comparison.judged;
    const std::string interval = formatInterval(change);
    const std::string figures = fmt::format(
        "{}{} went from {} to {} ({}{})", comparison.subject, comparison.sides->isPerIteration ? " per iteration" : "",
        formatDuration(change.base), formatDuration(change.next), formatChange(change.share()),
        interval.empty() ? "" : ", likely " + interval);
    if (comparison.outcome != Outcome::Unchanged) {
        return figures + "." + causesOf(comparison);
    }
    if (change.delta() == 0) {
        return figures + ".";
    }
    if (std::abs(*change.share()) <= comparison.leastEffect) {
        return figures + fmt::format(", which is under the minimum effect of {:g}%.", comparison.leastEffect * 100);
    }
    return figures + ", which is within the noise.";
}

std::string evidenceOf(const Comparison& comparison) {
    const Sides& sides = *comparison.sides;
    const std::string least = fmt::format("Changes under {:g}% are ignored.", comparison.leastEffect * 100);
    if (comparison.usesRepeats) {
        return fmt::format("Noise is the spread between {} and {}. {}",
                           counted(std::ssize(sides.runs[kBase]), "base run"),
                           counted(std::ssize(sides.runs[kNext]), "new run"), least);
    }
    const bool hasIterations = sides.iterations[kBase] > 2 && sides.iterations[kNext] > 2;
    const char* noiseWithoutLoop = sides.hasTimelines() ? "only that between batches of launches" : "unknown";
    return fmt::format("{}, so the evidence is weaker: the noise is {}. {} Repeat the runs to be sure.",
                       sides.runs[kBase].size() + sides.runs[kNext].size() > 2 ? "Only three runs"
                                                                               : "One run on each side",
                       hasIterations ? "only that between iterations" : noiseWithoutLoop, least);
}

} // namespace wg
