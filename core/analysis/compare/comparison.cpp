#include "core/analysis/compare/comparison.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/compare/caveats.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace wg {
namespace {

/// The risk of reporting any false change, split among what is tested. Within a family it is split again, evenly.
struct Risks {
    double verdict, gpuRows, hostRows, metrics;
};
/// These add up to 4%.
constexpr Risks kRisksWithRepeats{0.02, 0.015, 0.0025, 0.0025};
/// The spread within a run leaves out most of what differs between runs, so here the least effect does the work.
constexpr Risks kRisksOfOneRun{0.05, 0.05, 0.05, 0.05};

/// A program has many functions, and none decides the verdict.
constexpr double kRiskOfFunction = 0.002;

constexpr std::size_t kWaterfallSteps = 8;

Observation divided(Observation observation, double divisor) {
    observation.value /= divisor;
    if (observation.noise) {
        observation.noise->standardError /= divisor;
    }
    return observation;
}

Change changeOfWhole(const Sides& sides, Observation RunProfile::*figure, Standard standard) {
    Both<std::vector<Observation>> observed;
    for (const std::size_t side : {kBase, kNext}) {
        for (const RunProfile& run : sides.runs[side]) {
            observed[side].push_back(divided(run.*figure, sides.divisorOf(run)));
        }
    }
    return changeBetween(observed[kBase], observed[kNext], standard);
}

bool launchesWork(const Match& match) {
    return std::ranges::all_of(match.sides, [](const std::optional<SideName>& side) {
        return !side || std::ranges::any_of(side->runs, [](const NameProfile* name) {
            return name != nullptr && name->launchedNs.value > 0;
        });
    });
}

ChangeRow rowOf(const Sides& sides, Match match, Standard standard) {
    ChangeRow row{std::move(match)};
    row.isOfLaunchedWork = launchesWork(row);
    double ownDeltaNs = 0;
    Both<std::vector<Observation>> totals;
    for (const std::size_t side : {kBase, kNext}) {
        const std::vector<RunProfile>& runs = sides.runs[side];
        totals[side].resize(runs.size());
        double runsWithIt = 0;
        for (std::size_t run = 0; row.sides[side] && run < runs.size(); ++run) {
            if (const NameProfile* name = row.sides[side]->runs[run]) {
                const double divisor = sides.divisorOf(runs[run]);
                const double weight = (side == kBase ? -1 : 1) / divisor / static_cast<double>(runs.size());
                totals[side][run] = divided(row.isOfLaunchedWork ? name->launchedNs : name->totalNs, divisor);
                ownDeltaNs += name->totalNs.value * weight;
                row.calls[side] += static_cast<double>(name->calls) / divisor;
                row.medianNs[side] += name->medianNs;
                row.busyDeltaNs += name->busyNs * weight;
                ++runsWithIt;
            }
        }
        row.calls[side] /= static_cast<double>(runs.size());
        row.medianNs[side] /= std::max(runsWithIt, 1.0);
    }
    row.total = changeBetween(totals[kBase], totals[kNext], standard);
    row.hostDeltaNs = isGpuWork(row.shown().kind) ? std::nullopt : MaybeReal(ownDeltaNs);
    if (!row.sides[kBase] || !row.sides[kNext]) {
        row.status = row.sides[kBase] ? RowStatus::Removed : RowStatus::Added;
    } else if (row.total.isReal) {
        row.status = row.total.delta() > 0 ? RowStatus::Slower : RowStatus::Faster;
    } else {
        row.status = RowStatus::Unchanged;
    }
    // Extra calls are priced at the base's mean, and the rest is down to the calls themselves.
    row.fromCallsNs = row.calls[kBase] > 0 ? (row.calls[kNext] - row.calls[kBase]) * row.total.base / row.calls[kBase]
                                           : row.total.next;
    row.fromDurationNs = row.total.delta() - row.fromCallsNs;
    return row;
}

void addRows(Comparison& comparison, std::vector<Match> matches, const Risks& risks) {
    const auto isOnGpu = [](const Match& match) { return isGpuWork(match.shown().kind); };
    const auto gpuRows = static_cast<double>(std::ranges::count_if(matches, isOnGpu));
    const double hostRows = static_cast<double>(matches.size()) - gpuRows;
    double metrics = 0;
    for (const Match& match : matches) {
        metrics += static_cast<double>(match.shown().metrics.size());
    }
    for (Match& match : matches) {
        const double risk = isOnGpu(match) ? risks.gpuRows / gpuRows : risks.hostRows / hostRows;
        ChangeRow& row =
            comparison.rows.emplace_back(rowOf(*comparison.sides, std::move(match), {risk, comparison.leastEffect}));
        if (row.sides[kBase] && row.sides[kNext] && row.shown().kind == EventKind::Kernel) {
            row.launchChanges = launchChangesBetween(row.sides[kBase]->first(), row.sides[kNext]->first());
            row.metrics = metricChangesBetween(*row.sides[kBase], *row.sides[kNext],
                                               {risks.metrics / metrics, comparison.leastEffect});
        }
    }
    std::ranges::stable_sort(comparison.rows, std::greater(), [](const ChangeRow& row) {
        return std::pair(std::abs(row.total.delta()), row.total.next);
    });
}

/// The time in which no GPU was busy, divided as the GPUs' own idle time is. Empty unless every run has its causes.
std::optional<std::array<double, bottlenecks::kCauseCount>> idleDeltasOf(const Sides& sides) {
    std::array<double, bottlenecks::kCauseCount> deltasNs{};
    for (const std::size_t side : {kBase, kNext}) {
        for (const RunProfile& run : sides.runs[side]) {
            if (!run.causes) {
                return std::nullopt;
            }
            const std::size_t firstIdle = indexOf(bottlenecks::Cause::StartUp);
            const std::int64_t allNs = std::reduce(run.causes->begin() + firstIdle, run.causes->end());
            const double idleNs = (side == kBase ? -1 : 1) * (run.wallNs.value - run.busyNs.value) /
                                  sides.divisorOf(run) / static_cast<double>(sides.runs[side].size());
            for (std::size_t cause = firstIdle; cause < deltasNs.size(); ++cause) {
                deltasNs.at(cause) += idleNs * shareOf(run.causes->at(cause), allNs);
            }
        }
    }
    return deltasNs;
}

void addIdleSteps(Waterfall& waterfall, const Sides& sides, std::int64_t deltaNs) {
    // A cause that moved by less than this share of all that did goes with the rest.
    constexpr double kLeastShown = 0.02;
    const auto deltasNs = idleDeltasOf(sides).value_or(std::array<double, bottlenecks::kCauseCount>{});
    double movedNs = 0;
    std::ranges::for_each(deltasNs, [&](double ns) { movedNs += std::abs(ns); });
    for (std::size_t number = 0; number < deltasNs.size(); ++number) {
        if (const std::int64_t ns = std::llround(deltasNs.at(number));
            ns != 0 && std::abs(deltasNs.at(number)) >= movedNs * kLeastShown) {
            const auto cause = static_cast<bottlenecks::Cause>(number);
            waterfall.steps.push_back({bottlenecks::labelOf(cause), ns, {}, true, cause});
            deltaNs -= ns;
        }
    }
    if (waterfall.steps.empty() || std::abs(deltaNs) > std::ssize(deltasNs)) {
        waterfall.steps.push_back({waterfall.steps.empty() ? "GPU idle" : "Idle: Other causes", deltaNs, {}, true});
    } else {
        // Only rounding is left.
        waterfall.steps.front().deltaNs += deltaNs;
    }
}

Waterfall waterfallOf(const Comparison& comparison) {
    const Sides& sides = *comparison.sides;
    const bool hasTimelines = sides.hasTimelines();
    const Standard any{0.5, 0};
    const Change whole = changeOfWhole(sides, hasTimelines ? &RunProfile::wallNs : &RunProfile::kernelNs, any);
    Waterfall waterfall{{std::llround(whole.base), std::llround(whole.next)}};
    if (hasTimelines) {
        const double busyDeltaNs = changeOfWhole(sides, &RunProfile::busyNs, any).delta();
        addIdleSteps(waterfall, sides, std::llround(whole.delta() - busyDeltaNs));
    }
    for (std::size_t position = 0; const ChangeRow& row : comparison.rows) {
        const double kernelDeltaNs = row.shown().kind == EventKind::Kernel ? row.total.delta() : 0;
        const double deltaNs = hasTimelines ? row.busyDeltaNs : kernelDeltaNs;
        if (std::llround(deltaNs) != 0) {
            waterfall.steps.push_back({row.label(), std::llround(deltaNs), position});
        }
        ++position;
    }
    std::ranges::stable_sort(waterfall.steps, std::greater(),
                             [](const WaterfallStep& step) { return std::abs(step.deltaNs); });
    std::int64_t restNs = waterfall.endsNs[kNext] - waterfall.endsNs[kBase];
    std::size_t shown = 0;
    const std::size_t hidden = std::erase_if(
        waterfall.steps, [&](const WaterfallStep& step) { return !step.isIdle && ++shown >= kWaterfallSteps; });
    for (const WaterfallStep& step : waterfall.steps) {
        restNs -= step.deltaNs;
    }
    if (hidden > 0 || (waterfall.steps.empty() && restNs != 0)) {
        waterfall.steps.push_back({"Other GPU work", restNs});
    } else if (restNs != 0) {
        // Only rounding is left.
        waterfall.steps.front().deltaNs += restNs;
    }
    return waterfall;
}

const ChangeRow& rowNamed(const Comparison& comparison, const std::string& text) {
    std::vector<const ChangeRow*> found;
    std::vector<std::string> labels;
    for (const ChangeRow& row : comparison.rows) {
        labels.push_back(row.shown().brief.substr(0, 100));
        for (const std::optional<SideName>& name : row.sides) {
            if (name && answersTo(name->first(), text) && (found.empty() || found.back() != &row)) {
                found.push_back(&row);
            }
        }
    }
    // A range that is named after its kernel yields to the kernel, and a call or an operator to a range.
    for (const SummaryGroup preferred : {SummaryGroup::Gpu, SummaryGroup::Ranges}) {
        if (std::ranges::count(found, preferred, &ChangeRow::group) > 0) {
            std::erase_if(found, [&](const ChangeRow* row) { return row->group() != preferred; });
        }
    }
    if (found.size() != 1) {
        throw Error("Cannot judge by '{}': it is not wall, gpu or kernels, and {} has that name. The nearest: {}.",
                    text, found.empty() ? "no kernel or range" : "more than one kernel",
                    fmt::join(nearestWords(text, labels), "; "));
    }
    return *found.front();
}

struct WholeRunFigure {
    std::string_view key;
    std::string_view title;
    decltype(&RunProfile::wallNs) member;
};
constexpr auto kWholeRunFigures = std::to_array<WholeRunFigure>({
    {"wall", "Wall time", &RunProfile::wallNs},
    {"gpu", "GPU busy time", &RunProfile::busyNs},
    {"kernels", "Kernel time", &RunProfile::kernelNs},
});

void judge(Comparison& comparison, const std::string& wanted, Standard standard) {
    const Sides& sides = *comparison.sides;
    const std::string usual = sides.hasTimelines() ? "wall" : "kernels";
    const std::string by = wanted.empty() ? usual : wanted;
    if (const auto* const whole = std::ranges::find(kWholeRunFigures, by, &WholeRunFigure::key);
        whole != kWholeRunFigures.end()) {
        comparison.subject = whole->title;
        comparison.judged = changeOfWhole(sides, whole->member, standard);
        if (by != "kernels" && !sides.hasTimelines()) {
            comparison.obstacle = fmt::format("{} needs a timeline on both sides.", comparison.subject);
        }
    } else {
        const ChangeRow& row = rowNamed(comparison, by);
        comparison.subject = (row.isOfLaunchedWork ? "GPU time launched by " : "Time in ") + row.label();
        comparison.judged = rowOf(sides, Match{row.sides}, standard).total;
        if (!row.sides[kBase] || !row.sides[kNext]) {
            comparison.obstacle =
                fmt::format("Only the {} side has {}.", row.sides[kBase] ? "base" : "new", row.label());
        }
    }
    if (comparison.obstacle.empty() && (comparison.judged.base == 0 || comparison.judged.next == 0)) {
        comparison.obstacle = fmt::format("{} is not known on both sides.", comparison.subject);
    }
}

} // namespace

std::string ChangeRow::label() const {
    const std::string& next = shown().brief;
    return isPaired && sides[kBase]->first().brief != next ? sides[kBase]->first().brief + " → " + next : next;
}

Comparison compare(std::shared_ptr<const Sides> sides, const CompareOptions& options) {
    Comparison comparison{std::move(sides)};
    const Both<std::vector<RunProfile>>& runs = comparison.sides->runs;
    comparison.usesRepeats = runs[kBase].size() + runs[kNext].size() >= kLeastRunsForSpread;
    comparison.leastEffect =
        options.leastEffect.value_or(comparison.usesRepeats ? kLeastEffectWithRepeats : kLeastEffectOfOneRun);
    comparison.leastEffect = std::min(comparison.leastEffect, options.gate.value_or(comparison.leastEffect));
    const Risks& risks = comparison.usesRepeats ? kRisksWithRepeats : kRisksOfOneRun;

    Matching matching = matchNames(*comparison.sides, options.pairing);
    comparison.suggestions = std::move(matching.suggestions);
    addRows(comparison, std::move(matching.matches), risks);
    comparison.functions = functionChangesOf(*comparison.sides, {kRiskOfFunction, comparison.leastEffect});
    comparison.waterfall = waterfallOf(comparison);
    comparison.caveats = caveatsOf(comparison);
    comparison.obstacle = obstacleTo(comparison, options.by);
    if (comparison.obstacle.empty()) {
        judge(comparison, options.by, {risks.verdict, comparison.leastEffect});
    }
    if (comparison.obstacle.empty()) {
        const Outcome ifReal = comparison.judged.delta() > 0 ? Outcome::Regression : Outcome::Improvement;
        comparison.outcome = comparison.judged.isReal ? ifReal : Outcome::Unchanged;
    }
    return comparison;
}

GateResult applyGate(const Comparison& comparison, double allowedShare) {
    if (comparison.outcome == Outcome::NotComparable || std::ranges::any_of(comparison.caveats, &Caveat::failsGate)) {
        return GateResult::Broken;
    }
    return comparison.outcome == Outcome::Regression && comparison.judged.share() > allowedShare ? GateResult::Regressed
                                                                                                 : GateResult::Passed;
}

} // namespace wg
