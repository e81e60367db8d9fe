#include "core/output/page/analysis_page.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/collectives/alignment.h"
#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/operators/wording.h"
#include "core/base/text.h"
#include "core/output/page/charts.h"
#include "core/output/page/timeline_picture.h"
#include "core/output/page/web_page.h"
#include "core/output/report/collectives_report.h"
#include "core/output/report/summary_report.h"
#include "core/output/report/tree_report.h"
#include "core/output/table/escaping.h"
#include "core/timeline/opening_stretch.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <vector>

namespace wg {
namespace {

using bottlenecks::Analysis;
using bottlenecks::Iteration;

constexpr std::size_t kPageFindings = 20;
constexpr std::size_t kPageRanks = 16;
constexpr std::size_t kPageTreeRows = 20;
constexpr std::size_t kPageKernels = 10;

/// The largest rows of all depths, in the tree's order. A parent is never smaller than its child, so none is missing.
std::vector<TreeRow> largestRowsOf(const operators::WorkTree& tree, const Catalog& catalog, std::size_t count) {
    const std::vector<std::size_t> order = tree.inOrder(count);
    std::vector<std::size_t> largest = order;
    std::ranges::stable_sort(largest, std::greater(), [&](std::size_t number) {
        return shareOfAll({&tree, &catalog, number});
    });
    largest.resize(std::min(largest.size(), count));
    std::vector<TreeRow> rows;
    for (const std::size_t number : order) {
        if (const TreeRow row{&tree, &catalog, number};
            std::ranges::count(largest, number) > 0 && shareOfAll(row) > 0) {
            rows.push_back(row);
        }
    }
    return rows;
}

SpanSet spansOfFirstFinding(const Analysis& analysis) {
    return analysis.findings.empty() ? SpanSet() : SpanSet::of(analysis.findings.front().spans);
}

/// The one that the window opens on, unless that is an unusually slow one.
std::optional<Iteration> iterationToDraw(const Analysis& analysis) {
    const std::optional<Iteration> opening =
        typicalIteration(analysis.iterations, analysis.focus.span, spansOfFirstFinding(analysis));
    return opening && opening->kind == Iteration::Kind::Usual
               ? opening
               : typicalIteration(analysis.iterations, analysis.focus.span);
}

class AnalysisPage {
public:
    AnalysisPage(std::ostream& out, table::TextPage& page, SessionReader& reader, const Analysis& analysis)
        : m_out(out), m_page(page), m_reader(reader), m_session(reader.session()), m_catalog(m_session.catalog),
          m_analysis(analysis), m_focus(analysis.focus), m_typical(iterationToDraw(analysis)) {}

    void write(const AnalysisPageOptions& options, const Progress& progress) {
        m_page.title(m_session.title());
        m_page.paragraph(headlineOf(m_analysis, m_catalog));
        page::writeWarningBoxes(m_out, warningMessages(m_session));
        writeNote(describeRest(m_analysis, m_catalog));
        if (options.prediction) {
            m_page.facts({{.label = "What if", .text = describe(*options.prediction, m_analysis)}}, {});
        }
        writeFindingList();
        if (m_focus.span.durationNs() == 0) {
            return;
        }
        writeTimelines();
        writeBreakdown();
        writeIterations();
        operators::Part part = operators::Part::of(m_reader, options.limits);
        part.scope.keepWithin(m_focus.span);
        if (collectives::mayHaveSeveralRanks(m_session)) {
            writeRanks(m_page, collectives::jobOf(m_reader, progress), part.scope.gpu, kPageRanks);
        }
        writeTrees(operators::profileWork(m_reader, part, progress));
        writeCriticalPath(m_page, m_catalog, m_analysis, 0);
    }

private:
    void writeNote(const std::string& text) {
        if (!text.empty()) {
            m_page.line(text);
        }
    }

    void writeFindingList() {
        const std::vector<Finding>& findings = m_analysis.findings;
        if (findings.empty()) {
            writeNote(m_analysis.devices.empty() ? "" : describeNoFindings(m_analysis));
            return;
        }
        m_page.heading("What to change");
        const std::span<const Finding> shown = table::topRows(findings, kPageFindings);
        for (int number = 1; const Finding& finding : shown) {
            const bool isCeiling = finding.saving.lowNs == 0 && finding.saving.highNs == finding.saving.ns;
            m_out << fmt::format(
                "<details class='finding'{}><summary><b>{}. {}</b> <span>Saves {} {}</span></summary>\n",
                number == 1 ? " open" : "", number, htmlText(finding.title), isCeiling ? "up to" : "about",
                htmlText(describeShare(finding.saving.ns, m_focus)));
            m_page.facts({{.label = "Evidence", .text = finding.evidence},
                          {.label = "Change", .text = finding.change},
                          {.label = "Saving", .text = savingText(finding, m_focus.recordedNs()) + '.'},
                          {.label = "Line", .text = operators::lineOf(finding.place)}},
                         {});
            m_out << "</details>\n";
            ++number;
        }
        m_page.more(findings.size() - shown.size(), 0);
        writeNote("Each saving is for that change alone, so they do not add up. " + m_analysis.inferred);
    }

    void writeTimeline(const std::string& heading, const std::string& caption, TimeSpan span) {
        m_page.heading(heading);
        writeNote(fmt::format("{} In the session, it starts at {}.", caption, formatDuration(span.startNs)));
        page::writeTimelinePicture(m_out, m_reader,
                                   {.span = span, .scaleNs = span.durationNs(), .analysis = &m_analysis});
    }

    void writeTimelines() {
        const bottlenecks::IterationTimes& iterations = m_analysis.iterations;
        if (m_typical && iterations.count > 1) {
            writeTimeline("A typical iteration",
                          fmt::format("Iteration {} of {} takes {}, and the median is {}.",
                                      formatCount(m_typical->number + 1), formatCount(iterations.count),
                                      formatDuration(m_typical->span.durationNs()),
                                      formatDuration(iterations.medianNs)),
                          m_typical->span);
            if (showsFirstFinding(m_typical->span)) {
                return;
            }
        }
        writeTimeline(fmt::format("The timeline of {}", nameOf(m_focus)),
                      fmt::format("The picture covers {}.", formatDuration(m_focus.span.durationNs())), m_focus.span);
    }

    /// A finding about a rare pause has next to nothing in a typical iteration.
    [[nodiscard]] bool showsFirstFinding(TimeSpan span) const {
        const SpanSet spans = spansOfFirstFinding(m_analysis);
        return shareOf(spans.overlapNs(span), span.durationNs()) * 4 >=
               shareOf(spans.overlapNs(m_focus.span), m_focus.span.durationNs());
    }

    void writeBreakdown() {
        if (!m_analysis.devices.empty()) {
            m_page.heading(breakdownTitle(m_focus));
            page::writeBreakdownChart(m_out, m_catalog, m_analysis);
        }
    }

    void writeIterations() {
        if (m_analysis.iterations.count > 1) {
            m_page.heading("Iterations");
            writeNote(describe(m_analysis.iterations));
            page::writeIterationChart(m_out, m_analysis.iterations, m_typical);
        }
    }

    void writeTrees(const operators::WorkProfile& profile) {
        const operators::WorkTree tree = withoutRepeats(treeOf(profile, operators::defaultLevels(m_session)));
        const std::vector<TreeRow> rows = largestRowsOf(tree, m_catalog, kPageTreeRows);
        if (rows.empty()) {
            return;
        }
        const bool hasGpu = tree.root().gpuNs > 0;
        m_page.heading(
            fmt::format("{} time by {}", hasGpu ? "GPU" : "Host", replaced(spell(tree.levels), ",", ", then ")));
        writeNote(fmt::format("The full width is all {} of {} in {}, summed over {}. Each row includes those below it.",
                              formatDuration(hasGpu ? tree.root().gpuNs : tree.root().hostNs),
                              hasGpu ? "GPU work" : "host time", nameOf(m_focus),
                              hasGpu ? "streams and GPUs" : "threads"));
        page::writeTreeChart(m_out, m_catalog, tree);
        m_page.rows(indentedTreeColumns(tree), rows);
        if (hasGpu) {
            const operators::WorkTree kernels = treeOf(profile, {operators::Level::Kernel});
            m_page.heading(fmt::format("The kernels and copies with the most time in {}", nameOf(m_focus)));
            m_page.rows(table::without(treeColumns(kernels), {"host_ns"}),
                        largestRowsOf(kernels, m_catalog, kPageKernels));
        }
    }

    std::ostream& m_out;
    table::TextPage& m_page;
    SessionReader& m_reader;
    const Session& m_session;
    const Catalog& m_catalog;
    const Analysis& m_analysis;
    const bottlenecks::Focus& m_focus;
    std::optional<Iteration> m_typical;
};

} // namespace

void writeAnalysisPage(std::ostream& out, SessionReader& reader, const Analysis& analysis,
                       const AnalysisPageOptions& options, const Progress& progress) {
    page::writeWebPage(out, reader.session().title(), [&](table::TextPage& page) {
        AnalysisPage(out, page, reader, analysis).write(options, progress);
    });
}

} // namespace wg
