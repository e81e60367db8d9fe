#pragma once

#include "core/explain/analysis.h"
#include "core/explain/what_if.h"
#include "core/report/report_format.h"
#include "core/session/session.h"

#include <ostream>

namespace wg {

struct Prediction {
    std::vector<explain::WhatIf> changes;
    std::int64_t wallNs = 0;
};

void writeAnalysis(std::ostream& out, const Session& session, const explain::Analysis& analysis,
                   const std::optional<Prediction>& prediction, ReportFormat format);

/// One page that needs no other file.
void writeAnalysisPage(std::ostream& out, const Session& session, const explain::Analysis& analysis,
                       const std::optional<Prediction>& prediction);

/// "With gemm at 50% of its time, the run takes 1.2 s instead of 2.0 s (−40.0%)."
std::string describe(const Prediction& prediction, const explain::Analysis& analysis);

} // namespace wg
