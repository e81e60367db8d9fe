#include "core/analysis/compare/function_changes.h"

#include "core/analysis/host/host_stacks.h"
#include "core/model/kernel_names.h"

#include <cmath>

namespace wg {
namespace {

/// Of the wall time. Below it, a traced function's change is not worth a row.
constexpr double kLeastFunctionChange = 0.005;

/// A function's name and a file's.
using Identity = std::pair<std::string, std::string>;

std::string fileNameOf(const SourceFrame& frame) {
    return frame.file.substr(frame.file.rfind('/') + 1);
}

/// Tells which functions of different runs are the same.
class FunctionIdentities {
public:
    void add(const SourceFrame& frame) {
        if (frame.language == Language::Native && frame.function.find('(') != std::string::npos) {
            m_fullNames[{std::string(bareKernelName(frame.function)), fileNameOf(frame)}].insert(frame.function);
        }
    }

    /// Without lines and folders, which differ between two checkouts; and without a program's name, which two builds
    /// may not share.
    [[nodiscard]] Identity of(const SourceFrame& frame) const {
        if (frame.language == Language::Python) {
            return {frame.function, fileNameOf(frame)};
        }
        // Where a file's own function is inlined, it has neither its scope nor its parameters in its name.
        const auto full = m_fullNames.find({frame.function, fileNameOf(frame)});
        return {full != m_fullNames.end() && full->second.size() == 1 ? *full->second.begin() : frame.function, ""};
    }

private:
    std::map<Identity, std::set<std::string>> m_fullNames;
};

/// How much more time has no stack on the new side than on the base.
double stacklessChangeNs(const Sides& sides) {
    Both<double> meanNs{};
    for (const std::size_t side : {kBase, kNext}) {
        for (const RunProfile& run : sides.runs[side]) {
            meanNs[side] += static_cast<double>(run.stacklessNs) / sides.divisorOf(run) /
                            static_cast<double>(sides.runs[side].size());
        }
    }
    return meanNs[kNext] - meanNs[kBase];
}

/// What a function has lost or gained may be the same work, sampled without its stack on one side.
bool mayBeStackless(const Change& change, double stacklessChangeNs) {
    const Interval likely = change.interval.value_or(Interval{change.delta(), change.delta()});
    return change.delta() < 0 ? stacklessChangeNs > 0 && likely.high + stacklessChangeNs >= 0
                              : stacklessChangeNs < 0 && likely.low + stacklessChangeNs <= 0;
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
    FunctionIdentities identities;
    for (const std::vector<RunProfile>& side : sides.runs) {
        for (const RunProfile& run : side) {
            if (!host::hasStacks(*run.session)) {
                return {};
            }
            for (const host::Function& function : run.functions) {
                identities.add(function.ownSource);
            }
        }
    }
    std::map<Identity, Tally> tallies;
    for (const std::vector<RunProfile>& side : sides.runs) {
        for (const RunProfile& run : side) {
            for (const host::Function& function : run.functions) {
                Tally& tally = tallies[identities.of(function.ownSource)];
                tally.source = function.ownSource;
                tally.awaited = function.awaitedIn(function.own);
                tally.byRun[&run] += function.own;
            }
        }
    }
    const RunProfile& first = sides.runs[kBase].front();
    const double stacklessNs = stacklessChangeNs(sides);
    std::vector<FunctionChange> changes;
    for (auto& [identity, tally] : tallies) {
        Both<std::vector<Observation>> observed;
        for (const std::size_t side : {kBase, kNext}) {
            for (const RunProfile& run : sides.runs[side]) {
                observed[side].push_back(observationOf(tally.byRun[&run], run.hostTimes, sides.divisorOf(run)));
            }
        }
        const Change change = changeBetween(observed[kBase], observed[kNext], standard);
        if (change.isReal && !mayBeStackless(change, stacklessNs) &&
            std::abs(change.delta()) >= first.wallNs.value / sides.divisorOf(first) * kLeastFunctionChange) {
            changes.push_back({tally.source, change, tally.awaited});
        }
    }
    std::ranges::stable_sort(changes, std::greater(),
                             [](const FunctionChange& each) { return std::abs(each.own.delta()); });
    return changes;
}

} // namespace wg
