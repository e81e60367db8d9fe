#pragma once

#include "core/analysis/collectives/replay.h"
#include "core/analysis/summary/finding.h"

namespace wg::collectives {

/// The part of a job that findings are about.
struct Focus {
    SpanSet spans;
    /// "the steady state", and how long that is. Shares are of it.
    std::string name;
    std::int64_t ns = 0;
};

/// What a user chose, or else the steady state.
Focus focusOf(const Job& job, const std::optional<SpanSet>& chosen);

/// What the findings of a job have to go on.
class Inquiry {
public:
    Inquiry(const Job& itsJob, const Focus& itsFocus);

    const Job& job;
    const Focus& focus;
    /// Those within the focus that have several ranks.
    CollectiveList matched;
    Replay replay;
    /// Ranks that wait for each other, if only through others. Each set is in order.
    std::vector<std::vector<RankIndex>> connected;

    [[nodiscard]] std::size_t setOf(RankIndex rank) const { return m_setOfRank[rank]; }
    [[nodiscard]] std::vector<RankIndex> allRanks() const;
    [[nodiscard]] bool isWorthSaying(std::int64_t savingNs) const;
    /// "360.0 ms (33.8% of the steady state)".
    [[nodiscard]] std::string describe(std::int64_t ns) const;
    /// As a finding keeps them: in order and apart, and joined where there are too many to tell apart.
    [[nodiscard]] std::vector<TimeSpan> spansToShow(ScratchVector<TimeSpan> spans) const;
    /// With a range, for what differs from run to run.
    [[nodiscard]] Estimate estimateOf(std::int64_t savingNs) const;

private:
    std::vector<std::size_t> m_setOfRank;
};

inline constexpr std::string_view kUnhiddenTransfers = "unhidden_transfers";

/// Ranks that are late, or lateness that moves about.
std::vector<Finding> findLateRanks(const Inquiry& inquiry);
bool isAboutLateRanks(const Finding& finding);
std::vector<Finding> findSmallCollectives(const Inquiry& inquiry);
std::vector<Finding> findUnhiddenTransfers(const Inquiry& inquiry);

/// Of all three, the largest sure saving first. A ceiling may come to nothing.
std::vector<Finding> findingsOf(const Job& job, const Focus& focus);

} // namespace wg::collectives
