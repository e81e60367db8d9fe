#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/summary/summary.h"
#include "core/base/text.h"
#include "core/output/report/analysis_report.h"
#include "core/output/report/summary_report.h"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

namespace wg {
namespace {

using namespace bottlenecks;

constexpr std::size_t kShownKernels = 15;
constexpr std::size_t kShownDevices = 16;

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2rem; }
.faint, th { color: #777f8b; } .warning { border-left: 3px solid #e8b84a; padding-left: .6rem; }
.bar { display: flex; height: 1.6rem; border-radius: 4px; overflow: hidden; margin-bottom: .6rem; }
.key { display: inline-block; width: .8em; height: .8em; margin-right: .5em; border-radius: 2px; }
table { border-collapse: collapse; width: 100%; } tr { border-bottom: 1px solid #8883; }
th, td { text-align: right; padding: .2rem .5rem; white-space: nowrap; font-weight: normal; }
th:first-child, td:first-child { text-align: left; white-space: normal; width: 60%; }
li { margin-bottom: .8rem; }
)";

std::string escaped(std::string_view text) {
    std::string html = printable(text);
    for (const auto& [letter, entity] :
         {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
        html = replaced(std::move(html), letter, entity);
    }
    return html;
}

void writeBar(std::ostream& out, const Breakdown& parts) {
    const Breakdown breakdown = recordedPartOf(parts);
    const std::int64_t wallNs = std::reduce(breakdown.begin(), breakdown.end());
    out << "<div class='bar'>";
    for (std::size_t cause = 0; cause < kCauseCount; ++cause) {
        const CauseTerms& terms = termsOf(static_cast<Cause>(cause));
        out << fmt::format("<div style='width:{:.3f}%;background:#{:06x}' title='{}: {}'></div>",
                           shareOf(breakdown[cause], wallNs) * 100, terms.colour, terms.title,
                           formatDuration(breakdown[cause]));
    }
    out << "</div>\n";
}

void writeBreakdownBar(std::ostream& out, const Catalog& catalog, const Analysis& analysis) {
    out << fmt::format("<h2>Where the time of {} went</h2>\n", nameOf(analysis.focus));
    writeBar(out, analysis.focus.breakdown);
    out << "<table>\n";
    for (std::size_t number = 0; number < kCauseCount; ++number) {
        if (const auto cause = static_cast<Cause>(number);
            analysis.focus.breakdown[number] > 0 && cause != Cause::NotRecorded) {
            out << fmt::format(
                "<tr><td><span class='key' style='background:#{:06x}'></span>{}{}</td><td>{}</td><td>{}</td></tr>\n",
                termsOf(cause).colour, isIdle(cause) ? "Idle: " : "", termsOf(cause).title,
                formatDuration(analysis.focus.breakdown[number]),
                escaped(formatShare(shareOf(analysis.focus.breakdown[number], analysis.focus.recordedNs()))));
        }
    }
    out << "</table>\n";
    for (const DeviceTime& device :
         analysis.devices | std::views::take(analysis.devices.size() > 1 ? kShownDevices : 0)) {
        out << fmt::format("<div class='faint'>{}</div>", deviceTitle(catalog, device.track));
        writeBar(out, device.focusBreakdown);
    }
}

void writeKernels(std::ostream& out, const Session& session, const Analysis& analysis) {
    out << "<h2>Top kernels</h2>\n<table>\n<tr><th>Kernel</th><th>Total</th><th>Launches</th><th>Median</th><th>On the "
           "critical path</th></tr>\n";
    const Summary summary = summarise(session);
    const auto isKernel = [&](const SummaryRow& row) {
        return session.catalog.name(row.name).kind == EventKind::Kernel;
    };
    for (const SummaryRow& row :
         summary.rows(SummaryGroup::Gpu) | std::views::filter(isKernel) | std::views::take(kShownKernels)) {
        const std::vector<NamedTime>& path = analysis.criticalPath.byName;
        const auto onPath = std::ranges::find(path, std::optional(row.name), &NamedTime::name);
        const Name& name = session.catalog.name(row.name);
        out << fmt::format("<tr><td title='{}'>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                           escaped(name.full), escaped(name.brief), formatDuration(row.totalNs), formatCount(row.calls),
                           formatDuration(row.medianNs), formatDuration(onPath != path.end() ? onPath->focusNs : 0));
    }
    out << "</table>\n";
}

} // namespace

void writeAnalysisPage(std::ostream& out, const Session& session, const Analysis& analysis,
                       const std::optional<Prediction>& prediction) {
    const auto paragraph = [&](std::string_view style, const std::string& text) {
        out << (text.empty() ? "" : fmt::format("<p class='{}'>{}</p>\n", style, escaped(text)));
    };
    out << fmt::format("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n<meta name='viewport' "
                       "content='width=device-width'>\n"
                       "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n",
                       escaped(session.title()), kStyle);
    for (const std::string& warning : warningMessages(session)) {
        paragraph("warning", warning);
    }
    paragraph("lead", headlineOf(analysis, session.catalog));
    paragraph("faint", describeRest(analysis, session.catalog));
    paragraph("faint", describe(analysis.iterations));
    paragraph("lead", prediction ? describe(*prediction, analysis) : "");
    if (!analysis.devices.empty()) {
        writeBreakdownBar(out, session.catalog, analysis);
    }
    out << "<h2>Findings</h2>\n<ol>\n";
    for (const Finding& finding : analysis.findings) {
        out << fmt::format("<li><b>{}.</b> {}<br>{}.<br><span class='faint'>{}</span></li>\n", escaped(finding.title),
                           escaped(finding.evidence), escaped(savingText(finding, analysis.focus.recordedNs())),
                           escaped(finding.change));
    }
    out << "</ol>\n";
    paragraph("faint", analysis.findings.empty() ? describeNoFindings(analysis)
                                                 : "Each saving is for that fix alone. " + analysis.inferred);
    writeKernels(out, session, analysis);
    out << "<p class='faint'>Warpglass " WARPGLASS_VERSION "</p>\n</body>\n</html>\n";
}

} // namespace wg
