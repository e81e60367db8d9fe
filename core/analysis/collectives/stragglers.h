#pragma once

#include "core/analysis/collectives/inquiry.h"

// Which ranks hold the others up, and are neither late by chance nor only held up themselves.
namespace wg::collectives {

/// Among fewer, a rank is last every time by chance too often to be sure.
inline constexpr std::int64_t kSureFromCollectives = 8;

/// One rank, in the groups that have one set of ranks.
struct Lateness {
    RankIndex rank = 0;
    /// The first of them, and how many there are.
    std::uint32_t group = 0;
    std::int64_t groups = 0;
    std::int64_t collectives = 0;
    std::int64_t timesLast = 0;
    /// After the others at all, and by much of the wait.
    std::int64_t timesAfter = 0;
    std::int64_t timesLate = 0;
    /// After the others, less the times before them.
    std::int64_t lateNs = 0;
    /// The waiting in all its collectives, and in those at which it was last.
    std::int64_t waitNs = 0;
    std::int64_t heldNs = 0;
    std::int64_t steps = 0;
    std::int64_t lateSteps = 0;
    /// Its first and its last collective.
    const Collective* first = nullptr;
    const Collective* last = nullptr;
};

struct Stragglers {
    /// The latest first.
    std::vector<Lateness> ranks;
    /// By rank.
    std::vector<bool> isAmongThem;
    std::int64_t savingNs = 0;
};

/// For each of the few sets of connected ranks that lose most.
std::vector<Stragglers> stragglersOf(const Inquiry& inquiry);

} // namespace wg::collectives
