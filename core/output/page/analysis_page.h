#pragma once

#include "core/analysis/summary/scope.h"
#include "core/output/report/analysis_report.h"

#include <optional>
#include <ostream>

namespace wg {

struct AnalysisPageOptions {
    /// What the analysis was asked for. A stretch of time need not be given, since the analysis has it.
    Limits limits;
    std::optional<bottlenecks::Prediction> prediction;
};

/// One web page that needs no other file, and whose size is bounded. Its tree takes a pass over the events.
void writeAnalysisPage(std::ostream& out, SessionReader& reader, const bottlenecks::Analysis& analysis,
                       const AnalysisPageOptions& options, const Progress& progress);

} // namespace wg
