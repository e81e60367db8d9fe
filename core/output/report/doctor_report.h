#pragma once

#include "core/output/table/report_format.h"
#include "core/run/doctor/checks.h"

#include <ostream>

namespace wg {

void writeChecks(std::ostream& out, const std::vector<Check>& checks, ReportFormat format);

} // namespace wg
