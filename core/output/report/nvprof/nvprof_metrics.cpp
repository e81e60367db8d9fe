#include "core/analysis/kernel/kernel_report.h"
#include "core/base/text.h"
#include "core/model/metric_catalogue.h"
#include "core/output/report/nvprof/nvprof_report.h"
#include "core/output/table/escaping.h"

#include <fmt/core.h>

#include <cmath>

namespace wg::nvprof {
namespace {

std::string levelOf(double level) {
    const auto whole = static_cast<int>(std::lround(std::clamp(level, 0.0, 10.0)));
    constexpr std::array kLevels{"Idle", "Low", "Low", "Low", "Mid", "Mid", "Mid", "High", "High", "High", "Max"};
    return fmt::format("{} ({})", kLevels.at(static_cast<std::size_t>(whole)), whole);
}

std::string cellOf(const MetricStats& metric, double value, bool isCsv) {
    const MetricInfo* known = MetricCatalogue::instance().find(metric.metric);
    if (!metric.value) {
        return "<INVALID>";
    }
    if (metric.unit == "level" || (known != nullptr && known->storedAs == "level")) {
        const std::string level = levelOf(metric.unit == "level" ? value : std::ceil(value / 10));
        return isCsv ? quotedCsvCell(level) : level;
    }
    if (metric.unit == "%") {
        return fmt::format("{:.{}f}%", value, isCsv ? 6 : 2);
    }
    if (metric.unit == "byte/s") {
        std::string_view prefix;
        for (const std::string_view larger : {"K", "M", "G"}) {
            if (value >= 1024) {
                value /= 1024;
                prefix = larger;
            }
        }
        return isCsv ? fmt::format("{:f}{}B/s", value, prefix) : fmt::format("{:#.5g}{}B/s", value, prefix);
    }
    const bool isCount = known != nullptr && !known->storedAs.empty()
                             ? known->storedAs == "uint64"
                             : metric.min == std::round(metric.min) && metric.max == std::round(metric.max);
    return isCount ? fmt::format("{:.0f}", std::floor(value)) : fmt::format("{:f}", value);
}

} // namespace

void writeMetricTable(std::ostream& out, SessionReader& reader, const Options& options, const std::string& prefix) {
    constexpr std::string_view kLine = "{:>11}  {:>40}  {:>40.40}  {:>10}  {:>10}  {:>10}\n";
    out << prefix << "Metric result:\n";
    out << (options.style.isCsv
                ? R"("Device","Kernel","Invocations","Metric Name","Metric Description","Min","Max","Avg")"
                  "\n"
                : fmt::format(kLine, "Invocations", "Metric Name", "Metric Description", "Min", "Max", "Avg"));
    std::optional<std::string> lastDevice;
    for (const KernelEntry& entry : listKernels(reader.session())) {
        const KernelMetrics counters = readKernelMetrics(reader, entry.name);
        if (!counters.longest) {
            continue;
        }
        const Catalog& catalog = reader.session().catalog;
        const std::optional<EventId> event = counters.longest->event;
        const MaybeInt number = event ? catalog.track(reader.events().event(*event).track).device : std::nullopt;
        if (number && !options.devices.empty() && !options.devices.contains(*number)) {
            continue;
        }
        const std::string device = fmt::format("{} ({})", counters.longest->gpu.name, number.value_or(0));
        const std::string& kernel =
            options.isDemangled ? catalog.name(entry.name).full : catalog.name(entry.name).recorded;
        if (!options.style.isCsv) {
            out << (std::exchange(lastDevice, device) == device ? ""
                                                                : fmt::format("Device \"{}\"\n", printable(device)))
                << "    Kernel: " << printable(kernel) << '\n';
        }
        for (const MetricStats& metric : counters.metrics) {
            if (!options.metrics.empty() && !options.metrics.contains(metric.metric)) {
                continue;
            }
            const auto cell = [&](double value) { return cellOf(metric, value, options.style.isCsv); };
            const std::string meaning = MetricCatalogue::instance().meaningOf(metric.metric);
            const std::string mean = cell(metric.value.value_or(0));
            out << (options.style.isCsv
                        ? fmt::format("{},{},{},{},{},{},{},{}\n", quotedCsvCell(device), quotedCsvCell(kernel),
                                      metric.launches, quotedCsvCell(metric.metric), quotedCsvCell(meaning),
                                      cell(metric.min), cell(metric.max), mean)
                        : fmt::format(kLine, metric.launches, printable(metric.metric), printable(meaning),
                                      cell(metric.min), cell(metric.max), mean));
        }
    }
}

} // namespace wg::nvprof
