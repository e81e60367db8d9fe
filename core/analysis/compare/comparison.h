#pragma once

#include "core/analysis/compare/function_changes.h"
#include "core/analysis/compare/kernel_changes.h"
#include "core/analysis/compare/matching.h"
#include "core/analysis/compare/tree_changes.h"

namespace wg {

inline constexpr double kLeastEffectWithRepeats = 0.01;
inline constexpr double kLeastEffectOfOneRun = 0.05;

struct CompareOptions {
    /// "wall", "gpu", "kernels", or the name of a kernel or range. Empty for wall time, or kernel time without
    /// timelines.
    std::string by;
    /// As a share of the base. Empty for the default, which depends on the number of runs.
    MaybeReal leastEffect;
    /// The regression that a gate allows, as a share. The default least effect does not exceed it.
    MaybeReal gate;
    Pairing pairing;
};

enum class Outcome : std::uint8_t { Regression, Improvement, Unchanged, NotComparable };

/// Times are in ns, for a run or an iteration, and means over the runs of a side.
struct ChangeRow : Match {
    RowStatus status = RowStatus::Unchanged;
    /// On the GPU, for a range or operator that launches work on each side that has it.
    Change total;
    bool isOfLaunchedWork = false;
    /// Of an event of the host: the change in its own time.
    MaybeReal hostDeltaNs;
    Both<double> calls{};
    Both<double> medianNs{};
    /// These two add up to the change in total.
    double fromCallsNs = 0;
    double fromDurationNs = 0;
    /// The change in its share of the GPU's busy time.
    double busyDeltaNs = 0;
    std::vector<LaunchChange> launchChanges;
    std::vector<MetricChange> metrics;

    [[nodiscard]] SummaryGroup group() const { return *summaryGroupOf(shown().kind); }
    /// "old → new" for a pair.
    [[nodiscard]] std::string label() const;
};

struct WaterfallStep {
    std::string label;
    std::int64_t deltaNs = 0;
    /// Among the comparison's rows. Empty for idle time and for the rest.
    std::optional<std::size_t> row;
    bool isIdle = false;
    /// Of idle time, where that is known.
    std::optional<bottlenecks::Cause> cause;
};

/// The steps add up to the difference of its ends, exactly. The largest comes first, and the rest last.
struct Waterfall {
    /// Wall time, or kernel time without timelines.
    Both<std::int64_t> endsNs{};
    std::vector<WaterfallStep> steps;
};

/// Something that weakens a comparison.
struct Caveat {
    /// Stable, for scripts.
    std::string code;
    std::string message;
    /// A run that did not finish well may look fast only for that reason.
    bool failsGate = false;
};

struct Comparison {
    /// The rows point into it.
    std::shared_ptr<const Sides> sides;
    Outcome outcome = Outcome::NotComparable;
    /// Why it is not comparable.
    std::string obstacle;
    /// What the outcome is about: "Wall time", or "Time in gemm".
    std::string subject;
    Change judged;
    bool usesRepeats = false;
    double leastEffect = 0;
    /// The largest change first.
    std::vector<ChangeRow> rows;
    std::vector<FunctionChange> functions;
    /// Only where it was asked for, since it takes reading the events again.
    std::optional<std::vector<TreeChange>> tree;
    Waterfall waterfall;
    std::vector<Suggestion> suggestions;
    std::vector<Caveat> caveats;

    /// Whether a step of the waterfall is more than noise.
    [[nodiscard]] bool isReal(const WaterfallStep& step) const {
        return step.row ? rows[*step.row].status != RowStatus::Unchanged : step.isIdle && outcome != Outcome::Unchanged;
    }
};

/// Reads no events. Throws `Error` if `options` name something that neither side has.
Comparison compare(std::shared_ptr<const Sides> sides, const CompareOptions& options);

enum class GateResult : std::uint8_t { Passed, Regressed, Broken };
GateResult applyGate(const Comparison& comparison, double allowedShare);

} // namespace wg
