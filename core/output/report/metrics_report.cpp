#include "core/output/report/metrics_report.h"

#include "core/analysis/kernel/quantity.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/metric_catalogue.h"
#include "core/output/report/csv_writer.h"
#include "core/output/report/summary_report.h"

#include <cmath>

namespace wg {
namespace {

constexpr std::size_t kPrintedHotLines = 5;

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

void writeText(std::ostream& out, const Name& name, const KernelEntry& entry, const KernelReport& report) {
    const auto line = [&](std::string_view label, const std::string& text) {
        out << fmt::format("  {:<10} {}\n", label, printable(text));
    };
    out << fmt::format("{:.120}\n", printable(name.brief));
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
    for (const HotLine& hot :
         std::span(report.hotCode.lines).first(std::min(kPrintedHotLines, report.hotCode.lines.size()))) {
        line("Hot line",
             fmt::format("{:>6}  {}:{}  {}  ({})", formatShare(shareOf(hot.samples, report.hotCode.all.samples)),
                         std::filesystem::path(hot.file).filename().string(), hot.line, hot.text,
                         MetricCatalogue::instance().stallReason(hot.reasons().front().first).title));
    }
    for (const MetricStats& metric : report.counters.metrics) {
        out << fmt::format("  {:>22}  {}\n", printable(formatQuantity(metric.value, metric.unit)),
                           printable(metric.metric));
    }
    out << '\n';
}

void writeCsvRows(std::ostream& out, const Name& name, const KernelReport& report) {
    CsvWriter csv(out);
    for (const MetricStats& metric : report.counters.metrics) {
        const auto number = [&](double value) { csv.digits(metric.value ? fmt::format("{}", value) : ""); };
        csv.text(name.full).text(metric.metric);
        number(metric.value.value_or(0));
        csv.text(metric.unit);
        number(metric.min);
        number(metric.max);
        csv.number(metric.launches).endRow();
    }
}

/// Counts are written whole.
Json jsonOfReal(MaybeReal value) {
    constexpr double kLargestExact = 9e15;
    return !value                                                             ? Json()
           : *value == std::round(*value) && std::abs(*value) < kLargestExact ? Json(std::llround(*value))
                                                                              : Json(*value);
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
    for (const MetricStats& metric : report.counters.metrics) {
        nlohmann::json& item = metrics[metric.metric] = {{"value", jsonOfReal(metric.value)},
                                                         {"unit", metric.unit},
                                                         {"min", metric.value ? jsonOfReal(metric.min) : Json()},
                                                         {"max", metric.value ? jsonOfReal(metric.max) : Json()},
                                                         {"launches", metric.launches}};
        if (const MetricInfo* known = MetricCatalogue::instance().find(metric.metric);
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
    Json list = Json::array();
    if (format == ReportFormat::Csv) {
        out << "name,metric,value,unit,min,max,launches\n";
    }
    for (const KernelEntry& entry : kernels) {
        const KernelReport report = reportOnKernel(reader, entry.name, entry.timed);
        const Name& name = session.catalog.name(entry.name);
        switch (format) {
        case ReportFormat::Table: writeText(out, name, entry, report); break;
        case ReportFormat::Csv: writeCsvRows(out, name, report); break;
        case ReportFormat::Json: list.push_back(kernelJson(name, entry, report)); break;
        }
    }
    if (format == ReportFormat::Json) {
        out << dump({{"title", session.title()},
                     {"simulated", session.catalog.info.simulated},
                     {"warnings", warningMessages(session)},
                     {"kernels", std::move(list)}},
                    2)
            << '\n';
    }
}

} // namespace wg
