#pragma once

#include "core/doctor/checks.h"
#include "core/report/report_format.h"

#include <ostream>

namespace wg {

void writeChecks(std::ostream& out, const std::vector<Check>& checks, ReportFormat format);

} // namespace wg
