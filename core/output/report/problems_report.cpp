#include "core/output/report/problems_report.h"

#include "core/base/text.h"

namespace wg {
namespace {

table::Columns<Problem> problemColumns(const Catalog& catalog) {
    using table::Quantity;
    return {
        {.key = "name",
         .title = "Call",
         .quantity = Quantity::Name,
         .value = [&catalog](const Problem& problem) { return catalog.name(problem.first.name).full; }},
        {.key = "error", .title = "Error", .value = [](const Problem& problem) { return problem.error.name; }},
        {.key = "code",
         .quantity = Quantity::Number,
         .value = [](const Problem& problem) { return problem.error.code; }},
        {.key = "meaning", .title = "Meaning", .value = [](const Problem& problem) { return problem.error.meaning; }},
        {.key = "calls", .title = "Calls", .quantity = Quantity::Count, .value = &Problem::calls},
        {.key = "first_ns",
         .title = "First (s)",
         .quantity = Quantity::Time,
         .value = [](const Problem& problem) { return problem.first.span.startNs; }},
        {.key = "place",
         .title = "Line",
         .value =
             [](const Problem& problem) { return table::textOrNull(problem.place ? problem.place->place() : ""); }},
        {.key = "late",
         .quantity = Quantity::Flag,
         .value = [](const Problem& problem) { return problem.error.isLate; }},
        {.key = "explanation",
         .title = "Explanation",
         .value = [](const Problem& problem) { return table::textOrNull(problem.explanation); }},
    };
}

/// Its sentences are too long for a terminal's table.
void writeProblemLines(table::TextPage& page, const Catalog& catalog, const Problem& problem) {
    page.line(
        fmt::format("{} returned {} at {} s{}{}", catalog.name(problem.first.name).full, problem.error.name,
                    formatSeconds(problem.first.span.startNs), problem.place ? " in " + problem.place->place() : "",
                    problem.calls == 1 ? "" : fmt::format(", and so did {} more", formatCount(problem.calls - 1))),
        2);
    for (const std::string& text : {problem.error.meaning, problem.explanation}) {
        if (!text.empty()) {
            page.line(text, 4);
        }
    }
}

} // namespace

void writeProblems(table::TextPage& page, const Catalog& catalog, const Problems& problems, std::size_t maxRows) {
    const std::span<const Problem> shown = table::topRows(problems.groups, maxRows);
    if (shown.empty()) {
        return;
    }
    page.heading("Failed calls");
    if (page.isMarkdown()) {
        page.rows(problemColumns(catalog), shown);
    } else {
        for (const Problem& problem : shown) {
            writeProblemLines(page, catalog, problem);
        }
    }
    page.more(problems.groups.size() - shown.size(), 2);
}

Json jsonOf(const Catalog& catalog, const Problems& problems) {
    const table::Columns<Problem> columns = problemColumns(catalog);
    Json list = Json::array();
    for (const Problem& problem : problems.groups) {
        Json& kernels = list.emplace_back(table::jsonRow(columns, problem))["kernels_in_flight"] = Json::array();
        for (const StoredEvent& kernel : problem.inFlight) {
            kernels.push_back(catalog.name(kernel.name).full);
        }
    }
    return list;
}

} // namespace wg
