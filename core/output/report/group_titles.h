#pragma once

#include "core/analysis/summary/summary.h"

namespace wg {

struct GroupTerms {
    std::string_view title;
    /// Of its list in JSON.
    std::string_view key;
};
inline constexpr std::array<GroupTerms, kSummaryGroups.size()> kGroupTerms{{
    {.title = "GPU activities", .key = "transfers"},
    {.title = "API calls", .key = "api_calls"},
    {.title = "Ranges", .key = "ranges"},
    {.title = "Operators", .key = "operators"},
    {.title = "Unified memory", .key = "unified_memory"},
}};

inline std::string_view titleOf(SummaryGroup group) {
    return kGroupTerms.at(indexOf(group)).title;
}

/// The list in JSON for a kind that has a group. Kernels and graphs have their own, apart from other GPU work.
inline std::string listKeyOf(EventKind kind) {
    switch (kind) {
    case EventKind::Kernel: return "kernels";
    case EventKind::Graph: return "graphs";
    default: return std::string(kGroupTerms.at(indexOf(*summaryGroupOf(kind))).key);
    }
}

inline std::vector<std::string> listKeys() {
    std::vector<std::string> keys{listKeyOf(EventKind::Kernel), listKeyOf(EventKind::Graph)};
    for (const GroupTerms& terms : kGroupTerms) {
        keys.emplace_back(terms.key);
    }
    return keys;
}

} // namespace wg
