#pragma once

#include "core/analysis/collectives/job.h"
#include "core/model/span_set.h"

namespace wg::collectives {

/// What is supposed to change about the collectives of some part of a job.
struct Scenario {
    /// By rank. These arrive no later than the last of the others; among themselves, than the first.
    std::vector<bool> punctualRanks;
    /// No rank arrives later than the mean.
    bool isEven = false;
    /// By collective: how much sooner its transfer is over.
    ScratchVector<std::int64_t> shortenedNs;
};

/// Runs a job again from its calls. What a rank does between two calls takes as long as it did, and a call holds its
/// rank up only while that rank's GPU has nothing else to compute.
class Replay {
public:
    Replay(const Job& job, const SpanSet& part);

    /// How much sooner the last of `ranks` is done.
    [[nodiscard]] std::int64_t savingOf(const Scenario& scenario, std::span<const RankIndex> ranks) const;

private:
    struct Moment {
        std::int64_t ns = 0;
        bool isArrival = false;
        RankIndex rank = 0;
        std::uint32_t collective = 0;
        /// Among its members.
        std::uint32_t position = 0;
    };
    struct Arrivals;
    struct State;

    void findQueues();
    void takeArrival(State& state, const Scenario& scenario, const Moment& arrival) const;
    void takeLastArrival(State& state, const Scenario& scenario, std::uint32_t number) const;
    void takeEnds(State& state, const Scenario& scenario, std::span<const Moment> ends) const;

    const Job& m_job;
    ScratchVector<Moment> m_moments;
    /// By collective.
    std::vector<bool> m_isInPart;
    ScratchVector<std::size_t> m_firstMember;
    /// By member of each collective: the member that it was queued behind, and could have followed sooner.
    ScratchVector<std::optional<std::uint32_t>> m_queuedBehind;
    /// By rank: of its last collective.
    std::vector<std::int64_t> m_endsNs;
};

} // namespace wg::collectives
