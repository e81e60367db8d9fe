#include "core/analysis/collectives/matching.h"

#include "core/analysis/collectives/lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace wg::collectives {
namespace {

/// By how much aligned clocks may still differ.
constexpr std::int64_t kClockErrorNs = 25'000;

/// A lane on the common clock.
struct AlignedLane {
    const Lane& lane;
    std::int64_t offsetNs = 0;
    std::int64_t traceStartNs = 0;

    [[nodiscard]] std::size_t size() const { return lane.calls.size(); }
    [[nodiscard]] const Call& call(std::size_t at) const { return *lane.calls[at]; }
    [[nodiscard]] TimeSpan spanOf(std::size_t at) const {
        return {call(at).arrivalNs - offsetNs, call(at).span.endNs - offsetNs};
    }
    /// Whether a call cannot end before its partners have arrived. Where only their ends make a group, all do.
    [[nodiscard]] bool awaitsPartners(std::size_t at) const {
        const CollectiveOp op = call(at).op;
        // Nothing is known of when a request ended whose wait was not recorded.
        if (!call(at).blocks() && call(at).span.durationNs() == 0) {
            return false;
        }
        return needsAllRanks(op) || op == CollectiveOp::Recv ||
               (op == CollectiveOp::SendRecv && lane.channel->isOnGpu) ||
               (op == CollectiveOp::Unknown && lane.channel->key.empty());
    }
    template <typename Predicate>
    [[nodiscard]] std::size_t firstFrom(std::size_t at, Predicate isWanted) const {
        while (at < size() && !isWanted(at)) {
            ++at;
        }
        return at;
    }
};

using Positions = std::pair<std::size_t, std::size_t>;

/// The first calls of two lanes that may be partners. A call that waits for no one may end before its partner's trace
/// begins, so such calls are counted back from the first that wait for each other.
Positions firstPartnersOf(const AlignedLane& first, const AlignedLane& second, std::int64_t errorNs) {
    const auto startOf = [errorNs](const AlignedLane& own, const AlignedLane& other) {
        return own.firstFrom(0, [&](std::size_t at) { return own.spanOf(at).endNs + errorNs >= other.traceStartNs; });
    };
    const auto anchorOf = [](const AlignedLane& own, std::size_t from) {
        return own.firstFrom(from, [&](std::size_t at) { return own.awaitsPartners(at); });
    };
    const Positions starts{startOf(first, second), startOf(second, first)};
    auto [a, b] = Positions{anchorOf(first, starts.first), anchorOf(second, starts.second)};
    if (a == first.size() || b == second.size() || first.spanOf(a).endNs + errorNs < second.spanOf(b).startNs ||
        second.spanOf(b).endNs + errorNs < first.spanOf(a).startNs) {
        return starts;
    }
    while (a > 0 && b > 0 && !first.awaitsPartners(a - 1) && !second.awaitsPartners(b - 1)) {
        --a;
        --b;
    }
    return {a, b};
}

/// For each call of `first`, its partner in `second`, or null. Partners come in the same order, and a call that cannot
/// be the next one's partner is passed over.
ScratchVector<const Call*> partnersOf(const AlignedLane& first, const AlignedLane& second) {
    constexpr std::int64_t kMostDriftNs = 500'000;
    const bool isByNumbers =
        !isPointToPoint(first.call(0).op) && areNumbered(first.lane.calls) && areNumbered(second.lane.calls);
    const std::int64_t errorNs =
        kClockErrorNs + 2 * std::min(second.lane.fit.value_or(ClockFit()).spreadNs, kMostDriftNs / 2);
    const auto comesBefore = [&](const AlignedLane& own, std::size_t at, const AlignedLane& other,
                                 std::size_t otherAt) {
        return isByNumbers ? own.call(at).sequence < other.call(otherAt).sequence
                           : own.awaitsPartners(at) && own.spanOf(at).endNs + errorNs < other.spanOf(otherAt).startNs;
    };
    ScratchVector<const Call*> partners(first.size());
    auto [a, b] = isByNumbers ? Positions() : firstPartnersOf(first, second, errorNs);
    while (a < first.size() && b < second.size()) {
        if (comesBefore(first, a, second, b)) {
            ++a;
        } else if (comesBefore(second, b, first, a)) {
            ++b;
        } else if (areCompatible(first.call(a), second.call(b))) {
            partners[a++] = &second.call(b++);
        } else {
            ++(first.spanOf(a).endNs < second.spanOf(b).endNs ? a : b);
        }
    }
    return partners;
}

class Matcher {
public:
    Matcher(Job& job, const std::vector<LaneGroup>& groups) : m_job(job) {
        std::size_t calls = 0;
        for (const Rank& rank : job.ranks) {
            m_isTaken.emplace_back(rank.calls.size());
            calls += rank.calls.size();
        }
        std::size_t mostCollectives = 0;
        for (const LaneGroup& group : groups) {
            mostCollectives += group.lanes.front().calls.size();
        }
        // Neither list may move, since both are pointed into as they grow.
        job.collectives.reserve(mostCollectives);
        job.members = std::make_unique<ScratchVector<Member>>();
        job.members->reserve(calls);
    }

    void add(const LaneGroup& lanes) {
        // With no other rank in the session there is nothing to match, and the calls are listed as they are.
        if (lanes.kind == LaneGroup::Kind::Alone && (m_job.ranks.size() > 1 || lanes.lanes.size() > 1)) {
            return;
        }
        const Lane& first = lanes.lanes.front();
        const std::uint32_t group = groupOf(lanes);
        ScratchVector<Pairing> pairings;
        ScratchVector<Tally> tallies(first.calls.size());
        for (const Lane& lane : std::span(lanes.lanes).subspan(1)) {
            const ScratchVector<const Call*> partners = partnersOf(aligned(first), aligned(lane));
            // One short trace must not spoil the job. It counts as a rank that was not traced.
            const bool isNeeded = std::ranges::count(partners, nullptr) * 2 <= std::ssize(partners);
            for (std::uint32_t number = 0; const Call* partner : partners) {
                Tally& tally = tallies[number];
                if (partner != nullptr) {
                    pairings.push_back({number, memberOf(lane, *partner)});
                    ++tally.partners;
                } else if (isNeeded) {
                    tally.lacksRank = true;
                }
                ++number;
            }
        }
        ScratchVector<Member>& members = *m_job.members;
        for (std::uint32_t number = 0; const Call* call : first.calls) {
            if (Tally& tally = tallies[number]; !tally.lacksRank && (tally.partners > 0 || lanes.lanes.size() == 1)) {
                members.resize(members.size() + 1 + tally.partners);
                tally.collective = &m_job.collectives.emplace_back(
                    Collective{.op = lanes.kind == LaneGroup::Kind::Pair ? CollectiveOp::SendRecv : call->op,
                               .group = group,
                               .sequence = call->sequence.value_or(number),
                               .members = std::span(members).last(1 + tally.partners).first(0)});
                join(*tally.collective, memberOf(first, *call));
            }
            ++number;
        }
        for (const auto& [number, member] : pairings) {
            if (Collective* collective = tallies[number].collective) {
                join(*collective, member);
            }
        }
    }

    void finish() {
        for (RankIndex rank = 0; rank < m_isTaken.size(); ++rank) {
            for (std::uint32_t call = 0; call < m_isTaken[rank].size(); ++call) {
                if (!m_isTaken[rank][call]) {
                    m_job.unmatched.push_back({rank, call});
                }
            }
        }
    }

private:
    /// A partner of the first lane's call of that number.
    struct Pairing {
        std::uint32_t number = 0;
        Member member;
    };
    /// Of one call of the first lane.
    struct Tally {
        std::uint32_t partners = 0;
        bool lacksRank = false;
        Collective* collective = nullptr;
    };

    /// There is room for it behind the collective's members.
    void join(Collective& collective, Member member) {
        collective.members = {collective.members.data(), collective.members.size() + 1};
        collective.members.back() = member;
        collective.op = collective.op == CollectiveOp::Unknown ? m_job.callOf(member).op : collective.op;
        m_isTaken[member.rank][member.call] = true;
    }
    [[nodiscard]] Member memberOf(const Lane& lane, const Call& call) const {
        return {lane.rank, static_cast<std::uint32_t>(&call - m_job.ranks[lane.rank].calls.data())};
    }
    [[nodiscard]] AlignedLane aligned(const Lane& lane) const {
        const std::int64_t offsetNs = m_job.remainingOffsetsNs[lane.rank];
        return {lane, offsetNs, m_job.ranks[lane.rank].span().startNs - offsetNs};
    }

    /// Adds it, unless its ranks are a group already: on another stream, or with another tag.
    std::uint32_t groupOf(const LaneGroup& lanes) {
        const Channel& channel = *lanes.lanes.front().channel;
        Group group{.name = channel.name,
                    .isOnGpu = channel.isOnGpu,
                    .isInferred = lanes.kind == LaneGroup::Kind::Inferred,
                    .isPair = lanes.kind == LaneGroup::Kind::Pair};
        for (const Lane& lane : lanes.lanes) {
            group.ranks.push_back(lane.rank);
            group.isSizeKnown = group.isSizeKnown || lane.channel->size;
            group.size = std::max({group.size, std::ssize(group.ranks), lane.channel->size.value_or(0)});
        }
        const auto number = static_cast<std::uint32_t>(m_job.groups.size());
        if (group.isInferred || group.isPair) {
            // A pair keeps its direction.
            std::ranges::sort(group.ranks.begin() + (group.isPair ? 1 : 0), group.ranks.end());
            const auto [same, isNew] =
                m_groupOfRanks.try_emplace({channel.key, group.isOnGpu, group.isPair, group.ranks}, number);
            if (!isNew) {
                return same->second;
            }
        }
        if (group.isPair) {
            group.size = 2;
            group.name =
                fmt::format("{} to {}{}{}", m_job.numbers[group.ranks.front()], m_job.numbers[group.ranks.back()],
                            channel.name.empty() ? "" : " in ", channel.name);
        } else if (group.name.empty()) {
            group.name = fmt::format("unnamed {}", ++m_namesUsed[""]);
        } else if (const std::int64_t uses = ++m_namesUsed[group.name]; uses > 1) {
            group.name += fmt::format(" ({})", uses);
        }
        std::ranges::sort(group.ranks);
        m_job.groups.push_back(std::move(group));
        return number;
    }

    Job& m_job;
    /// By rank and call.
    std::vector<std::vector<bool>> m_isTaken;
    std::map<std::string, std::int64_t> m_namesUsed;
    std::map<std::tuple<std::string, bool, bool, std::vector<RankIndex>>, std::uint32_t> m_groupOfRanks;
};

} // namespace

void match(Job& job) {
    const std::vector<LaneGroup> groups = groupLanes(job);
    job.remainingOffsetsNs = clockOffsetsOf(job, groups);
    Matcher matcher(job, groups);
    for (const LaneGroup& group : groups) {
        matcher.add(group);
    }
    matcher.finish();
}

} // namespace wg::collectives
