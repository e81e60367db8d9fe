#include "core/analysis/compare/function_changes.h"

#include "core/analysis/host/host_stacks.h"

#include <cmath>

namespace wg {
namespace {

/// Of the wall time. Below it, a traced function's change is not worth a row.
constexpr double kLeastFunctionChange = 0.005;

/// Without lines and folders, which differ between two checkouts; and without a program's name, which two builds may
/// not share.
std::pair<std::string, std::string> identityOf(const SourceFrame& frame) {
    return {frame.function, frame.language == Language::Python ? frame.file.substr(frame.file.rfind('/') + 1) : ""};
}

/// Samples fall at random, so a count is off by about its square root.
Observation observationOf(const host::Times& times, const host::Times& all, double divisor) {
    const double periodNs = all.samples > 0 ? static_cast<double>(all.ns) / static_cast<double>(all.samples) : 0;
    const double errorNs = periodNs * std::sqrt(static_cast<double>(times.samples) + 1);
    return {static_cast<double>(times.ns) / divisor,
            all.samples > 0 ? std::optional(Noise{errorNs / divisor, static_cast<double>(all.samples)}) : std::nullopt};
}

} // namespace

std::vector<FunctionChange> functionChangesOf(const Sides& sides, Standard standard) {
    struct Tally {
        SourceFrame source;
        std::optional<Awaited> awaited;
        std::map<const RunProfile*, host::Times> byRun;
    };
    std::map<std::pair<std::string, std::string>, Tally> tallies;
    for (const std::vector<RunProfile>& side : sides.runs) {
        for (const RunProfile& run : side) {
            if (!host::hasStacks(*run.session)) {
                return {};
            }
            for (const host::Function& function : run.functions) {
                Tally& tally = tallies[identityOf(function.ownSource)];
                tally.source = function.ownSource;
                tally.awaited = function.awaitedIn(function.own);
                tally.byRun[&run] += function.own;
            }
        }
    }
    const RunProfile& first = sides.runs[kBase].front();
    std::vector<FunctionChange> changes;
    for (auto& [identity, tally] : tallies) {
        Both<std::vector<Observation>> observed;
        for (const std::size_t side : {kBase, kNext}) {
            for (const RunProfile& run : sides.runs[side]) {
                observed[side].push_back(observationOf(tally.byRun[&run], run.hostTimes, sides.divisorOf(run)));
            }
        }
        const Change change = changeBetween(observed[kBase], observed[kNext], standard);
        if (change.isReal &&
            std::abs(change.delta()) >= first.wallNs.value / sides.divisorOf(first) * kLeastFunctionChange) {
            changes.push_back({tally.source, change, tally.awaited});
        }
    }
    std::ranges::stable_sort(changes, std::greater(),
                             [](const FunctionChange& each) { return std::abs(each.own.delta()); });
    return changes;
}

} // namespace wg
