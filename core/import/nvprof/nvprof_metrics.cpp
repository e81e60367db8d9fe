#include "core/import/nvprof/nvprof_metrics.h"

#include "core/base/text.h"
#include "core/import/common/cupti_columns.h"
#include "core/model/cuda_terms.h"
#include "core/model/metric_catalogue.h"
#include "core/storage/tables/schema.h"

#include <cmath>
#include <cstring>

namespace wg {
namespace {

/// The file holds neither a metric's name nor its type.
Reading readingOf(std::int64_t id, Bytes bytes) {
    const MetricInfo* known = MetricCatalogue::instance().findNvprofId(id);
    Reading reading = known != nullptr ? Reading{known->name, {}, known->storedAs == "level" ? "level" : known->unit}
                                       : Reading{fmt::format("metric_{}", id)};
    std::uint64_t bits = 0;
    if (bytes.size() != sizeof(bits)) {
        return reading;
    }
    std::memcpy(&bits, bytes.data(), sizeof(bits));
    // No count reaches 2^61, and no double worth having lies below it.
    const bool isDouble = known != nullptr ? known->storedAs == "double" : bits >> 61U != 0;
    // A level fills only the low half, and the rest may hold anything.
    const double value = isDouble                  ? std::bit_cast<double>(bits)
                         : reading.unit == "level" ? static_cast<std::uint32_t>(bits)
                                                   : static_cast<double>(bits);
    reading.value = std::isfinite(value) ? std::optional(value) : std::nullopt;
    return reading;
}

} // namespace

bool hasNvprofMetrics(const NvprofDatabase& file) {
    return file.table("METRIC").approximateRows() + file.table("EVENT").approximateRows() > 0;
}

void importNvprofMetrics(NvprofDatabase& file, const std::unordered_map<std::uint32_t, EventId>& timelineLaunches,
                         SessionWriter& writer) {
    std::map<std::int64_t, GpuModel> gpus;
    file.table("DEVICE").forEach(
        {"id", "name", "computeCapabilityMajor", "computeCapabilityMinor", "numMultiprocessors"},
        [&](const ForeignRow& row) {
            gpus[row.integer(0)] = {validUtf8(file.text(row.integer(1))), row.maybeInteger(2), row.maybeInteger(3),
                                    row.maybeInteger(4)};
        });
    std::map<std::uint32_t, Measurement> launches;
    for (const std::string_view table : {"KERNEL", "CONCURRENT_KERNEL"}) {
        file.table(table).forEach(joined(joined(kWorkColumns, {"name"}), kLaunchColumns), [&](const ForeignRow& row) {
            const GpuWork work = readGpuWork(row);
            const std::string name = file.text(row.integer(6));
            const auto event = timelineLaunches.find(work.correlation);
            const bool isTimed = work.span.startNs > 0 && work.span.endNs >= work.span.startNs;
            launches[work.correlation] = {.kernel = writer.name(EventKind::Kernel, name.empty() ? kUnnamed : name),
                                          .event = event == timelineLaunches.end() ? std::nullopt
                                                                                   : std::optional(event->second),
                                          .durationNs = isTimed ? MaybeInt(work.span.durationNs()) : std::nullopt,
                                          .gpu = gpus[work.device],
                                          .launch = readFields<Launch>(row, 7)};
        });
    }
    std::int64_t unmatched = 0;
    std::set<std::int64_t> unknownIds;
    const auto add = [&](const ForeignRow& row, Reading reading) {
        const auto launch = launches.find(row.uint32(2));
        if (launch == launches.end()) {
            ++unmatched;
        } else {
            launch->second.readings.push_back(std::move(reading));
        }
    };
    file.table("METRIC").forEach({"id", "value", "correlationId"}, [&](const ForeignRow& row) {
        if (MetricCatalogue::instance().findNvprofId(row.integer(0)) == nullptr) {
            unknownIds.insert(row.integer(0));
        }
        add(row, readingOf(row.integer(0), row.blob(1)));
    });
    file.table("EVENT").forEach({"id", "value", "correlationId"}, [&](const ForeignRow& row) {
        add(row, {fmt::format("event_{}", row.integer(0)), static_cast<double>(row.integer(1))});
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
