#include "core/output/report/finding_report.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace wg {

table::Columns<Finding> findingColumns(std::int64_t wholeNs) {
    return {
        {.key = "rule", .value = &Finding::rule},
        {.key = "title", .title = "Finding", .value = &Finding::title},
        {.key = "saving_ns",
         .title = "Saving",
         .quantity = table::Quantity::Duration,
         .value = [](const Finding& finding) { return finding.saving.ns; },
         .shown = [wholeNs](const Finding& finding) { return savingText(finding, wholeNs); }},
        {.key = "saving_low_ns", .value = [](const Finding& finding) { return finding.saving.lowNs; }},
        {.key = "saving_high_ns", .value = [](const Finding& finding) { return finding.saving.highNs; }},
        {.key = "remedy", .value = &Finding::remedy},
        {.key = "evidence", .title = "Evidence", .value = &Finding::evidence},
        {.key = "change", .title = "Change", .value = &Finding::change},
        {.key = "function", .value = [](const Finding& finding) { return table::textOrNull(finding.place.function); }},
        {.key = "file", .value = [](const Finding& finding) { return table::textOrNull(finding.place.file); }},
        {.key = "line", .value = [](const Finding& finding) { return finding.place.lineIfKnown(); }},
    };
}

void writeFindings(table::TextPage& page, const std::vector<Finding>& findings, std::int64_t wholeNs,
                   std::string_view wholeName) {
    page.heading(fmt::format("Findings. Each saving is for that change alone, as a share of {} ({})", wholeName,
                             formatDuration(wholeNs)));
    if (page.isMarkdown()) {
        page.rows(findingColumns(wholeNs), findings);
        return;
    }
    // These sentences are too long to stand side by side in a terminal.
    constexpr std::size_t kIndent = 5;
    for (int number = 0; const Finding& finding : findings) {
        page.line(fmt::format("{:>3}. {}.", ++number, finding.title));
        page.line(finding.evidence, kIndent);
        page.line(savingText(finding, wholeNs) + '.', kIndent);
        if (!finding.change.empty()) {
            page.line("Change: " + finding.change, kIndent);
        }
    }
}

} // namespace wg
