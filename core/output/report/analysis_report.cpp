#include "core/output/report/analysis_report.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/compare/wording.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/report/csv_writer.h"
#include "core/output/report/summary_report.h"

#include <fmt/format.h>

#include <ranges>

namespace wg {
namespace {

using namespace bottlenecks;

constexpr std::size_t kPrintedDevices = 8;
constexpr std::size_t kPrintedHostNames = 3;
constexpr std::size_t kPrintedPathNames = 10;

void writeBreakdown(std::ostream& out, const Session& session, const Analysis& analysis) {
    const auto line = [&](std::int64_t ns, const std::string& title, std::optional<std::size_t> cause) {
        out << fmt::format("{:>7} {:>10}", formatShare(shareOf(ns, analysis.wallNs)), formatDuration(ns));
        for (const DeviceTime& device :
             analysis.devices | std::views::take(analysis.devices.size() > 1 ? kPrintedDevices : 0)) {
            out << fmt::format(" {:>7}", cause ? formatShare(shareOf(device.breakdown[*cause], analysis.wallNs)) : "");
        }
        out << fmt::format("  {:.120}\n", printable(title));
    };
    out << "\nWhere the time went";
    for (const char* separator = ": the mean, then ";
         const DeviceTime& device :
         analysis.devices | std::views::take(analysis.devices.size() > 1 ? kPrintedDevices : 0)) {
        out << std::exchange(separator, "; ") << deviceTitle(session.catalog, device.track);
    }
    out << '\n';
    for (std::size_t number = 0; number < kCauseCount; ++number) {
        const auto cause = static_cast<Cause>(number);
        if (analysis.breakdown[number] > 0) {
            line(analysis.breakdown[number], fmt::format("{}{}", isIdle(cause) ? "Idle: " : "", termsOf(cause).title),
                 number);
        }
        for (const NamedTime& code :
             analysis.hostCode | std::views::take(cause == Cause::HostCode ? kPrintedHostNames : 0)) {
            line(code.ns, "    " + titleOf(session.catalog, code.name), {});
        }
    }
}

void writeText(std::ostream& out, const Session& session, const Analysis& analysis,
               const std::optional<Prediction>& prediction) {
    out << fmt::format("Session     {}\nSummary     {}\n", printable(session.title()),
                       printable(headlineOf(analysis, session.catalog)));
    if (analysis.iterations.count > 0) {
        out << fmt::format("Iterations  {}\n", printable(describe(analysis.iterations)));
    }
    if (prediction) {
        out << fmt::format("What if     {}\n", printable(describe(*prediction, analysis)));
    }
    writeBreakdown(out, session, analysis);
    out << (analysis.findings.empty() ? "\nNo finding would save 1% of the run.\n"
                                      : "\nFindings, each for that fix alone\n");
    for (int number = 0; const Finding& finding : analysis.findings) {
        out << fmt::format("{:>3}. {}. {}.\n     {}\n     Change: {}\n", ++number, printable(finding.title),
                           savingText(finding, analysis), printable(finding.evidence), printable(finding.change));
    }
    if (!analysis.inferred.empty()) {
        out << printable(analysis.inferred) << '\n';
    }
    out << "\nOn the critical path\n";
    for (const NamedTime& each : analysis.criticalPath.byName | std::views::take(kPrintedPathNames)) {
        out << fmt::format("{:>7} {:>10}  {:.120}\n", formatShare(shareOf(each.ns, analysis.wallNs)),
                           formatDuration(each.ns), printable(titleOf(session.catalog, each.name)));
    }
}

void writeCsv(std::ostream& out, const Session& session, const Analysis& analysis,
              const std::optional<Prediction>& prediction) {
    out << "section,key,name,ns,percent,evidence,change\n";
    CsvWriter csv(out);
    const auto row = [&](std::string_view section, std::string_view key, std::string_view name, std::int64_t ns,
                         const Finding& finding = {}) {
        csv.text(section)
            .text(key)
            .text(name)
            .number(ns)
            .real(shareOf(ns, analysis.wallNs) * 100)
            .text(finding.evidence)
            .text(finding.change)
            .endRow();
    };
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        row("breakdown", termsOf(static_cast<Cause>(cause)).key, termsOf(static_cast<Cause>(cause)).title,
            analysis.breakdown[cause]);
    }
    for (const Finding& finding : analysis.findings) {
        row("finding", finding.rule, finding.title, finding.savingNs, finding);
    }
    for (const NamedTime& each : analysis.criticalPath.byName) {
        const Name* name = each.name ? &session.catalog.name(*each.name) : nullptr;
        row("critical_path", name != nullptr ? keyOf(name->kind) : "host", name != nullptr ? name->full : "", each.ns);
    }
    if (prediction) {
        row("prediction", "predicted_wall_ns", "", prediction->wallNs);
    }
}

Json breakdownJson(const Breakdown& breakdown) {
    Json json;
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        json[std::string(termsOf(static_cast<Cause>(cause)).key)] = breakdown[cause];
    }
    return json;
}

Json timesJson(const Catalog& catalog, const std::vector<NamedTime>& times) {
    Json json = Json::array();
    for (const NamedTime& each : times) {
        json.push_back({{"name", each.name ? Json(catalog.name(*each.name).full) : Json()},
                        {"kind", each.name ? keyOf(catalog.name(*each.name).kind) : "host"},
                        {"ns", each.ns}});
    }
    return json;
}

Json iterationsJson(const IterationTimes& iterations) {
    Json json{{"source", iterations.source},   {"count", iterations.count},       {"median_ns", iterations.medianNs},
              {"warm_up", iterations.warmUps}, {"outliers", iterations.outliers}, {"times", Json::array()}};
    for (const Iteration& iteration : iterations.listed) {
        json["times"].push_back({{"number", iteration.number},
                                 {"start_ns", iteration.span.startNs},
                                 {"duration_ns", iteration.span.durationNs()},
                                 {"kind", std::to_array({"usual", "warm_up", "outlier"}).at(indexOf(iteration.kind))}});
    }
    return iterations.count > 0 ? json : Json();
}

void writeJson(std::ostream& out, const Session& session, const Analysis& analysis,
               const std::optional<Prediction>& prediction) {
    const Catalog& catalog = session.catalog;
    Json json{{"title", session.title()},
              {"simulated", catalog.info.simulated},
              {"warnings", warningMessages(session)},
              {"headline", headlineOf(analysis, catalog)},
              {"wall_ns", analysis.wallNs},
              {"replayed_wall_ns", analysis.replayedWallNs},
              {"predicted_wall_ns", prediction ? Json(prediction->wallNs) : Json()},
              {"what_if", Json::array()},
              {"is_bound", !analysis.inferred.empty()},
              {"inferred", analysis.inferred.empty() ? Json() : Json(analysis.inferred)},
              {"breakdown", breakdownJson(analysis.breakdown)},
              {"devices", Json::array()},
              {"findings", Json::array()},
              {"host_code", timesJson(catalog, analysis.hostCode)},
              {"critical_path", timesJson(catalog, analysis.criticalPath.byName)},
              {"critical_delays_ns", analysis.criticalPath.delaysNs},
              {"iterations", iterationsJson(analysis.iterations)}};
    for (const WhatIf& change : prediction ? prediction->changes : std::vector<WhatIf>()) {
        Json& entry = json["what_if"].emplace_back(Json{{"name", change.label}, {"factor", change.factor}});
        std::ranges::for_each(change.names, [&](NameId name) { entry["matches"].push_back(catalog.name(name).full); });
    }
    for (const DeviceTime& device : analysis.devices) {
        const Track& track = catalog.track(device.track);
        json["devices"].push_back({{"process", catalog.process(track.process).key},
                                   {"device", jsonOf(track.device)},
                                   {"breakdown", breakdownJson(device.breakdown)}});
    }
    for (const Finding& finding : analysis.findings) {
        json["findings"].push_back({{"rule", finding.rule},
                                    {"title", finding.title},
                                    {"saving_ns", finding.savingNs},
                                    {"evidence", finding.evidence},
                                    {"change", finding.change},
                                    {"name", finding.name ? Json(catalog.name(*finding.name).full) : Json()}});
    }
    out << dump(json, 2) << '\n';
}

} // namespace

std::string describe(const Prediction& prediction, const Analysis& analysis) {
    std::vector<std::string> changes;
    changes.reserve(prediction.changes.size());
    for (const WhatIf& change : prediction.changes) {
        changes.push_back(fmt::format("{:.120}{} at {:.4g}% of its time", change.label,
                                      change.names.size() > 1 ? fmt::format(" ({} names)", change.names.size()) : "",
                                      change.factor * 100));
    }
    return fmt::format("With {}, the run takes {} instead of {} ({}).{}", fmt::join(changes, " and "),
                       formatDuration(prediction.wallNs), formatDuration(analysis.wallNs),
                       formatChange(shareOf(prediction.wallNs - analysis.wallNs, analysis.wallNs)),
                       analysis.inferred.empty() ? "" : " That is a bound.");
}

void writeAnalysis(std::ostream& out, const Session& session, const Analysis& analysis,
                   const std::optional<Prediction>& prediction, ReportFormat format) {
    switch (format) {
    case ReportFormat::Table: writeText(out, session, analysis, prediction); break;
    case ReportFormat::Csv: writeCsv(out, session, analysis, prediction); break;
    case ReportFormat::Json: writeJson(out, session, analysis, prediction); break;
    }
}

} // namespace wg
