#pragma once

#include "core/analysis/summary/summary.h"

namespace wg {

inline std::string_view titleOf(SummaryGroup group) {
    constexpr std::array<std::string_view, kSummaryGroups.size()> kTitles{"GPU activities", "API calls", "Ranges",
                                                                          "Operators", "Unified memory"};
    return kTitles.at(indexOf(group));
}

} // namespace wg
