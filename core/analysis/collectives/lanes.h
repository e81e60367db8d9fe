#pragma once

#include "core/analysis/collectives/clock_fit.h"
#include "core/analysis/collectives/job.h"

// Who communicates with whom, before any single call is matched.
namespace wg::collectives {

/// The calls of one rank on one channel. They point into the job.
struct Lane {
    RankIndex rank = 0;
    const Channel* channel = nullptr;
    /// In the order of arrival.
    ScratchVector<const Call*> calls;
    /// Those that end together with their partners, in the order of their ends.
    ScratchVector<const Call*> marks;
    /// Against the first lane of its group.
    std::optional<ClockFit> fit;
};

struct LaneGroup {
    enum class Kind : std::uint8_t {
        Communicator,
        Inferred,
        /// A sender, then its receiver.
        Pair,
        /// Lanes with no partner in the traces.
        Alone
    };

    Kind kind = Kind::Communicator;
    /// But for a pair, the one with the most calls comes first.
    std::vector<Lane> lanes;
};

std::vector<LaneGroup> groupLanes(const Job& job);

/// By rank: how far its clock runs ahead of the median of the ranks that it is connected with.
std::vector<std::int64_t> clockOffsetsOf(const Job& job, const std::vector<LaneGroup>& groups);

} // namespace wg::collectives
