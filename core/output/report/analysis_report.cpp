#include "core/output/report/analysis_report.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/compare/wording.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/report/finding_report.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

#include <fmt/format.h>

namespace wg {
namespace {

using namespace bottlenecks;

constexpr std::size_t kPrintedDevices = 8;
constexpr std::size_t kPrintedHostNames = 3;
constexpr std::size_t kPrintedPathNames = 10;
constexpr std::size_t kShareWidth = 7;

Cell fullNameOrNull(const Catalog& catalog, std::optional<NameId> name) {
    return name ? Cell(catalog.name(*name).full) : Cell();
}

std::string_view kindKeyOf(const Catalog& catalog, const NamedTime& time) {
    return time.name ? keyOf(catalog.name(*time.name).kind) : "host";
}

/// A part of the wall time, as people see it.
struct TimePart {
    std::string title;
    std::int64_t ns = 0;
    /// Empty for a part of a cause.
    std::optional<std::size_t> cause;
};

table::Columns<TimePart> partColumns(const char* title, std::int64_t wallNs) {
    return {
        {.title = title, .quantity = table::Quantity::Name, .value = &TimePart::title},
        {.title = "Share",
         .quantity = table::Quantity::Share,
         .width = kShareWidth,
         .value = [wallNs](const TimePart& part) { return shareOf(part.ns, wallNs); }},
        {.title = "Time", .quantity = table::Quantity::Duration, .width = 10, .value = &TimePart::ns},
    };
}

table::Columns<NamedTime> namedTimeColumns(const Catalog& catalog) {
    return {
        {.key = "name", .value = [&catalog](const NamedTime& each) { return fullNameOrNull(catalog, each.name); }},
        {.key = "kind", .value = [&catalog](const NamedTime& each) { return kindKeyOf(catalog, each); }},
        {.key = "ns", .quantity = table::Quantity::Duration, .value = &NamedTime::ns},
        {.key = "scope_ns", .quantity = table::Quantity::Duration, .value = &NamedTime::focusNs},
    };
}

table::Columns<Finding> namedFindingColumns(const Catalog& catalog, const Analysis& analysis) {
    table::Columns<Finding> columns = findingColumns(analysis.focus.recordedNs());
    columns.push_back(
        {.key = "name", .value = [&catalog](const Finding& finding) { return fullNameOrNull(catalog, finding.name); }});
    return columns;
}

void writeBreakdown(table::TextPage& page, const Catalog& catalog, const Analysis& analysis) {
    table::Columns<TimePart> columns = partColumns("Cause", analysis.focus.recordedNs());
    std::string heading = breakdownTitle(analysis.focus);
    if (analysis.devices.size() > 1) {
        for (const char* separator = ". Columns: the mean of all GPUs, then ";
             const DeviceTime& device : table::topRows(analysis.devices, kPrintedDevices)) {
            const std::string title = deviceTitle(catalog, device.track);
            heading += std::exchange(separator, "; ") + title;
            columns.push_back({.title = title,
                               .quantity = table::Quantity::Share,
                               .width = kShareWidth,
                               .value =
                                   [&device, &analysis](const TimePart& part) {
                                       return shareOf(device.focusBreakdown[*part.cause],
                                                      analysis.focus.ns -
                                                          device.focusBreakdown[indexOf(Cause::NotRecorded)]);
                                   },
                               .appliesTo = [](const TimePart& part) { return part.cause.has_value(); }});
        }
    }
    std::vector<TimePart> parts;
    for (std::size_t number = 0; number < kCauseCount; ++number) {
        const auto cause = static_cast<Cause>(number);
        if (analysis.focus.breakdown[number] > 0 && cause != Cause::NotRecorded) {
            parts.push_back({.title = labelOf(cause), .ns = analysis.focus.breakdown[number], .cause = number});
        }
        if (cause == Cause::HostCode) {
            const std::vector<NamedTime> hostCode = withinFocus(analysis.hostCode);
            for (const NamedTime& code : table::topRows(hostCode, kPrintedHostNames)) {
                parts.push_back({.title = "    " + titleOf(analysis, catalog, code.name), .ns = code.focusNs});
            }
        }
    }
    page.heading(heading);
    page.rows(columns, parts, {.hasHeader = false});
}

void writePage(table::TextPage page, const Session& session, const Analysis& analysis,
               const std::optional<Prediction>& prediction, std::size_t maxRows) {
    const Catalog& catalog = session.catalog;
    page.facts({{.label = "Session", .text = session.title()},
                {.label = "Summary", .text = headlineOf(analysis, catalog)},
                {.label = "The rest", .text = describeRest(analysis, catalog)},
                {.label = "Iterations", .text = describe(analysis.iterations)},
                {.label = "What if", .text = prediction ? describe(*prediction, analysis) : ""}},
               {.labelWidth = 11});
    if (!analysis.devices.empty()) {
        writeBreakdown(page, catalog, analysis);
    }
    if (!analysis.findings.empty()) {
        writeFindings(page, analysis.findings, analysis.focus.recordedNs(), nameOfRecorded(analysis.focus));
    } else if (!analysis.devices.empty()) {
        page.paragraph(describeNoFindings(analysis));
    }
    if (!analysis.inferred.empty()) {
        page.line(analysis.inferred);
    }
    writeCriticalPath(page, catalog, analysis, maxRows);
}

/// CSV has all of the analysis in one table.
struct SectionRow {
    std::string_view section;
    std::string_view key;
    std::string_view name;
    std::int64_t ns = 0;
    std::string_view evidence;
    std::string_view change;
};

table::Columns<SectionRow> sectionColumns(std::int64_t wallNs) {
    return {
        {.key = "section", .value = &SectionRow::section},
        {.key = "key", .value = &SectionRow::key},
        {.key = "name", .value = &SectionRow::name},
        {.key = "ns", .quantity = table::Quantity::Duration, .value = &SectionRow::ns},
        {.key = "percent",
         .quantity = table::Quantity::Number,
         .csvFormat = "{:.3f}",
         .value = [wallNs](const SectionRow& row) { return shareOf(row.ns, wallNs) * 100; }},
        {.key = "evidence", .value = &SectionRow::evidence},
        {.key = "change", .value = &SectionRow::change},
    };
}

void writeCsv(std::ostream& out, const Catalog& catalog, const Analysis& analysis,
              const std::optional<Prediction>& prediction) {
    table::Writer<SectionRow> csv(out, ReportFormat::Csv, sectionColumns(analysis.wallNs));
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        const CauseTerms& terms = termsOf(static_cast<Cause>(cause));
        csv.add({.section = "breakdown", .key = terms.key, .name = terms.title, .ns = analysis.breakdown[cause]});
    }
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        const CauseTerms& terms = termsOf(static_cast<Cause>(cause));
        csv.add({.section = "scope", .key = terms.key, .name = terms.title, .ns = analysis.focus.breakdown[cause]});
    }
    for (const Finding& finding : analysis.findings) {
        csv.add({.section = "finding",
                 .key = finding.rule,
                 .name = finding.title,
                 .ns = finding.saving.ns,
                 .evidence = finding.evidence,
                 .change = finding.change});
    }
    for (const NamedTime& each : analysis.criticalPath.byName) {
        csv.add({.section = "critical_path",
                 .key = kindKeyOf(catalog, each),
                 .name = each.name ? std::string_view(catalog.name(*each.name).full) : "",
                 .ns = each.ns});
    }
    if (prediction) {
        csv.add({.section = "prediction", .key = "predicted_wall_ns", .ns = prediction->wall.ns});
        csv.add({.section = "prediction", .key = "predicted_low_ns", .ns = prediction->wall.lowNs});
        csv.add({.section = "prediction", .key = "predicted_high_ns", .ns = prediction->wall.highNs});
    }
    csv.finish();
}

Json breakdownJson(const Breakdown& breakdown) {
    Json json;
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        json[std::string(termsOf(static_cast<Cause>(cause)).key)] = breakdown[cause];
    }
    return json;
}

Json focusJson(const Focus& focus) {
    return {{"kind", std::to_array({"steady", "work", "chosen", "recording"}).at(indexOf(focus.kind))},
            {"start_ns", focus.span.startNs},
            {"end_ns", focus.span.endNs},
            {"ns", focus.ns},
            {"breakdown", breakdownJson(focus.breakdown)}};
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
    Json json{
        {"title", session.title()},
        {"simulated", catalog.info.simulated},
        {"warnings", warningMessages(session)},
        {"headline", headlineOf(analysis, catalog)},
        {"rest", describeRest(analysis, catalog)},
        {"wall_ns", analysis.wallNs},
        {"replayed_wall_ns", analysis.replayedWallNs},
        {"predicted_wall_ns", prediction ? Json(prediction->wall.ns) : Json()},
        {"predicted_steady_ns", prediction && prediction->steadyNs ? Json(*prediction->steadyNs) : Json()},
        {"predicted_range_ns", prediction ? Json::array({prediction->wall.lowNs, prediction->wall.highNs}) : Json()},
        {"what_if", Json::array()},
        {"is_bound", !analysis.inferred.empty()},
        {"inferred", analysis.inferred.empty() ? Json() : Json(analysis.inferred)},
        {"breakdown", breakdownJson(analysis.breakdown)},
        {"scope", focusJson(analysis.focus)},
        {"steady", analysis.focus.kind == Focus::Kind::Steady ? focusJson(analysis.focus) : Json()},
        {"devices", Json::array()},
        {"findings", table::jsonRows(namedFindingColumns(catalog, analysis), analysis.findings)},
        {"host_code", table::jsonRows(namedTimeColumns(catalog), analysis.hostCode)},
        {"critical_path", table::jsonRows(namedTimeColumns(catalog), analysis.criticalPath.byName)},
        {"critical_delays_ns", analysis.criticalPath.delaysNs},
        {"iterations", iterationsJson(analysis.iterations)}};
    for (const WhatIf& change : prediction ? prediction->changes : std::vector<WhatIf>()) {
        Json& entry = json["what_if"].emplace_back(Json{{"name", change.label}, {"factor", change.factor}});
        if (change.isSampledFunction) {
            entry["matches"].push_back(change.label);
        }
        std::ranges::for_each(change.names, [&](NameId name) { entry["matches"].push_back(catalog.name(name).full); });
    }
    for (const DeviceTime& device : analysis.devices) {
        const Track& track = catalog.track(device.track);
        json["devices"].push_back({{"process", catalog.process(track.process).key},
                                   {"device", jsonOf(track.device)},
                                   {"breakdown", breakdownJson(device.breakdown)},
                                   {"scope_breakdown", breakdownJson(device.focusBreakdown)}});
    }
    out << dump(json, 2) << '\n';
}

} // namespace

std::string breakdownTitle(const Focus& focus) {
    const bool hasUnrecordedTime = focus.recordedNs() < focus.ns;
    return fmt::format("Where the time of {} went, as shares of {} {}{}", nameOf(focus),
                       hasUnrecordedTime ? "the" : "its", formatDuration(focus.recordedNs()),
                       hasUnrecordedTime ? " that were recorded" : "");
}

void writeCriticalPath(table::TextPage& page, const Catalog& catalog, const Analysis& analysis, std::size_t maxRows) {
    std::vector<TimePart> path;
    const std::vector<NamedTime> names = withinFocus(analysis.criticalPath.byName);
    for (const NamedTime& each : table::topRows(names, maxRows > 0 ? maxRows : kPrintedPathNames)) {
        path.push_back({.title = titleOnPath(analysis, catalog, each.name), .ns = each.focusNs});
    }
    if (path.empty()) {
        return;
    }
    page.heading(fmt::format("On the critical path, as shares of {} ({})", nameOf(analysis.focus),
                             formatDuration(analysis.focus.ns)));
    page.rows(partColumns("Name", analysis.focus.ns), path, {.hasHeader = false});
}

std::string describe(const Prediction& prediction, const Analysis& analysis) {
    std::vector<std::string> changes;
    changes.reserve(prediction.changes.size());
    for (const WhatIf& change : prediction.changes) {
        changes.push_back(fmt::format("{:.120}{} at {:.4g}% of its time", change.label,
                                      change.names.size() > 1 ? fmt::format(" ({} names)", change.names.size()) : "",
                                      change.factor * 100));
    }
    const auto takes = [](std::int64_t ns, std::int64_t recordedNs) {
        return fmt::format("takes about {} instead of {} ({})", formatDuration(ns), formatDuration(recordedNs),
                           formatChange(shareOf(ns - recordedNs, recordedNs)));
    };
    const Estimate& wall = prediction.wall;
    std::string text =
        fmt::format("With {}, {} {}: between {} and {}.", fmt::join(changes, " and "),
                    analysis.focus.kind == Focus::Kind::Asked ? nameOf(analysis.focus) : "the run",
                    takes(wall.ns, analysis.wallNs), formatDuration(wall.lowNs), formatDuration(wall.highNs));
    if (prediction.steadyNs) {
        text += fmt::format(" The steady state {}.", takes(*prediction.steadyNs, analysis.focus.ns));
    }
    return text;
}

void writeAnalysis(std::ostream& out, const Session& session, Analysis analysis,
                   const std::optional<Prediction>& prediction, ReportFormat format, std::size_t maxRows) {
    if (maxRows > 0 && analysis.findings.size() > maxRows) {
        analysis.findings.resize(maxRows);
    }
    switch (format) {
    case ReportFormat::Table:
    case ReportFormat::Html:
    case ReportFormat::Markdown: writePage({out, format}, session, analysis, prediction, maxRows); break;
    case ReportFormat::Csv: writeCsv(out, session.catalog, analysis, prediction); break;
    case ReportFormat::Json: writeJson(out, session, analysis, prediction); break;
    }
}

} // namespace wg
