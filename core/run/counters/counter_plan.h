#pragma once

#include "core/model/metric_catalogue.h"
#include "core/run/launch/probe.h"

namespace wg {

/// The counters behind the metrics that were asked for, checked before anything is run.
struct CounterPlan {
    /// Sets are replaced by their members.
    std::vector<std::string> metrics;
    /// For every chip. A run reads those that its chip has.
    std::vector<std::string> counters;
    /// Of those that CUPTI has described.
    std::map<std::string, std::string> units;

    /// This machine's, or with no GPU to ask, a recent one's. Empty, and 0, if CUPTI could not say.
    std::string chip;
    std::int64_t passes = 0;
    /// Why this machine's GPU could not be asked.
    std::optional<CuptiRefusal> refusal;

    /// "These metrics need 4 passes of each measured launch on GH100."
    [[nodiscard]] std::string describe() const;
};

/// Takes nvprof's names, Nsight Compute's and sets. Throws `Error`, with the nearest names, for one that is misspelt.
CounterPlan planCounters(const std::vector<std::string>& names, const RunSettings& run, const Progress& progress);

} // namespace wg
