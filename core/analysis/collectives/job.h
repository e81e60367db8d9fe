#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/base/progress.h"

#include <algorithm>
#include <memory>
#include <span>

// The calls of all ranks, matched into collectives and on one clock.
namespace wg::collectives {

using RankIndex = std::uint32_t;

inline constexpr double kMedian = 0.5;

/// Whether the ranks' clocks are set by the collectives that end together.
enum class Clocks : std::uint8_t { Aligned, AsRecorded };

/// Ranks that communicate with each other: a communicator, or a sender and a receiver.
struct Group {
    std::string name;
    /// With those that were not traced, if the trace says how many there are.
    std::int64_t size = 0;
    std::vector<RankIndex> ranks;
    bool isSizeKnown = false;
    bool isOnGpu = false;
    /// No argument names it. Its calls end together.
    bool isInferred = false;
    bool isPair = false;
};

struct Member {
    RankIndex rank = 0;
    /// Among that rank's.
    std::uint32_t call = 0;
    /// Its call also waited for something that came later, as `MPI_Waitall` may.
    bool isOutwaited = false;
};

/// Also a send with its receive.
struct Collective {
    CollectiveOp op = CollectiveOp::Unknown;
    std::uint32_t group = 0;
    std::int64_t sequence = 0;
    /// The largest input of a rank.
    MaybeInt bytes;
    /// In the order of arrival. With only one, nothing is known of waiting or transfer.
    std::span<Member> members;
    std::int64_t firstArrivalNs = 0;
    std::int64_t lastArrivalNs = 0;
    std::int64_t endNs = 0;
    /// How long some rank really waited for the last. A sender or a root may have gone on.
    std::int64_t heldNs = 0;
    /// As nccl-tests defines it. Empty where data may have moved before the last arrival, or long before the end.
    std::optional<double> busBytesPerS;

    [[nodiscard]] bool isMatched() const { return members.size() > 1; }
    [[nodiscard]] RankIndex lastRank() const { return members.back().rank; }
    [[nodiscard]] std::int64_t waitNs() const { return lastArrivalNs - firstArrivalNs; }
    [[nodiscard]] std::int64_t transferNs() const { return endNs - lastArrivalNs; }
    [[nodiscard]] TimeSpan span() const { return {firstArrivalNs, endNs}; }
    /// The part of a member's call in which it waited for the last.
    [[nodiscard]] TimeSpan waitOf(const Call& call) const {
        const bool waits = call.span.startNs < lastArrivalNs && (needsAllRanks(op) || call.span.endNs > lastArrivalNs);
        return {call.span.startNs, waits ? std::min(lastArrivalNs, call.span.endNs) : call.span.startNs};
    }
};

using CollectiveList = ScratchVector<const Collective*>;

struct Job {
    std::string title;
    bool isSimulated = false;
    /// In the order of their numbers.
    std::vector<Rank> ranks;
    /// As the trace gives them, or else the lowest that are free.
    std::vector<std::int64_t> numbers;
    std::vector<Group> groups;
    /// In the order of their last arrivals.
    ScratchVector<Collective> collectives;
    /// What the collectives point into. The pointer keeps a job from being copied.
    std::unique_ptr<ScratchVector<Member>> members;
    /// The calls that are in no collective.
    ScratchVector<Member> unmatched;
    /// From the main loop's range, or else from the calls that repeat.
    ScratchVector<TimeSpan> steps;
    /// The loop shows only as one call that repeats, so an iteration may be several steps.
    bool isEachCallAStep = false;
    /// The steps after the warm-up; with none, all of the job.
    TimeSpan steady;
    std::int64_t wallNs = 0;
    /// By rank: how far its clock still runs ahead. All are 0 once the clocks are aligned.
    std::vector<std::int64_t> remainingOffsetsNs;
    /// What its files lack. A merged session has its own.
    std::vector<std::string> warnings;

    [[nodiscard]] const Call& callOf(Member member) const { return ranks[member.rank].calls[member.call]; }
    /// When a member was done with a collective, at the latest.
    [[nodiscard]] std::int64_t endOf(const Collective& collective, Member member) const {
        const TimeSpan span = callOf(member).span;
        return member.isOutwaited ? std::clamp(collective.lastArrivalNs, span.startNs, span.endNs) : span.endNs;
    }
    /// How long after some quantile of the others a member arrived, as far as anyone waited. Negative if before.
    [[nodiscard]] std::int64_t latenessOf(const Collective& collective, std::size_t position, double quantile) const;
};

/// Several digests are placed by the time of day, as a merge places their sessions.
Job jobOf(std::vector<Digest> digests, Clocks clocks, const Progress& progress);

} // namespace wg::collectives
