#include "core/analysis/compare/wording.h"
#include "core/analysis/kernel/quantity.h"
#include "core/base/text.h"
#include "core/output/report/compare_report.h"
#include "core/output/report/group_titles.h"

#include <fmt/format.h>

namespace wg {
namespace {

/// What both the terminal and Markdown show.
struct Table {
    std::string title;
    /// The first is the header. The last cell of each is a name, and the others are figures.
    std::vector<std::vector<std::string>> lines;
    std::size_t hidden = 0;
    /// Markdown folds these away.
    bool isDetail = false;

    void add(std::vector<std::string> line, std::size_t maxRows) {
        if (maxRows == 0 || lines.size() <= maxRows) {
            lines.push_back(std::move(line));
        } else {
            ++hidden;
        }
    }
};

Table waterfallTable(const Comparison& comparison) {
    const Waterfall& waterfall = comparison.waterfall;
    Table table{comparison.sides->hasTimelines() ? "From base to new wall time" : "From base to new kernel time",
                {{"Time", "Part"}}};
    table.add({formatDuration(waterfall.endsNs[kBase]), "Base"}, 0);
    for (const WaterfallStep& step : waterfall.steps) {
        table.add({formatDelta(static_cast<double>(step.deltaNs)), step.label}, 0);
    }
    table.add({formatDuration(waterfall.endsNs[kNext]), "New"}, 0);
    return table;
}

Table changeTable(const Comparison& comparison, SummaryGroup group, std::size_t maxRows) {
    Table table{std::string(titleOf(group)),
                {{"Status", "Change", "%", "Interval", "Base", "New", "Calls", "Base median", "New median",
                  "From calls", "Name"}},
                0,
                group != SummaryGroup::Gpu};
    for (const ChangeRow& row : comparison.rows) {
        const auto time = [&](std::size_t side, double ns) { return row.sides[side] ? formatDuration(ns) : ""; };
        if (row.group() == group) {
            table.add({std::string(keyOf(row.status)), formatDelta(row.total.delta()), formatChange(row.total.share()),
                       formatInterval(row.total), time(kBase, row.total.base), time(kNext, row.total.next),
                       formatCalls(row), time(kBase, row.medianNs[kBase]), time(kNext, row.medianNs[kNext]),
                       row.calls[kBase] == row.calls[kNext] ? "" : formatDelta(row.fromCallsNs), row.label()},
                      maxRows);
        }
    }
    return table;
}

std::vector<Table> tablesOf(const Comparison& comparison, std::size_t maxRows) {
    std::vector<Table> tables;
    if (comparison.outcome != Outcome::NotComparable) {
        tables.push_back(waterfallTable(comparison));
    }
    tables.push_back(changeTable(comparison, SummaryGroup::Gpu, maxRows));
    Table suggestions{"Perhaps renamed (pair them with --pair BASE=NEW, or all with --pair-suggested)",
                      {{"Why", "Kernels"}}};
    for (const Suggestion& each : comparison.suggestions) {
        suggestions.add({each.reason, each.kernels[kBase]->brief + " → " + each.kernels[kNext]->brief}, maxRows);
    }
    tables.push_back(std::move(suggestions));
    Table launches{"Changed launches", {{"Change", "Kernel"}}};
    std::vector<Table> metrics;
    for (const ChangeRow& row : comparison.rows) {
        if (!row.launchChanges.empty()) {
            launches.add({formatLaunchChanges(row.launchChanges), row.label()}, maxRows);
        }
        if (!row.metrics.empty() && (maxRows == 0 || metrics.size() < maxRows)) {
            Table& table = metrics.emplace_back(
                Table{"Metrics of " + row.label(), {{"Status", "%", "Base", "New", "Metric"}}, 0, true});
            for (const MetricChange& metric : row.metrics) {
                table.add({std::string(statusOf(metric)), formatChange(metric.share()),
                           formatQuantity(metric.base, metric.unit), formatQuantity(metric.next, metric.unit),
                           metric.metric},
                          maxRows);
            }
        }
    }
    tables.push_back(std::move(launches));
    tables.insert(tables.end(), metrics.begin(), metrics.end());
    for (const SummaryGroup group : std::span(kSummaryGroups).subspan(1)) {
        tables.push_back(changeTable(comparison, group, maxRows));
    }
    std::erase_if(tables, [](const Table& table) { return table.lines.size() < 2; });
    return tables;
}

/// Nothing in it can become markup, a link or a mention.
std::string markdownText(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        if (letter == '@' || letter == '#') {
            escaped += letter + std::string("&#8203;");
        } else {
            escaped += std::string_view("\\`*_[]<>|&~$!:").find(letter) != std::string_view::npos
                           ? std::string{'\\', letter}
                           : std::string{letter};
        }
    }
    return escaped;
}

} // namespace

void writeComparisonTable(std::ostream& out, const Comparison& comparison, std::size_t maxRows) {
    out << fmt::format("Base      {}\nNew       {}\nVerdict   {}. {}\n", printable(comparison.sides->titleOf(kBase)),
                       printable(comparison.sides->titleOf(kNext)), headlineOf(comparison),
                       printable(verdictOf(comparison)));
    if (comparison.outcome != Outcome::NotComparable) {
        out << fmt::format("Evidence  {}\n", evidenceOf(comparison));
    }
    for (const Caveat& caveat : comparison.caveats) {
        out << fmt::format("Caution   {}\n", printable(caveat.message));
    }
    for (const Table& table : tablesOf(comparison, maxRows)) {
        out << '\n' << printable(table.title) << '\n';
        std::vector<std::size_t> widths(table.lines.front().size() - 1);
        for (const std::vector<std::string>& line : table.lines) {
            for (std::size_t column = 0; column < widths.size(); ++column) {
                const auto letters =
                    std::ranges::count_if(line[column], [](char byte) { return (byte & 0xC0) != 0x80; });
                widths[column] = std::max(widths[column], static_cast<std::size_t>(letters));
            }
        }
        for (const std::vector<std::string>& line : table.lines) {
            for (std::size_t column = 0; column < widths.size(); ++column) {
                out << fmt::format("  {:>{}}", printable(line[column]), widths[column]);
            }
            out << fmt::format("  {:.160}\n", printable(line.back()));
        }
        if (table.hidden > 0) {
            out << fmt::format("  and {} more\n", table.hidden);
        }
    }
}

void writeComparisonMarkdown(std::ostream& out, const Comparison& comparison, std::size_t maxRows) {
    out << fmt::format("### {}\n\n{}\n\n- Base: {}\n- New: {}\n", headlineOf(comparison),
                       markdownText(verdictOf(comparison)), markdownText(comparison.sides->titleOf(kBase)),
                       markdownText(comparison.sides->titleOf(kNext)));
    if (comparison.outcome != Outcome::NotComparable) {
        out << fmt::format("- {}\n", evidenceOf(comparison));
    }
    for (const Caveat& caveat : comparison.caveats) {
        out << fmt::format("- **Caution:** {}\n", markdownText(caveat.message));
    }
    bool isFolded = false;
    for (const Table& table : tablesOf(comparison, maxRows)) {
        if (table.isDetail && !std::exchange(isFolded, true)) {
            out << "\n<details><summary>More</summary>\n";
        }
        out << fmt::format("\n#### {}\n\n", markdownText(table.title));
        for (const std::vector<std::string>& line : table.lines) {
            out << "| " << markdownText(fmt::format("{:.160}", printable(line.back()))) << " |";
            for (const std::string& cell : std::span(line).first(line.size() - 1)) {
                out << ' ' << (cell == "slower" || cell == "faster" ? "**" + cell + "**" : markdownText(cell)) << " |";
            }
            out << '\n';
            if (&line == &table.lines.front()) {
                out << fmt::format("|---|{}|\n", fmt::join(std::vector<std::string_view>(line.size() - 1, "--:"), "|"));
            }
        }
        if (table.hidden > 0) {
            out << fmt::format("\nAnd {} more.\n", table.hidden);
        }
    }
    out << (isFolded ? "\n</details>\n" : "");
}

} // namespace wg
