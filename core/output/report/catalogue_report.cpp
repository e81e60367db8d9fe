#include "core/output/report/catalogue_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/table/text_page.h"
#include "core/run/counters/counter_plan.h"

#include <fmt/format.h>

namespace wg {
namespace {

struct Entries {
    std::vector<MetricSet> sets;
    std::vector<MetricInfo> metrics;
};

/// A set or a metric.
struct CatalogueRow {
    std::string name;
    std::string from;
    std::string unit;
    std::string meaning;
    bool isCollectable = true;
    std::string expression;
    std::string note;
};

CatalogueRow rowOf(const MetricSet& set) {
    return {.name = set.name,
            .from = "set",
            .meaning = set.meaning,
            .expression = fmt::format("{}", fmt::join(set.members, ","))};
}

CatalogueRow rowOf(const MetricInfo& metric) {
    return {.name = metric.name,
            .from = metric.isNvprof ? "nvprof" : "ncu",
            .unit = metric.unit,
            .meaning = metric.meaning,
            .isCollectable = metric.isCollectable(),
            .expression = metric.formulas.empty() ? "" : metric.formulas.front().expression,
            .note = metric.note};
}

std::string listedMeaning(const CatalogueRow& row) {
    return fmt::format("{}{}{}{}", row.from == "set" ? "Set: " : "", row.meaning,
                       row.unit.empty() ? "" : " [" + row.unit + "]",
                       row.isCollectable ? "" : " (only in imported files)");
}

table::Columns<CatalogueRow> catalogueColumns() {
    return {
        {.key = "name", .title = "Name", .width = 40, .value = &CatalogueRow::name},
        {.key = "from", .value = &CatalogueRow::from},
        {.key = "unit", .value = &CatalogueRow::unit},
        {.key = "meaning", .title = "Meaning", .value = &CatalogueRow::meaning, .shown = listedMeaning},
        {.key = "collectable", .quantity = table::Quantity::Flag, .value = &CatalogueRow::isCollectable},
        {.key = "expression", .value = &CatalogueRow::expression},
        {.key = "note", .value = [](const CatalogueRow& row) { return table::textOrNull(row.note); }},
    };
}

void writeEntriesAsJson(std::ostream& out, const Entries& entries) {
    Json json{{"sets", Json::array()}, {"metrics", Json::array()}};
    for (const MetricSet& set : entries.sets) {
        json["sets"].push_back({{"name", set.name}, {"meaning", set.meaning}, {"members", set.members}});
    }
    const table::Columns<CatalogueRow> columns = table::without(catalogueColumns(), {"expression"});
    for (const MetricInfo& metric : entries.metrics) {
        Json& item = json["metrics"].emplace_back(table::jsonRow(columns, rowOf(metric)));
        item["formulas"] = Json::array();
        for (const MetricFormula& formula : metric.formulas) {
            item["formulas"].push_back({{"chips", split(formula.chips, ',')}, {"expression", formula.expression}});
        }
        item["labels"] = metric.labels;
    }
    out << dump(json, 2) << '\n';
}

void writeEntries(std::ostream& out, const Entries& entries, ReportFormat format) {
    if (format == ReportFormat::Json) {
        writeEntriesAsJson(out, entries);
        return;
    }
    table::Writer<CatalogueRow> writer(out, format, catalogueColumns(), {.hasHeader = false});
    for (const MetricSet& set : entries.sets) {
        writer.add(rowOf(set));
    }
    for (const MetricInfo& metric : entries.metrics) {
        writer.add(rowOf(metric));
    }
    writer.finish();
}

void writeParagraphs(table::TextPage page, const Entries& entries) {
    constexpr table::FactLayout kLayout{.indent = 2, .labelWidth = 9};
    for (const MetricSet& set : entries.sets) {
        std::vector<table::Fact> facts{{.label = "Meaning", .text = set.meaning}};
        for (const std::string& member : set.members) {
            facts.push_back({.label = "Includes", .text = member});
        }
        page.heading(set.name);
        page.facts(facts, kLayout);
    }
    for (const MetricInfo& metric : entries.metrics) {
        std::vector<table::Fact> facts{{.label = "Meaning", .text = metric.meaning},
                                       {.label = "Unit", .text = metric.unit},
                                       {.label = "Labels", .text = fmt::format("{}", fmt::join(metric.labels, "; "))}};
        for (const MetricFormula& formula : metric.formulas) {
            facts.push_back({.label = "Counters", .text = formula.expression});
            facts.push_back({.label = "  on", .text = formula.chips + " and their families"});
        }
        facts.push_back({.label = "Note", .text = metric.note});
        page.heading(metric.name);
        page.facts(facts, kLayout);
    }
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
    if (entries.sets.empty() && entries.metrics.empty() && isForPeople(format)) {
        out << "No metric in the catalogue mentions that. --explain also takes any counter that CUPTI knows.\n";
    } else {
        writeEntries(out, entries, format);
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
             .note = plan.chip.empty() && users.empty()
                         ? "No CUPTI library on this machine could confirm that this counter exists."
                         : ""});
    }
    entries.metrics.insert(entries.metrics.end(), users.begin(), users.end());
    if (isForPeople(format)) {
        writeParagraphs({out, format}, entries);
    } else {
        writeEntries(out, entries, format);
    }
}

} // namespace wg
