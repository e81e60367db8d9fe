#pragma once

#include "core/base/progress.h"
#include "core/output/table/report_format.h"

#include <ostream>
#include <string>

namespace wg {

/// The sets and metrics that mention `text`.
void writeMetricList(std::ostream& out, const std::string& text, ReportFormat format);

/// Takes a set, an nvprof name, a counter or a label of Nsight Compute. Throws `Error`, with the nearest names, for
/// anything else.
void writeMetricExplanation(std::ostream& out, const std::string& name, ReportFormat format, const Progress& progress);

} // namespace wg
