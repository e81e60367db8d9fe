#include "core/output/page/web_page.h"

#include "core/output/table/escaping.h"

#include <fmt/format.h>

#include <algorithm>

namespace wg::page {
namespace {

// Blue against orange, which every common colour blindness tells apart.
constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1d2129; --faint: #5d6572; --line: #dde1e7; --band: #f3f5f8;
  --better: #1f66b8; --worse: #b84a00; }
@media (prefers-color-scheme: dark) { :root { --page: #17191d; --text: #e2e5ea; --faint: #9ba3b0; --line: #33373f;
  --band: #22252b; --better: #6cb0f5; --worse: #ff9a52; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); max-width: 1100px;
  margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere; print-color-adjust: exact; }
h1 { font-size: 1.45rem; margin: 0 0 .5rem; }
h1 + p { font-size: 1.15rem; }
h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem; break-after: avoid; }
p { margin: .4rem 0; }
.note, th, .fact b { color: var(--faint); font-weight: normal; }
.note, table, .legend { font-size: .88rem; }
.fact { display: grid; grid-template-columns: 6rem 1fr; margin: .2rem 0; }
.warning { border-left: 4px solid #e8b84a; background: var(--band); padding: .3rem .7rem; }
.wide { overflow-x: auto; break-inside: avoid; }
.wide > svg { display: block; width: 100%; min-width: 680px; font-size: 11px; fill: var(--text); }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.3rem; }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .4em; border-radius: 2px; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; margin-top: .5rem; }
tr { border-bottom: 1px solid var(--line); }
th, td { text-align: right; padding: .2rem .5rem; white-space: nowrap; vertical-align: top; }
.name, .text { text-align: left; }
.name { white-space: normal; min-width: 14rem; }
summary { cursor: pointer; padding: .45rem 0; }
.finding { border-bottom: 1px solid var(--line); }
.finding summary::after { content: ''; display: block; clear: both; }
.finding summary span { float: right; margin-left: 1rem; color: var(--better); }
.finding .fact { margin: 0 0 .5rem 1.1rem; }
footer { margin-top: 2rem; }
)";

} // namespace

void writeWebPage(std::ostream& out, std::string_view title, const std::function<void(table::TextPage&)>& writeBody) {
    out << fmt::format(R"(<!DOCTYPE html>
<html lang='en'>
<head>
<meta charset='utf-8'>
<meta http-equiv='Content-Security-Policy' content="default-src 'none'; style-src 'unsafe-inline'">
<meta name='viewport' content='width=device-width'>
<title>{}</title>
<style>{}</style>
</head>
<body>
)",
                       htmlText(title), kStyle);
    table::TextPage page(out, ReportFormat::Html);
    writeBody(page);
    out << "<footer class='note'>Written by Warpglass " WARPGLASS_VERSION ".</footer>\n</body>\n</html>\n";
}

void writeWarningBoxes(std::ostream& out, std::span<const std::string> warnings) {
    constexpr std::size_t kMostWarnings = 8;
    for (const std::string& warning : warnings.first(std::min(warnings.size(), kMostWarnings))) {
        out << fmt::format("<p class='warning'>{}</p>\n", htmlText(warning));
    }
    if (warnings.size() > kMostWarnings) {
        out << fmt::format("<p class='warning'>And {} more, which 'warpglass summary' lists.</p>\n",
                           warnings.size() - kMostWarnings);
    }
}

} // namespace wg::page
