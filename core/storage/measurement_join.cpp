#include "core/storage/measurement_join.h"

#include "core/base/text.h"
#include "core/storage/tables/event_table.h"

#include <fmt/format.h>

namespace wg {
namespace {

constexpr std::size_t kMostNamedKernels = 5;

bool haveSameShape(const Launch& a, const Launch& b) {
    return std::ranges::all_of(
        std::array{&Launch::gridX, &Launch::gridY, &Launch::gridZ, &Launch::blockX, &Launch::blockY, &Launch::blockZ},
        [&](auto member) { return !(a.*member) || !(b.*member) || a.*member == b.*member; });
}

/// Empty if the measurement is of the timeline's launch of the same number.
std::string mismatchOf(const Measurement& measurement, const std::vector<TimelineLaunch>& launches, bool isOneProcess,
                       bool isTimelineWhole, EventTableReader& events) {
    if (launches.empty()) {
        return "not on the timeline";
    }
    if (!measurement.occurrence || !isOneProcess) {
        return "the order of its launches is not known";
    }
    const std::int64_t counted = measurement.runLaunches.value_or(std::ssize(launches));
    if (*measurement.occurrence < 0 || *measurement.occurrence >= std::ssize(launches) ||
        counted < std::ssize(launches) || (counted > std::ssize(launches) && isTimelineWhole)) {
        return fmt::format("launches: {} on the timeline, {} with the counters", launches.size(),
                           measurement.runLaunches ? std::to_string(counted) : "more");
    }
    const TimelineLaunch& launch = launches[static_cast<std::size_t>(*measurement.occurrence)];
    return haveSameShape(measurement.launch, events.launch({.detail = launch.detail}))
               ? ""
               : fmt::format("launch {} had another grid or block", *measurement.occurrence + 1);
}

} // namespace

CountableLaunches countableLaunches(const Database& database, const Catalog& catalog, const std::set<NameId>& kernels) {
    std::set<std::int64_t> graphNodes;
    for (auto row = database.prepare("SELECT id FROM wg_launches WHERE graph IS NOT NULL OR graph_node IS NOT NULL");
         row.step();) {
        graphNodes.insert(row.integer(0));
    }
    CountableLaunches launches;
    EventTableReader(database, catalog).forEach([&](const StoredEvent& event) {
        if (event.kind != EventKind::Kernel || !kernels.contains(event.name)) {
            return;
        }
        if (event.detail && graphNodes.contains(static_cast<std::int64_t>(*event.detail))) {
            ++launches.inGraphs;
        } else {
            launches.byKernel[event.name].push_back({event.id, event.track, event.correlation, event.detail});
        }
    });
    for (auto& entry : launches.byKernel) {
        std::ranges::stable_sort(entry.second, {}, &TimelineLaunch::correlation);
    }
    return launches;
}

std::vector<Diagnostic> joinMeasurements(const Database& database, const Catalog& catalog, std::int64_t firstId,
                                         Severity severityOfMismatch) {
    std::map<NameId, std::map<std::int64_t, Measurement>> pending;
    std::set<NameId> kernels;
    forEachMeasurement(database, catalog, {.withReadings = false}, [&](std::int64_t id, Measurement& measurement) {
        if (id >= firstId && !measurement.event) {
            kernels.insert(measurement.kernel);
            pending[measurement.kernel][id] = std::move(measurement);
        }
    });
    if (pending.empty() || catalog.tracks.empty()) {
        return {};
    }
    std::map<NameId, std::vector<TimelineLaunch>> timeline = countableLaunches(database, catalog, kernels).byKernel;
    EventTableReader events(database, catalog);
    std::vector<std::string> mismatches;
    std::int64_t unjoined = 0;
    for (const auto& [kernel, measurements] : pending) {
        const std::vector<TimelineLaunch>& launches = timeline[kernel];
        const bool isOneProcess = std::ranges::all_of(launches, [&](const TimelineLaunch& launch) {
            return catalog.track(launch.track).process == catalog.track(launches.front().track).process;
        });
        // One launch that differs shows that the runs took different paths, so none of the kernel's is trusted.
        std::string mismatch;
        for (auto entry = measurements.begin(); entry != measurements.end() && mismatch.empty(); ++entry) {
            mismatch = mismatchOf(entry->second, launches, isOneProcess, catalog.info.complete, events);
        }
        for (const auto& [id, measurement] : measurements) {
            if (launches.empty()) {
                break;
            }
            const TimelineLaunch& launch =
                launches[mismatch.empty() ? static_cast<std::size_t>(*measurement.occurrence) : 0];
            const Track& track = catalog.track(launch.track);
            placeMeasurement(database, id, mismatch.empty() ? std::optional(launch.event) : std::nullopt,
                             measurement.gpu.computeMajor ? measurement.gpu
                                                          : GpuModel::of(catalog.device(track.process, track.device)));
        }
        if (!mismatch.empty() && ++unjoined <= std::int64_t{kMostNamedKernels}) {
            mismatches.push_back(fmt::format("{} ({})", catalog.name(kernel).brief, mismatch));
        }
    }
    if (mismatches.empty()) {
        return {};
    }
    return {{severityOfMismatch, "metrics_mismatch",
             fmt::format("The counters of {} do not match the timeline launch for launch, so they are shown for the "
                         "kernel as a whole: {}{}.",
                         counted(unjoined, "kernel"), fmt::join(mismatches, "; "),
                         unjoined > std::ssize(mismatches) ? "; and more" : ""),
             unjoined}};
}

} // namespace wg
