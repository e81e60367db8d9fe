#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "core/output/table/report_format.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg {

struct Prediction {
    std::vector<bottlenecks::WhatIf> changes;
    Estimate wall;
};

/// `maxRows` limits the findings, and the printed names of the critical path; 0 is the usual.
void writeAnalysis(std::ostream& out, const Session& session, bottlenecks::Analysis analysis,
                   const std::optional<Prediction>& prediction, ReportFormat format, std::size_t maxRows = 0);

/// One page that needs no other file.
void writeAnalysisPage(std::ostream& out, const Session& session, const bottlenecks::Analysis& analysis,
                       const std::optional<Prediction>& prediction);

/// "With gemm at 50% of its time, the run takes about 1.2 s instead of 2.0 s (−40.0%): between 1.1 s and 1.3 s."
std::string describe(const Prediction& prediction, const bottlenecks::Analysis& analysis);

} // namespace wg
