#pragma once

#include "core/debug/sanitizer_log.h"
#include "core/report/report_format.h"

#include <ostream>

namespace wg {

void writeCheckResult(std::ostream& out, std::string_view checker, const debug::CheckResult& result,
                      ReportFormat format);

} // namespace wg
