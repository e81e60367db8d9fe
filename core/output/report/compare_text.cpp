#include "core/analysis/compare/wording.h"
#include "core/base/text.h"
#include "core/output/report/change_columns.h"
#include "core/output/report/compare_report.h"
#include "core/output/report/group_titles.h"
#include "core/output/report/tree_report.h"
#include "core/output/table/text_page.h"

namespace wg {
namespace {

struct WaterfallLine {
    std::string part;
    std::string time;
};

/// The tables that follow the verdict.
class ChangeTables {
public:
    ChangeTables(table::TextPage& page, const Comparison& comparison, std::size_t maxRows)
        : m_page(page), m_comparison(comparison), m_lines(changeLines(comparison)), m_maxRows(maxRows) {}

    void write() {
        if (m_comparison.tree) {
            writeChangedTree(*m_comparison.tree);
            return;
        }
        // A web page has a picture of it.
        if (m_comparison.outcome != Outcome::NotComparable && !m_page.isHtml()) {
            writeWaterfall();
        }
        writeGroup(SummaryGroup::Gpu);
        writeSection("Your host functions, including the library code that they call", functionChangeColumns(),
                     m_comparison.functions);
        writeSuggestions();
        writeLaunchChanges();
        m_foldsNextTable = true;
        writeKernelMetrics();
        for (const SummaryGroup group : std::span(kSummaryGroups).subspan(1)) {
            writeGroup(group);
        }
        if (!m_foldsNextTable) {
            m_page.endFold();
        }
    }

private:
    static constexpr std::size_t kIndent = 2;

    /// `m_maxRows` is for the rows below each row.
    void writeChangedTree(const std::vector<TreeChange>& tree) {
        std::vector<TreeChange> shown;
        // By depth, along the path of the row at hand.
        std::vector<std::size_t> siblings;
        for (const TreeChange& row : tree) {
            siblings.resize(row.path.size());
            siblings.back() += row.holdsChange ? 1 : 0;
            if (row.holdsChange && (m_maxRows == 0 || std::ranges::max(siblings) <= m_maxRows)) {
                shown.push_back(row);
            }
        }
        if (shown.empty()) {
            m_page.paragraph("No row of the tree has changed.");
            return;
        }
        m_page.heading("What has changed; each row includes those below it");
        m_page.rows(treeChangeColumns(), shown, {.indent = kIndent});
    }

    void writeWaterfall() {
        const Waterfall& waterfall = m_comparison.waterfall;
        std::vector<WaterfallLine> lines{{.part = "Base", .time = formatDuration(waterfall.endsNs[kBase])}};
        for (const WaterfallStep& step : waterfall.steps) {
            lines.push_back({.part = step.label, .time = formatDelta(static_cast<double>(step.deltaNs))});
        }
        lines.push_back({.part = "New", .time = formatDuration(waterfall.endsNs[kNext])});
        const table::Columns<WaterfallLine> columns{
            {.title = "Part",
             .quantity = table::Quantity::Name,
             .width = kChangeNameWidth,
             .shown = &WaterfallLine::part},
            {.title = "Time", .quantity = table::Quantity::Duration, .shown = &WaterfallLine::time},
        };
        m_page.heading(waterfallTitle(m_comparison));
        m_page.rows(columns, lines, {.indent = kIndent});
    }

    void writeGroup(SummaryGroup group) {
        table::Columns<ChangeLine> columns =
            table::pick(changeColumns(), {"name", "status", "delta", "change_percent", "Likely range", "base", "new",
                                          "Calls", "base_median_ns", "new_median_ns", "from_calls_ns"});
        // The medians are the host's, and would not go with totals that are the GPU's.
        if (std::ranges::any_of(m_comparison.rows, [group](const ChangeRow& row) {
                return row.group() == group && row.isOfLaunchedWork;
            })) {
            columns =
                table::pick(changeColumns(), {"name", "status", "basis", "delta", "change_percent", "Likely range",
                                              "base", "new", "Calls", "host_delta_ns", "from_calls_ns"});
        }
        // A page has no room for them beside the names.
        if (m_page.isHtml()) {
            std::erase_if(columns, [](const auto& column) { return column.key.ends_with("_median_ns"); });
        }
        table::columnOf(columns, "from_calls_ns").appliesTo = [](const ChangeLine& line) {
            return line.row->calls[kBase] != line.row->calls[kNext];
        };
        writeSection(titleOf(group), columns, linesWhere([group](const ChangeLine& line) {
                         return line.metric == nullptr && line.row->group() == group;
                     }));
    }

    void writeSuggestions() {
        const auto names = [](const Suggestion& each) {
            return each.kernels[kBase]->brief + " → " + each.kernels[kNext]->brief;
        };
        const table::Columns<Suggestion> columns{
            {.title = "Kernels", .quantity = table::Quantity::Name, .width = kChangeNameWidth, .shown = names},
            {.title = "Why", .shown = &Suggestion::reason},
        };
        writeSection(
            "Kernels that may have been renamed (match them with --pair BASE=NEW, or all with --pair-suggested)",
            columns, m_comparison.suggestions);
    }

    void writeLaunchChanges() {
        table::Columns<ChangeLine> columns = table::pick(changeColumns(), {"name", "launch_changes"});
        table::columnOf(columns, "name").title = "Kernel";
        writeSection("Kernels whose launch configuration changed", columns, linesWhere([](const ChangeLine& line) {
                         return line.metric == nullptr && !line.row->launchChanges.empty();
                     }));
    }

    void writeKernelMetrics() {
        const table::Columns<ChangeLine> columns =
            table::pick(changeColumns(), {"metric", "status", "change_percent", "base", "new"});
        const std::vector<ChangeLine> kernels =
            linesWhere([](const ChangeLine& line) { return line.metric == nullptr && !line.row->metrics.empty(); });
        for (const ChangeLine& kernel : table::topRows(kernels, m_maxRows)) {
            const auto metrics = std::span(m_lines).subspan(kernel.rank + 1, kernel.row->metrics.size());
            writeSection("Metrics of " + kernel.row->label(), columns, {metrics.begin(), metrics.end()});
        }
    }

    template <typename Row>
    void writeSection(std::string_view title, const table::Columns<Row>& columns, const std::vector<Row>& rows) {
        if (rows.empty()) {
            return;
        }
        if (std::exchange(m_foldsNextTable, false)) {
            m_page.beginFold("More tables");
        }
        const std::span<const Row> shown = table::topRows(rows, m_maxRows);
        m_page.heading(title);
        m_page.rows(columns, shown, {.indent = kIndent});
        m_page.more(rows.size() - shown.size(), kIndent);
    }

    [[nodiscard]] std::vector<ChangeLine> linesWhere(const std::function<bool(const ChangeLine&)>& isWanted) const {
        std::vector<ChangeLine> lines;
        std::ranges::copy_if(m_lines, std::back_inserter(lines), isWanted);
        return lines;
    }

    table::TextPage& m_page;
    const Comparison& m_comparison;
    std::vector<ChangeLine> m_lines;
    std::size_t m_maxRows;
    /// The details are folded away, if there turn out to be any.
    bool m_foldsNextTable = false;
};

} // namespace

std::string_view waterfallTitle(const Comparison& comparison) {
    return comparison.sides->hasTimelines() ? "Why the wall time changed" : "Why the kernel time changed";
}

void writeVerdict(table::TextPage& page, const Comparison& comparison) {
    std::vector<table::Fact> facts{{.label = "Base", .text = comparison.sides->titleOf(kBase)},
                                   {.label = "New", .text = comparison.sides->titleOf(kNext)}};
    if (page.isMarkdown() || page.isHtml()) {
        page.title(headlineOf(comparison));
        page.paragraph(verdictOf(comparison));
    } else {
        facts.push_back({.label = "Verdict", .text = headlineOf(comparison) + ". " + verdictOf(comparison)});
    }
    if (comparison.outcome != Outcome::NotComparable) {
        facts.push_back({.label = "Evidence", .text = evidenceOf(comparison)});
    }
    for (const Caveat& caveat : comparison.caveats) {
        facts.push_back({.label = "Caution", .text = caveat.message});
    }
    page.facts(facts, {.labelWidth = 9});
}

void writeChanges(table::TextPage& page, const Comparison& comparison, std::size_t maxRows) {
    ChangeTables(page, comparison, maxRows).write();
}

void writeComparison(std::ostream& out, const Comparison& comparison, ReportFormat format, std::size_t maxRows) {
    if (format == ReportFormat::Csv) {
        writeComparisonCsv(out, comparison);
    } else if (format == ReportFormat::Json) {
        writeComparisonJson(out, comparison);
    } else {
        table::TextPage page(out, format);
        writeVerdict(page, comparison);
        writeChanges(page, comparison, maxRows);
    }
}

} // namespace wg
