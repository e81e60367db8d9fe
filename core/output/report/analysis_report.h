#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "core/output/table/text_page.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg {

/// `maxRows` limits the findings, and the printed names of the critical path; 0 is the usual.
void writeAnalysis(std::ostream& out, const Session& session, bottlenecks::Analysis analysis,
                   const std::optional<bottlenecks::Prediction>& prediction, ReportFormat format,
                   std::size_t maxRows = 0);

/// It says what the shares of the breakdown are of.
std::string breakdownTitle(const bottlenecks::Focus& focus);

/// The names with the most time on it. `maxRows` of 0 is the usual.
void writeCriticalPath(table::TextPage& page, const Catalog& catalog, const bottlenecks::Analysis& analysis,
                       std::size_t maxRows);

/// "With gemm at 50% of its time, the run takes about 1.2 s instead of 2.0 s (−40.0%): between 1.1 s and 1.3 s."
std::string describe(const bottlenecks::Prediction& prediction, const bottlenecks::Analysis& analysis);

} // namespace wg
