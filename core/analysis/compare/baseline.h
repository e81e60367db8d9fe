#pragma once

#include "core/analysis/compare/kernel_changes.h"

namespace wg {

/// A kernel against the same kernel in another session. With one run a side, only the least effect marks a change.
struct BaselineChanges {
    std::string baselineTitle;
    /// Its label there. Empty if that session lacks it, and then so is the rest.
    std::string baselineKernel;
    Both<std::int64_t> calls{};
    Change medianNs;
    Change totalNs;
    std::vector<LaunchChange> launch;
    std::vector<MetricChange> metrics;
};

BaselineChanges compareToBaseline(SessionReader& reader, NameId kernel, const SessionPtr& baseline);

} // namespace wg
