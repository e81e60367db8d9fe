#include "core/analysis/compare/kernel_changes.h"

#include "core/base/text.h"

#include <cmath>

namespace wg {
namespace {

std::string dimensionsText(MaybeInt x, MaybeInt y, MaybeInt z) {
    if (!x) {
        return "";
    }
    if (z > 1) {
        return fmt::format("{}×{}×{}", *x, y.value_or(1), *z);
    }
    return y > 1 ? fmt::format("{}×{}", *x, *y) : std::to_string(*x);
}

/// Empty where unknown.
std::array<std::pair<std::string_view, std::string>, 6> launchFactsOf(const NameProfile& kernel) {
    const Launch& launch = kernel.launch;
    const std::optional<Occupancy> occupancy = fitOf(launch, kernel.gpu).occupancy;
    const auto size = [](MaybeInt bytes) { return bytes ? formatBytes(*bytes) : ""; };
    const MaybeInt sharedBytes =
        launch.staticSharedBytes
            ? MaybeInt(saturatingAdd(*launch.staticSharedBytes, launch.dynamicSharedBytes.value_or(0)))
            : std::nullopt;
    return {{{"grid", dimensionsText(launch.gridX, launch.gridY, launch.gridZ)},
             {"block", dimensionsText(launch.blockX, launch.blockY, launch.blockZ)},
             {"registers", launch.registers ? std::to_string(*launch.registers) : ""},
             {"shared memory", size(sharedBytes)},
             {"local memory", size(launch.localBytesPerThread)},
             {"occupancy", occupancy ? formatShare(occupancy->share) : ""}}};
}

} // namespace

std::vector<LaunchChange> launchChangesBetween(const NameProfile& base, const NameProfile& next) {
    const Both<std::invoke_result_t<decltype(launchFactsOf), NameProfile>> facts{launchFactsOf(base),
                                                                                 launchFactsOf(next)};
    std::vector<LaunchChange> changes;
    for (std::size_t fact = 0; const auto& [what, before] : facts[kBase]) {
        if (const std::string& after = facts[kNext][fact++].second;
            !before.empty() && !after.empty() && before != after) {
            changes.push_back({std::string(what), {before, after}});
        }
    }
    return changes;
}

std::vector<MetricChange> metricChangesBetween(const SideName& base, const SideName& next, Standard standard) {
    std::map<std::pair<std::string_view, std::string_view>, Both<std::vector<Observation>>> observed;
    for (const std::size_t side : {kBase, kNext}) {
        for (const NameProfile* run : (side == kBase ? base : next).runs) {
            for (const MetricStats& metric :
                 run != nullptr ? std::span(run->metrics) : std::span<const MetricStats>()) {
                if (metric.value && !metric.metric.starts_with("device__")) {
                    observed[{metric.metric, metric.unit}][side].push_back({*metric.value});
                }
            }
        }
    }
    std::vector<MetricChange> changes;
    for (const auto& [key, sides] : observed) {
        if (!sides[kBase].empty() && !sides[kNext].empty()) {
            changes.push_back(
                {changeBetween(sides[kBase], sides[kNext], standard), std::string(key.first), std::string(key.second)});
        }
    }
    std::ranges::stable_sort(changes, std::greater(), [](const MetricChange& change) {
        const double larger = std::max(std::abs(change.base), std::abs(change.next));
        return std::pair(change.isReal, larger > 0 ? std::abs(change.delta()) / larger : 0);
    });
    return changes;
}

} // namespace wg
