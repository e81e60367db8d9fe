#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "core/output/table/report_format.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg {

struct Prediction {
    std::vector<bottlenecks::WhatIf> changes;
    std::int64_t wallNs = 0;
};

void writeAnalysis(std::ostream& out, const Session& session, const bottlenecks::Analysis& analysis,
                   const std::optional<Prediction>& prediction, ReportFormat format);

/// One page that needs no other file.
void writeAnalysisPage(std::ostream& out, const Session& session, const bottlenecks::Analysis& analysis,
                       const std::optional<Prediction>& prediction);

/// "With gemm at 50% of its time, the run takes 1.2 s instead of 2.0 s (−40.0%)."
std::string describe(const Prediction& prediction, const bottlenecks::Analysis& analysis);

} // namespace wg
