#include "core/analysis/compare/wording.h"
#include "core/base/json.h"
#include "core/output/report/compare_report.h"
#include "core/output/report/csv_writer.h"

#include <fmt/format.h>

#include <cmath>

namespace wg {
namespace {

Json percentJson(MaybeReal share) {
    return share ? Json(*share * 100) : Json();
}

void addTimes(Json& json, const Change& change) {
    json["base_ns"] = std::llround(change.base);
    json["new_ns"] = std::llround(change.next);
    json["delta_ns"] = std::llround(change.delta());
    json["change_percent"] = percentJson(change.share());
    json["interval_ns"] = change.interval
                              ? Json::array({std::llround(change.interval->low), std::llround(change.interval->high)})
                              : Json();
}

Json rowJson(const ChangeRow& row) {
    const auto median = [&](std::size_t side) { return row.sides[side] ? Json(row.medianNs[side]) : Json(); };
    Json json{{"name", row.shown().full}, {"kind", keyOf(row.shown().kind)}, {"status", keyOf(row.status)}};
    addTimes(json, row.total);
    json.update({{"base_calls", row.calls[kBase]},
                 {"new_calls", row.calls[kNext]},
                 {"base_median_ns", median(kBase)},
                 {"new_median_ns", median(kNext)},
                 {"from_calls_ns", std::llround(row.fromCallsNs)},
                 {"from_duration_ns", std::llround(row.total.delta()) - std::llround(row.fromCallsNs)}});
    if (row.shown().kind != EventKind::Kernel) {
        return json;
    }
    json.update({{"short_name", row.shown().brief},
                 {"base_name", row.sides[kBase] ? Json(row.sides[kBase]->first().full) : Json()},
                 {"paired", row.isPaired},
                 {"launch_changes", Json::array()}});
    for (const LaunchChange& change : row.launchChanges) {
        json["launch_changes"].push_back(
            {{"what", change.what}, {"base", change.values[kBase]}, {"new", change.values[kNext]}});
    }
    // An ordered object looks every new key up one by one.
    nlohmann::json metrics = nlohmann::json::object();
    for (const MetricChange& metric : row.metrics) {
        metrics[metric.metric] = {
            {"status", statusOf(metric)},
            {"unit", metric.unit},
            {"base", metric.base},
            {"new", metric.next},
            {"change_percent", percentJson(metric.share())},
            {"interval", metric.interval ? Json::array({metric.interval->low, metric.interval->high}) : Json()}};
    }
    json["metrics"] = metrics;
    return json;
}

Json sideJson(const Comparison& comparison, std::size_t side) {
    const Sides& sides = *comparison.sides;
    Json json{{"files", Json::array()},
              {"iterations", sides.iterations[side] > 0 ? Json(sides.iterations[side]) : Json()}};
    for (const RunProfile& run : sides.runs[side]) {
        json["files"].push_back(run.session->sourcePath.string());
    }
    return json;
}

} // namespace

void writeComparisonJson(std::ostream& out, const Comparison& comparison) {
    const bool isComparable = comparison.outcome != Outcome::NotComparable;
    Json judged{{"subject", comparison.subject}};
    addTimes(judged, comparison.judged);
    Json json{{"verdict", keyOf(comparison.outcome)},
              {"explanation", verdictOf(comparison)},
              {"judged", isComparable ? judged : Json()},
              {"evidence", comparison.usesRepeats ? "repeats" : "single_run"},
              {"min_effect_percent", comparison.leastEffect * 100},
              {"per_iteration", comparison.sides->isPerIteration},
              {"base", sideJson(comparison, kBase)},
              {"new", sideJson(comparison, kNext)},
              {"waterfall",
               {{"base_ns", comparison.waterfall.endsNs[kBase]},
                {"new_ns", comparison.waterfall.endsNs[kNext]},
                {"steps", Json::array()}}}};
    constexpr auto kLists = std::to_array({"transfers", "api_calls", "ranges", "operators", "unified_memory"});
    for (const char* list : {"warnings", "flags", "suggested_pairs", "kernels", "graphs", kLists[0], kLists[1],
                             kLists[2], kLists[3], kLists[4]}) {
        json[list] = Json::array();
    }
    for (const Caveat& caveat : comparison.caveats) {
        json["warnings"].push_back(caveat.message);
        json["flags"].push_back(caveat.code);
    }
    for (const WaterfallStep& step : comparison.waterfall.steps) {
        const NameProfile* name = step.row ? &comparison.rows[*step.row].shown() : nullptr;
        json["waterfall"]["steps"].push_back({{"name", name != nullptr ? name->full : step.label},
                                              {"kind", name != nullptr ? keyOf(name->kind)
                                                       : step.isIdle   ? "idle"
                                                                       : "other"},
                                              {"delta_ns", step.deltaNs}});
    }
    for (const Suggestion& each : comparison.suggestions) {
        json["suggested_pairs"].push_back(
            {{"base", each.kernels[kBase]->full}, {"new", each.kernels[kNext]->full}, {"reason", each.reason}});
    }
    for (const ChangeRow& row : comparison.rows) {
        const EventKind kind = row.shown().kind;
        json[kind == EventKind::Kernel  ? "kernels"
             : kind == EventKind::Graph ? "graphs"
                                        : kLists.at(indexOf(row.group()))]
            .push_back(rowJson(row));
    }
    out << dump(json, 2) << '\n';
}

void writeComparisonCsv(std::ostream& out, const Comparison& comparison) {
    out << "kind,name,metric,status,unit,base,new,delta,change_percent,interval_low,interval_high,base_calls,new_calls,"
           "base_median_ns,new_median_ns,from_calls_ns,from_duration_ns,base_name,launch_changes\n";
    CsvWriter csv(out);
    const auto number = [&](MaybeReal value) { csv.digits(value ? fmt::format("{:.15g}", *value) : ""); };
    const auto writeChange = [&](const Change& change) {
        for (const MaybeReal value : {MaybeReal(change.base), MaybeReal(change.next), MaybeReal(change.delta()),
                                      change.share() ? MaybeReal(*change.share() * 100) : std::nullopt,
                                      change.interval ? MaybeReal(change.interval->low) : std::nullopt,
                                      change.interval ? MaybeReal(change.interval->high) : std::nullopt}) {
            number(value);
        }
    };
    for (const ChangeRow& row : comparison.rows) {
        csv.text(keyOf(row.shown().kind)).text(row.shown().full).digits("").text(keyOf(row.status)).text("ns");
        writeChange(row.total);
        std::ranges::for_each(row.calls, number);
        for (const std::size_t side : {kBase, kNext}) {
            number(row.sides[side] ? MaybeReal(row.medianNs[side]) : std::nullopt);
        }
        number(row.fromCallsNs);
        number(row.fromDurationNs);
        csv.text(row.sides[kBase] ? row.sides[kBase]->first().full : "")
            .text(formatLaunchChanges(row.launchChanges))
            .endRow();
        for (const MetricChange& metric : row.metrics) {
            constexpr int kColumnsOfTimesOnly = 8;
            csv.text("metric").text(row.shown().full).text(metric.metric).text(statusOf(metric)).text(metric.unit);
            writeChange(metric);
            for (int column = 0; column < kColumnsOfTimesOnly; ++column) {
                csv.digits("");
            }
            csv.endRow();
        }
    }
}

} // namespace wg
