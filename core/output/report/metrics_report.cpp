#include "core/output/report/metrics_report.h"

#include "core/analysis/bottlenecks/run_gains.h"
#include "core/analysis/kernel/fault_places.h"
#include "core/analysis/kernel/gain.h"
#include "core/analysis/kernel/quantity.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/metric_catalogue.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

#include <fmt/format.h>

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
    return fmt::format("{}{:.1f}% theoretical{}{}", achieved, fit.occupancy->share * 100,
                       fit.occupancy->share < 1 ? fmt::format(", limited by {}", nameOf(fit.occupancy->limiter())) : "",
                       fit.waves() ? fmt::format("; {:.2f} waves.", *fit.waves()) : ".");
}

std::string describeHotLine(const HotCode& code, const HotLine& hot) {
    std::vector<std::string> notes;
    if (hot.samples > 0) {
        notes.push_back(MetricCatalogue::instance().stallReason(hot.reasons().front().first).title);
    }
    if (std::string waste = hot.describeWaste(); !waste.empty()) {
        notes.push_back(std::move(waste));
    }
    return fmt::format("{:>6} of {}  {}  {}{}", formatShare(code.shareOfAll(hot)),
                       code.all.samples > 0 ? "samples" : "instructions",
                       SourceFrame{.file = hot.file, .line = hot.line}.place(), hot.text,
                       notes.empty() ? "" : fmt::format("  ({})", fmt::join(notes, "; ")));
}

void writeKernel(table::TextPage& page, const Name& name, const KernelEntry& entry, const KernelReport& report,
                 std::int64_t runNs) {
    std::vector<table::Fact> facts;
    const auto line = [&facts](const char* label, std::string text) {
        facts.push_back({.label = label, .text = std::move(text)});
    };
    line("Verdict", report.verdict.headline + ". " + report.verdict.reason);
    line("Launches",
         (entry.timed == nullptr ? ""
                                 : fmt::format("{} on the timeline, taking {} in all; ",
                                               formatCount(entry.timed->calls), formatDuration(entry.timed->totalNs))) +
             fmt::format("{} measured", formatCount(report.counters.launches)));
    line("Occupancy", describeFit(report.facts));
    if (const std::optional<Roofline>& roofline = report.facts.roofline) {
        for (const Roofline::Precision& precision : roofline->precisions) {
            line("Roofline", describePlace(*roofline, precision));
        }
    }
    for (const Advice& advice : report.advice) {
        line("Advice", advice.title + ". " + advice.evidence);
        for (const FaultPlace& place : advice.places) {
            line("", describePlace(place));
            if (!place.text.empty()) {
                line("", fmt::format("    {:.200}", place.text));
            }
        }
        line("", advice.change);
        if (advice.gain) {
            line("", describeGain(advice, runNs));
        }
    }
    for (const std::string& remark :
         report.counters.longest ? report.counters.longest->remarks : std::vector<std::string>()) {
        line("ncu says", remark);
    }
    for (const HotLine& hot : table::topRows(report.hotCode.lines, kPrintedHotLines)) {
        line("Hot line", describeHotLine(report.hotCode, hot));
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

Json jsonOfCount(MaybeInt count) {
    return table::cellJson(table::Quantity::Count, table::toCell(count));
}

Json placeJson(const FaultPlace& place) {
    const bool hasLine = place.line > 0;
    return {{"file", hasLine ? Json(place.file) : Json()},
            {"line", hasLine ? Json(place.line) : Json()},
            {"offset", place.offset},
            {"text", place.text},
            {"share", place.share}};
}

Json adviceJson(const Advice& advice) {
    Json places = Json::array();
    std::ranges::transform(advice.places, std::back_inserter(places), placeJson);
    const std::optional<Gain>& gain = advice.gain;
    const std::optional<Estimate>& run = advice.runSaving;
    return {{"rule", advice.rule},
            {"title", advice.title},
            {"evidence", advice.evidence},
            {"change", advice.change},
            {"file", places.empty() ? Json() : places[0]["file"]},
            {"line", places.empty() ? Json() : places[0]["line"]},
            {"places", places},
            {"gain", gain ? Json(gain->share) : Json()},
            {"gain_range", gain ? Json::array({gain->low, gain->high}) : Json()},
            {"run_saving_ns", run ? Json(run->ns) : Json()},
            {"run_saving_range_ns", run ? Json::array({run->lowNs, run->highNs}) : Json()}};
}

Json hotLineJson(const HotLine& hot) {
    return {{"file", hot.file},
            {"line", hot.line},
            {"text", hot.text},
            {"samples", hot.samples},
            {"stalls", hot.byReason},
            {"executed", jsonOfCount(hot.counts.executed)},
            {"excess_sectors", jsonOfCount(hot.counts.excessSectors())},
            {"bank_conflicts", jsonOfCount(hot.counts.bankConflicts())}};
}

Json rooflineJson(const Roofline& roofline) {
    Json json{{"precisions", Json::array()}, {"levels", Json::array()}};
    for (const Roofline::Precision& precision : roofline.precisions) {
        const RoofPlace place = placeOn(roofline, precision);
        json["precisions"].push_back({{"name", precision.name},
                                      {"flops_per_s", jsonOfReal(precision.flopsPerS)},
                                      {"peak_flops_per_s", jsonOfReal(precision.peakFlopsPerS)},
                                      {"roof", place.shareOfRoof ? Json(place.roof) : Json()},
                                      {"roof_share", jsonOfReal(place.shareOfRoof)}});
    }
    for (const Roofline::Level& level : roofline.levels) {
        json["levels"].push_back({{"name", level.name},
                                  {"bytes_per_s", jsonOfReal(level.bytesPerS)},
                                  {"peak_bytes_per_s", jsonOfReal(level.peakBytesPerS)}});
    }
    return json;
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
              {"roofline", report.facts.roofline ? rooflineJson(*report.facts.roofline) : Json()},
              {"advice", Json::array()},
              {"ncu_remarks", report.counters.longest ? Json(report.counters.longest->remarks) : Json::array()},
              {"hot_lines", Json::array()}};
    std::ranges::transform(report.advice, std::back_inserter(json["advice"]), adviceJson);
    std::ranges::transform(report.hotCode.lines, std::back_inserter(json["hot_lines"]), hotLineJson);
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

void writeMetrics(std::ostream& out, SessionReader& reader, std::span<const KernelEntry> kernels, ReportFormat format,
                  const Progress& progress) {
    const Session& session = reader.session();
    // CSV has only the counters.
    const bool hasAdvice = format != ReportFormat::Csv;
    const PageFaults faults = hasAdvice ? PageFaults(reader) : PageFaults();
    bottlenecks::RunGains runGains;
    const auto forEachKernel = [&](const auto& visit) {
        for (std::int64_t done = 0; const KernelEntry& entry : kernels) {
            progress(Stage::Analysing, shareOf(done++, std::ssize(kernels)));
            KernelReport report = reportOnKernel(reader, entry.name, entry.timed, std::nullopt, faults);
            if (hasAdvice && entry.timed != nullptr) {
                runGains.estimate(reader, *entry.timed, report.advice, progress);
            }
            visit(session.catalog.name(entry.name), entry, report);
        }
    };
    if (isForPeople(format)) {
        table::TextPage page(out, format);
        forEachKernel([&](const Name& name, const KernelEntry& entry, const KernelReport& report) {
            writeKernel(page, name, entry, report, session.index.wallNs);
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
