#include "core/import/nsys/nsys_gpu_metrics.h"

#include "core/import/nsys/nsys_tables.h"

#include <fmt/core.h>

#include <cmath>

namespace wg {
namespace {

/// A `typeId` and a `metricId`.
using MetricKey = std::pair<std::int64_t, std::int64_t>;

/// From "SMs Active [Throughput %]". Reports of older versions have no units.
Series splitUnit(std::string_view label) {
    const std::size_t bracket = label.rfind(" [");
    if (bracket == std::string_view::npos || !label.ends_with(']')) {
        return {.name = label};
    }
    std::string_view unit = label.substr(bracket + std::string_view(" [").size());
    unit.remove_suffix(1);
    return {.name = label.substr(0, bracket), .unit = unit == "Throughput %" ? "%" : unit};
}

std::map<MetricKey, std::string> readMetricLabels(NsysImport& job) {
    ForeignTable table = job.table("TARGET_INFO_GPU_METRICS");
    const Column type = table.column("typeId");
    const Column metric = table.column("metricId");
    const Column label = table.column("metricName");
    std::map<MetricKey, std::string> labels;
    table.forEach([&](const ForeignRow& row) { labels[{row.integer(type), row.integer(metric)}] = row.text(label); });
    return labels;
}

/// Chooses the device on which each GPU's readings are shown.
class MetricOwners {
public:
    MetricOwners(SessionWriter& writer, const std::map<std::int64_t, NsysGpu>& gpus) : m_writer(writer), m_gpus(gpus) {
        for (const Track& track : writer.catalog().tracks) {
            if (track.device && track.stream) {
                m_devicesWithStreams.emplace(track.process, *track.device);
            }
        }
    }

    ScopedId of(std::int64_t gpuId) {
        const auto gpu = m_gpus.find(gpuId);
        if (gpu != m_gpus.end() && !gpu->second.cudaDevices.empty()) {
            const std::vector<ScopedId>& devices = gpu->second.cudaDevices;
            const auto used =
                std::ranges::find_if(devices, [&](ScopedId id) { return m_devicesWithStreams.contains(id); });
            return used != devices.end() ? *used : devices.front();
        }
        // No process has a number for it, and under any of theirs it would pass for another GPU.
        if (!m_standIn) {
            m_standIn = m_writer.addProcess({.command = "GPU metrics"});
        }
        if (gpu != m_gpus.end()) {
            m_writer.describeDevice({*m_standIn, gpuId}, gpu->second.device);
        }
        return {*m_standIn, gpuId};
    }

private:
    SessionWriter& m_writer;
    const std::map<std::int64_t, NsysGpu>& m_gpus;
    std::set<ScopedId> m_devicesWithStreams;
    std::optional<ProcessId> m_standIn;
};

struct MetricSeries {
    TrackId track{};
    NameId name{};
    bool isInMegahertz = false;
};

} // namespace

void readNsysGpuMetrics(NsysImport& job, const std::map<std::int64_t, NsysGpu>& gpus) {
    constexpr std::int64_t kGpuIdMask = 0xFF;
    constexpr double kHertzPerMegahertz = 1e6;
    const std::map<MetricKey, std::string> labels = readMetricLabels(job);
    MetricOwners owners(job.writer, gpus);
    const auto describe = [&](MetricKey key) {
        const auto [typeId, metricId] = key;
        const auto known = labels.find(key);
        const std::string label =
            known != labels.end() && !known->second.empty() ? known->second : fmt::format("metric_{}", metricId);
        const Series series = splitUnit(label);
        const auto [process, device] = owners.of(typeId & kGpuIdMask);
        return MetricSeries{.track = job.writer.track({.process = process, .device = device}),
                            .name = job.writer.name(EventKind::Counter, series.name, series.unit),
                            .isInMegahertz = series.unit == "MHz"};
    };

    ForeignTable table = job.table(nsys_table::kGpuMetrics);
    const Column timestamp = table.column("timestamp");
    const Column type = table.column("typeId");
    const Column metric = table.column("metricId");
    const Column value = table.column("value");
    std::map<MetricKey, MetricSeries> allSeries;
    std::int64_t withoutValue = 0;
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const MaybeInt timeNs = row.maybeInteger(timestamp);
        std::optional<double> reading = row.maybeReal(value);
        if (!timeNs) {
            job.writer.addUntimed(EventKind::Counter);
            return;
        }
        if (!reading || !std::isfinite(*reading)) {
            ++withoutValue;
            return;
        }
        const auto [entry, isNew] = allSeries.try_emplace({row.integer(type), row.integer(metric)});
        MetricSeries& series = entry->second;
        if (isNew) {
            series = describe(entry->first);
        }
        // Clocks are stored in Hz, whatever unit nsys displays them in.
        if (series.isInMegahertz && *reading >= kHertzPerMegahertz) {
            *reading /= kHertzPerMegahertz;
        }
        job.writer.add({.kind = EventKind::Counter,
                        .span = {*timeNs, *timeNs},
                        .track = series.track,
                        .name = series.name,
                        .value = std::bit_cast<std::int64_t>(*reading)});
    });
    reportUnread(job.writer, withoutValue, "GPU metric reading with no value", "GPU metric readings with no value");
}

} // namespace wg
