#pragma once

#include "core/analysis/kernel/kernel_report.h"
#include "core/output/table/report_format.h"

#include <ostream>

namespace wg {

/// The verdict, advice and counters of each of these kernels, over its launches.
void writeMetrics(std::ostream& out, SessionReader& reader, std::span<const KernelEntry> kernels, ReportFormat format,
                  const Progress& progress = ignoreProgress);

} // namespace wg
