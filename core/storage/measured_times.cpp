#include "core/storage/measured_times.h"

#include "core/storage/tables/measurements.h"

namespace wg {

std::vector<NameStats> readMeasuredTimes(const Database& database, const Catalog& catalog) {
    /// How many launches took each duration.
    std::map<NameId, std::map<std::int64_t, std::int64_t>> durations;
    forEachMeasurement(database, catalog, {.withReadings = false}, [&](std::int64_t, const Measurement& measurement) {
        if (measurement.durationNs) {
            const std::int64_t ns = std::min(*measurement.durationNs, kMaxSessionNs / measurement.launches);
            durations[measurement.kernel][ns] += measurement.launches;
        }
    });
    std::vector<NameStats> all;
    for (const auto& [kernel, counts] : durations) {
        NameStats& stats = all.emplace_back(
            NameStats{.name = kernel, .minNs = counts.begin()->first, .maxNs = counts.rbegin()->first});
        for (const auto& [ns, launches] : counts) {
            stats.calls += launches;
            stats.totalNs =
                saturatingAdd(stats.totalNs, ns <= kMaxSessionNs / launches ? ns * launches : kMaxSessionNs);
        }
        for (std::int64_t before = 0; const auto& [ns, launches] : counts) {
            for (const std::int64_t middle : {(stats.calls - 1) / 2, stats.calls / 2}) {
                stats.medianNs += middle >= before && middle < before + launches ? static_cast<double>(ns) / 2 : 0;
            }
            before += launches;
        }
    }
    std::ranges::stable_sort(all, std::greater(), &NameStats::totalNs);
    return all;
}

} // namespace wg
