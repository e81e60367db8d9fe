#include "core/import/nvprof/nvprof_metrics.h"

#include "core/base/text.h"
#include "core/import/common/cupti_columns.h"
#include "core/model/metric_catalogue.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace wg {
namespace {

/// The file holds neither a metric's name nor its type.
Reading readingOf(std::int64_t id, Bytes bytes) {
    const MetricInfo* known = MetricCatalogue::instance().findNvprofId(id);
    Reading reading{known != nullptr ? known->name : fmt::format("metric_{}", id)};
    if (known != nullptr) {
        reading.unit = known->storedAs == "level" ? "level" : known->unit;
    }
    std::uint64_t bits = 0;
    if (bytes.size() != sizeof(bits)) {
        return reading;
    }
    std::memcpy(&bits, bytes.data(), sizeof(bits));
    // No count reaches 2^61, and no double worth having lies below it.
    const bool isDouble = known != nullptr ? known->storedAs == "double" : bits >> 61U != 0;
    if (!isDouble && reading.unit == "level") {
        // A level fills only the low half, and the rest may hold anything.
        bits = static_cast<std::uint32_t>(bits);
    }
    const double value = isDouble ? std::bit_cast<double>(bits) : static_cast<double>(bits);
    reading.value = std::isfinite(value) ? std::optional(value) : std::nullopt;
    return reading;
}

std::map<std::int64_t, GpuModel> readGpuModels(NvprofDatabase& file) {
    ForeignTable table = file.table("DEVICE");
    const Column id = table.column("id");
    const Column name = table.column("name");
    const Column major = table.column("computeCapabilityMajor");
    const Column minor = table.column("computeCapabilityMinor");
    const Column multiprocessors = table.column("numMultiprocessors");
    std::map<std::int64_t, GpuModel> gpus;
    table.forEach([&](const ForeignRow& row) {
        gpus[row.integer(id)] = {validUtf8(file.text(row.integer(name))), row.maybeInteger(major),
                                 row.maybeInteger(minor), row.maybeInteger(multiprocessors)};
    });
    return gpus;
}

/// By correlation id, and with no readings yet.
std::map<std::uint32_t, Measurement>
readMeasuredLaunches(NvprofDatabase& file, const std::unordered_map<std::uint32_t, EventId>& timelineLaunches,
                     SessionWriter& writer) {
    std::map<std::int64_t, GpuModel> gpus = readGpuModels(file);
    ForeignNames names(file.strings(), writer);
    std::map<std::uint32_t, Measurement> launches;
    for (const std::string_view kind : {"KERNEL", "CONCURRENT_KERNEL"}) {
        ForeignTable table = file.table(kind);
        const WorkColumns works(table);
        const Column name = table.column("name");
        const RecordColumns<Launch> launch(table, kLaunchColumns);
        table.forEach([&](const ForeignRow& row) {
            const GpuWork work = works.read(row);
            const auto event = timelineLaunches.find(work.correlation);
            const bool isTimed = work.span.startNs > 0 && work.span.endNs >= work.span.startNs;
            launches[work.correlation] = {.kernel = names.name(EventKind::Kernel, row.integer(name)),
                                          .event = event == timelineLaunches.end() ? std::nullopt
                                                                                   : std::optional(event->second),
                                          .durationNs = isTimed ? MaybeInt(work.span.durationNs()) : std::nullopt,
                                          .gpu = gpus[work.device],
                                          .launch = launch.read(row)};
        });
    }
    return launches;
}

} // namespace

bool hasNvprofMetrics(const NvprofDatabase& file) {
    return file.table("METRIC").approximateRows() + file.table("EVENT").approximateRows() > 0;
}

void importNvprofMetrics(NvprofDatabase& file, const std::unordered_map<std::uint32_t, EventId>& timelineLaunches,
                         SessionWriter& writer) {
    std::map<std::uint32_t, Measurement> launches = readMeasuredLaunches(file, timelineLaunches, writer);
    std::int64_t unmatched = 0;
    const auto addReadings = [&](std::string_view kind, const auto& readingIn) {
        ForeignTable table = file.table(kind);
        const Column id = table.column("id");
        const Column value = table.column("value");
        const Column correlation = table.column("correlationId");
        table.forEach([&](const ForeignRow& row) {
            Reading reading = readingIn(row, row.integer(id), value);
            if (const auto launch = launches.find(row.uint32(correlation)); launch != launches.end()) {
                launch->second.readings.push_back(std::move(reading));
            } else {
                ++unmatched;
            }
        });
    };
    std::set<std::int64_t> unknownIds;
    addReadings("METRIC", [&](const ForeignRow& row, std::int64_t id, Column value) {
        if (MetricCatalogue::instance().findNvprofId(id) == nullptr) {
            unknownIds.insert(id);
        }
        return readingOf(id, row.blob(value));
    });
    addReadings("EVENT", [](const ForeignRow& row, std::int64_t id, Column value) {
        return Reading{fmt::format("event_{}", id), static_cast<double>(row.integer(value))};
    });

    std::map<NameId, std::int64_t> counts;
    for (auto& entry : launches) {
        entry.second.occurrence = counts[entry.second.kernel]++;
    }
    for (auto& entry : launches) {
        entry.second.runLaunches = counts[entry.second.kernel];
        if (!entry.second.readings.empty()) {
            writer.addMeasurement(entry.second);
        }
    }
    if (!unknownIds.empty()) {
        writer.report({Severity::Note, "unknown_metrics",
                       "nvprof stores metrics by number, and some of this file's are not in the catalogue. They are "
                       "shown as metric_NUMBER, with no unit.",
                       std::ssize(unknownIds)});
    }
    if (unmatched > 0) {
        writer.report({Severity::Warning, "metrics_unmatched",
                       fmt::format("Left out: {} of no kernel in the file.", counted(unmatched, "metric value")),
                       unmatched});
    }
}

} // namespace wg
