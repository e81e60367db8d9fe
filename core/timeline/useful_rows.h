#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/timeline/row_plan.h"

namespace wg {

/// What a picture of the timeline is to explain.
struct Subject {
    TimeSpan stretch;
    /// What the first finding is about.
    std::optional<NameId> name;
    /// Whether `name` stands for "step 1", "step 2" and so on.
    bool isSeries = false;
    /// The slow rank, if the first finding names one.
    std::optional<ProcessId> process;
    /// How long the critical path runs through each track within the stretch.
    std::vector<std::pair<TrackId, std::int64_t>> criticalNs;
};

Subject subjectOf(const bottlenecks::Analysis& analysis, TimeSpan stretch);

/// The rows worth showing, the most useful first: the GPUs, the host thread that matters, and then ever more detail.
/// Rows that are empty within the stretch, or that repeat another, are not among them.
std::vector<RowWish> usefulRows(SessionReader& reader, std::span<const TreeNode> nodes, const Subject& subject);

} // namespace wg
