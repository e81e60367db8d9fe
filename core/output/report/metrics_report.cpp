#include "core/output/report/metrics_report.h"

#include "core/analysis/kernel/quantity.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/metric_catalogue.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

namespace wg {
namespace {

constexpr std::size_t kPrintedHotLines = 5;
/// The longest of Nsight Compute's names fit.
constexpr std::size_t kMetricNameWidth = 200;

struct MetricRow {
    const Name& kernel;
    const MetricStats& stats;
};

std::vector<MetricRow> metricRows(const Name& kernel, const KernelReport& report) {
    std::vector<MetricRow> rows;
    rows.reserve(report.counters.metrics.size());
    for (const MetricStats& stats : report.counters.metrics) {
        rows.push_back({.kernel = kernel, .stats = stats});
    }
    return rows;
}

table::Columns<MetricRow> metricColumns() {
    using table::Quantity;
    const auto ifMeasured = [](double MetricStats::*bound) {
        return [bound](const MetricRow& row) { return row.stats.value ? MaybeReal(row.stats.*bound) : std::nullopt; };
    };
    return {
        {.key = "name", .value = [](const MetricRow& row) { return row.kernel.full; }},
        {.key = "metric",
         .title = "Metric",
         .quantity = Quantity::Name,
         .width = kMetricNameWidth,
         .value = [](const MetricRow& row) { return row.stats.metric; }},
        {.key = "value",
         .title = "Value",
         .quantity = Quantity::Metric,
         .width = 22,
         .value = [](const MetricRow& row) { return row.stats.value; },
         .shown = [](const MetricRow& row) { return formatQuantity(row.stats.value, row.stats.unit); }},
        {.key = "unit", .value = [](const MetricRow& row) { return row.stats.unit; }},
        {.key = "min", .quantity = Quantity::Metric, .value = ifMeasured(&MetricStats::min)},
        {.key = "max", .quantity = Quantity::Metric, .value = ifMeasured(&MetricStats::max)},
        {.key = "launches",
         .quantity = Quantity::Count,
         .value = [](const MetricRow& row) { return row.stats.launches; }},
    };
}

std::string describeFit(const KernelFacts& facts) {
    const LaunchFit& fit = facts.fit;
    const std::string achieved =
        facts.achievedOccupancyPercent ? fmt::format("{:.1f}% achieved. ", *facts.achievedOccupancyPercent) : "";
    if (!fit.occupancy) {
        return achieved + fit.obstacle;
    }
    return fmt::format("{}{:.1f}% in theory{}{}", achieved, fit.occupancy->share * 100,
                       fit.occupancy->share < 1 ? fmt::format(", limited by {}", nameOf(fit.occupancy->limiter())) : "",
                       fit.waves() ? fmt::format("; {:.2f} waves.", *fit.waves()) : ".");
}

void writeKernel(table::TextPage& page, const Name& name, const KernelEntry& entry, const KernelReport& report) {
    std::vector<table::Fact> facts;
    const auto line = [&facts](const char* label, std::string text) {
        facts.push_back({.label = label, .text = std::move(text)});
    };
    line("Verdict", report.verdict.headline + ". " + report.verdict.reason);
    line("Launches",
         (entry.timed == nullptr ? ""
                                 : fmt::format("{} on the timeline, {} in all; ", formatCount(entry.timed->calls),
                                               formatDuration(entry.timed->totalNs))) +
             fmt::format("{} measured", formatCount(report.counters.launches)));
    line("Occupancy", describeFit(report.facts));
    for (const Advice& advice : report.advice) {
        line("Advice", advice.title + ". " + advice.evidence);
        line("", advice.change);
    }
    for (const std::string& remark :
         report.counters.longest ? report.counters.longest->remarks : std::vector<std::string>()) {
        line("ncu says", remark);
    }
    for (const HotLine& hot : table::topRows(report.hotCode.lines, kPrintedHotLines)) {
        line("Hot line",
             fmt::format("{:>6}  {}:{}  {}  ({})", formatShare(shareOf(hot.samples, report.hotCode.all.samples)),
                         std::filesystem::path(hot.file).filename().string(), hot.line, hot.text,
                         MetricCatalogue::instance().stallReason(hot.reasons().front().first).title));
    }
    page.heading(fmt::format("{:.120}", printable(name.brief)));
    page.facts(facts, {.indent = 2, .labelWidth = 10});
    if (!report.counters.metrics.empty()) {
        page.rows(metricColumns(), metricRows(name, report), {.indent = 2, .hasHeader = false});
    }
}

Json jsonOfReal(MaybeReal value) {
    return table::cellJson(table::Quantity::Metric, table::toCell(value));
}

Json occupancyJson(const KernelFacts& facts) {
    const std::optional<Occupancy>& occupancy = facts.fit.occupancy;
    return {{"theoretical_percent", jsonOfReal(facts.theoreticalOccupancyPercent)},
            {"achieved_percent", jsonOfReal(facts.achievedOccupancyPercent)},
            {"limiter", occupancy ? Json(nameOf(occupancy->limiter())) : Json()},
            {"blocks_per_sm", occupancy ? Json(occupancy->blocks) : Json()},
            {"waves", jsonOfReal(facts.fit.waves())},
            {"unknown_because", occupancy ? Json() : Json(facts.fit.obstacle)}};
}

Json kernelJson(const Name& name, const KernelEntry& entry, const KernelReport& report) {
    Json json{{"name", name.full},
              {"short_name", name.brief},
              {"mangled_name", name.recorded},
              {"calls", entry.timed != nullptr ? Json(entry.timed->calls) : Json()},
              {"measured_launches", report.counters.launches},
              {"bound", report.verdict.bound == Bound::Unknown ? Json() : Json(keyOf(report.verdict.bound))},
              {"verdict", report.verdict.headline + ". " + report.verdict.reason},
              {"occupancy", occupancyJson(report.facts)},
              {"advice", Json::array()},
              {"ncu_remarks", report.counters.longest ? Json(report.counters.longest->remarks) : Json::array()},
              {"hot_lines", Json::array()}};
    for (const Advice& advice : report.advice) {
        json["advice"].push_back(
            {{"rule", advice.rule}, {"title", advice.title}, {"evidence", advice.evidence}, {"change", advice.change}});
    }
    for (const HotLine& hot : report.hotCode.lines) {
        json["hot_lines"].push_back({{"file", hot.file},
                                     {"line", hot.line},
                                     {"text", hot.text},
                                     {"samples", hot.samples},
                                     {"stalls", hot.byReason}});
    }
    // An ordered object looks every new key up one by one.
    nlohmann::json metrics = nlohmann::json::object();
    const table::Columns<MetricRow> columns = table::without(metricColumns(), {"name", "metric"});
    for (const MetricRow& row : metricRows(name, report)) {
        nlohmann::json& item = metrics[row.stats.metric] = table::jsonRow(columns, row);
        if (const MetricInfo* known = MetricCatalogue::instance().find(row.stats.metric);
            known != nullptr && !known->labels.empty()) {
            item["label"] = known->labels.front();
        }
    }
    json["metrics"] = metrics;
    return json;
}

} // namespace

void writeMetrics(std::ostream& out, SessionReader& reader, std::span<const KernelEntry> kernels, ReportFormat format) {
    const Session& session = reader.session();
    const auto forEachKernel = [&](const auto& visit) {
        for (const KernelEntry& entry : kernels) {
            visit(session.catalog.name(entry.name), entry, reportOnKernel(reader, entry.name, entry.timed));
        }
    };
    if (isForPeople(format)) {
        table::TextPage page(out, format);
        forEachKernel([&](const Name& name, const KernelEntry& entry, const KernelReport& report) {
            writeKernel(page, name, entry, report);
        });
    } else if (format == ReportFormat::Csv) {
        table::Writer<MetricRow> csv(out, format, metricColumns());
        forEachKernel([&](const Name& name, const KernelEntry& /*entry*/, const KernelReport& report) {
            for (const MetricRow& row : metricRows(name, report)) {
                csv.add(row);
            }
        });
        csv.finish();
    } else {
        Json list = Json::array();
        forEachKernel([&](const Name& name, const KernelEntry& entry, const KernelReport& report) {
            list.push_back(kernelJson(name, entry, report));
        });
        out << dump({{"title", session.title()},
                     {"simulated", session.catalog.info.simulated},
                     {"warnings", warningMessages(session)},
                     {"kernels", std::move(list)}},
                    2)
            << '\n';
    }
}

} // namespace wg
