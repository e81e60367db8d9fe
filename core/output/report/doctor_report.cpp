#include "core/output/report/doctor_report.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/output/report/csv_writer.h"

#include <fmt/core.h>

namespace wg {

void writeChecks(std::ostream& out, const std::vector<Check>& checks, ReportFormat format) {
    Json list = Json::array();
    out << (format == ReportFormat::Csv ? "code,result,finding,fix\n" : "");
    for (const Check& check : checks) {
        if (format == ReportFormat::Table) {
            out << fmt::format("{:<8} {}.\n{}", keyOf(check.result), printable(check.finding),
                               check.fix.empty() ? "" : fmt::format("{:<8} Fix: {}\n", "", printable(check.fix)));
        } else if (format == ReportFormat::Csv) {
            CsvWriter(out).text(check.code).text(keyOf(check.result)).text(check.finding).text(check.fix).endRow();
        } else {
            list.push_back({{"code", check.code},
                            {"result", keyOf(check.result)},
                            {"finding", check.finding},
                            {"fix", check.fix.empty() ? Json() : Json(check.fix)}});
        }
    }
    if (format == ReportFormat::Json) {
        out << dump({{"ok", std::ranges::count(checks, Check::Result::Problem, &Check::result) == 0}, {"checks", list}},
                    2)
            << '\n';
    }
}

} // namespace wg
