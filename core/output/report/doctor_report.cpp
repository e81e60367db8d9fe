#include "core/output/report/doctor_report.h"

#include "core/base/text.h"
#include "core/output/table/writer.h"

#include <fmt/core.h>

namespace wg {
namespace {

table::Columns<Check> doctorColumns() {
    return {
        {.key = "code", .value = &Check::code},
        {.key = "result",
         .title = "Result",
         .value = [](const Check& check) { return keyOf(check.result); },
         .isBold = [](const Check& check) { return check.result == Check::Result::Problem; }},
        {.key = "finding", .title = "Finding", .value = &Check::finding},
        {.key = "fix", .title = "Fix", .value = [](const Check& check) { return table::textOrNull(check.fix); }},
    };
}

} // namespace

void writeChecks(std::ostream& out, const std::vector<Check>& checks, ReportFormat format) {
    if (format == ReportFormat::Table) {
        // These sentences are too long to stand side by side.
        for (const Check& check : checks) {
            out << fmt::format("{:<8} {}.\n{}", keyOf(check.result), printable(check.finding),
                               check.fix.empty() ? "" : fmt::format("{:<8} Fix: {}\n", "", printable(check.fix)));
        }
    } else if (format == ReportFormat::Json) {
        const bool isOk = std::ranges::count(checks, Check::Result::Problem, &Check::result) == 0;
        out << dump({{"ok", isOk}, {"checks", table::jsonRows(doctorColumns(), checks)}}, 2) << '\n';
    } else {
        table::write(out, format, doctorColumns(), checks);
    }
}

} // namespace wg
