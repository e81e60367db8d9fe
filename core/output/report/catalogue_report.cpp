#include "core/output/report/catalogue_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/report/csv_writer.h"
#include "core/run/counters/counter_plan.h"

#include <fmt/format.h>

namespace wg {
namespace {

struct Entries {
    std::vector<MetricSet> sets;
    std::vector<MetricInfo> metrics;
};

void writeEntriesAsJson(std::ostream& out, const Entries& entries) {
    Json json{{"sets", Json::array()}, {"metrics", Json::array()}};
    for (const MetricSet& set : entries.sets) {
        json["sets"].push_back({{"name", set.name}, {"meaning", set.meaning}, {"members", set.members}});
    }
    for (const MetricInfo& metric : entries.metrics) {
        Json formulas = Json::array();
        for (const MetricFormula& formula : metric.formulas) {
            formulas.push_back({{"chips", split(formula.chips, ',')}, {"expression", formula.expression}});
        }
        json["metrics"].push_back({{"name", metric.name},
                                   {"from", metric.isNvprof ? "nvprof" : "ncu"},
                                   {"unit", metric.unit},
                                   {"meaning", metric.meaning},
                                   {"collectable", metric.isCollectable()},
                                   {"formulas", formulas},
                                   {"labels", metric.labels},
                                   {"note", metric.note.empty() ? Json() : Json(metric.note)}});
    }
    out << dump(json, 2) << '\n';
}

void writeEntriesAsCsv(std::ostream& out, const Entries& entries) {
    out << "name,from,unit,meaning,collectable,expression,note\n";
    CsvWriter csv(out);
    for (const MetricSet& set : entries.sets) {
        csv.text(set.name).text("set").text("").text(set.meaning).number(1);
        csv.text(fmt::format("{}", fmt::join(set.members, ","))).text("").endRow();
    }
    for (const MetricInfo& metric : entries.metrics) {
        csv.text(metric.name).text(metric.isNvprof ? "nvprof" : "ncu").text(metric.unit).text(metric.meaning);
        csv.number(metric.isCollectable() ? 1 : 0)
            .text(metric.formulas.empty() ? "" : metric.formulas.front().expression);
        csv.text(metric.note).endRow();
    }
}

void writeLines(std::ostream& out, const Entries& entries) {
    for (const MetricSet& set : entries.sets) {
        out << fmt::format("{:<40} Set: {}\n", set.name, set.meaning);
    }
    for (const MetricInfo& metric : entries.metrics) {
        out << fmt::format("{:<40} {}{}{}\n", metric.name, metric.meaning,
                           metric.unit.empty() ? "" : " [" + metric.unit + "]",
                           metric.isCollectable() ? "" : " (only from files)");
    }
}

void writeParagraphs(std::ostream& out, const Entries& entries) {
    const auto line = [&](std::string_view label, const std::string& text) {
        out << (text.empty() ? "" : fmt::format("  {:<9} {}\n", label, text));
    };
    for (const MetricSet& set : entries.sets) {
        out << set.name << '\n';
        line("Meaning", set.meaning);
        for (const std::string& member : set.members) {
            line("Has", member);
        }
    }
    for (const MetricInfo& metric : entries.metrics) {
        out << metric.name << '\n';
        line("Meaning", metric.meaning);
        line("Unit", metric.unit);
        line("Labels", fmt::format("{}", fmt::join(metric.labels, "; ")));
        for (const MetricFormula& formula : metric.formulas) {
            line("Counters", formula.expression);
            line("  on", formula.chips + " and their families");
        }
        line("Note", metric.note);
    }
}

void write(std::ostream& out, const Entries& entries, ReportFormat format,
           void (*asTable)(std::ostream&, const Entries&)) {
    (format == ReportFormat::Json  ? writeEntriesAsJson
     : format == ReportFormat::Csv ? writeEntriesAsCsv
                                   : asTable)(out, entries);
}

} // namespace

void writeMetricList(std::ostream& out, const std::string& text, ReportFormat format) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    Entries entries;
    std::ranges::copy_if(catalogue.sets(), std::back_inserter(entries.sets), [&](const MetricSet& set) {
        return containsIgnoringCase(set.name + ' ' + set.meaning, text);
    });
    std::ranges::copy_if(catalogue.metrics(), std::back_inserter(entries.metrics),
                         [&](const MetricInfo& metric) { return metric.mentions(text); });
    write(out, entries, format, writeLines);
    if (entries.sets.empty() && entries.metrics.empty() && format == ReportFormat::Table) {
        out << "No metric in the catalogue mentions that. --explain also takes any counter that CUPTI knows.\n";
    }
}

void writeMetricExplanation(std::ostream& out, const std::string& name, ReportFormat format, const Progress& progress) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    Entries entries;
    std::vector<MetricInfo> users;
    if (const MetricSet* set = catalogue.findSet(name)) {
        entries.sets.push_back(*set);
    }
    for (const MetricInfo& metric : catalogue.metrics()) {
        if (metric.name == name || std::ranges::count(metric.labels, name) > 0) {
            entries.metrics.push_back(metric);
        } else if (std::ranges::any_of(metric.formulas, [&](const MetricFormula& formula) {
                       return std::ranges::count(countersIn(formula.expression), name) > 0;
                   })) {
            users.push_back(metric);
        }
    }
    if (entries.sets.empty() && entries.metrics.empty()) {
        const CounterPlan plan = planCounters({name}, {}, progress);
        entries.metrics.push_back(
            {.name = name,
             .unit = plan.units.at(name),
             .meaning = catalogue.meaningOf(name),
             .note = plan.chip.empty() && users.empty() ? "No CUPTI here could confirm that it exists." : ""});
    }
    entries.metrics.insert(entries.metrics.end(), users.begin(), users.end());
    write(out, entries, format, writeParagraphs);
}

} // namespace wg
