#include "core/analysis/collectives/replay.h"

#include <map>
#include <tuple>
#include <utility>

namespace wg::collectives {

/// The two latest at one collective.
struct Replay::Arrivals {
    std::int64_t lastNs = -kMaxSessionNs;
    RankIndex lastRank = 0;
    std::int64_t beforeLastNs = -kMaxSessionNs;

    void add(RankIndex rank, std::int64_t ns) {
        *this = ns > lastNs ? Arrivals{ns, rank, lastNs} : Arrivals{lastNs, lastRank, std::max(beforeLastNs, ns)};
    }
    [[nodiscard]] std::int64_t lastOfOthersNs(RankIndex rank) const { return rank == lastRank ? beforeLastNs : lastNs; }
};

struct Replay::State {
    /// By rank: how much earlier than in the recording it now is.
    std::vector<std::int64_t> gainsNs;
    /// By member of each collective: how much earlier it arrives, and ends.
    ScratchVector<std::int64_t> arrivalGainsNs;
    ScratchVector<std::int64_t> endGainsNs;
    /// By collective.
    ScratchVector<std::size_t> arrived;
    ScratchVector<Arrivals> arrivals;
};

Replay::Replay(const Job& job, const SpanSet& part) : m_job(job), m_firstMember{0}, m_endsNs(job.ranks.size()) {
    m_firstMember.reserve(job.collectives.size() + 1);
    for (const Collective& collective : job.collectives) {
        m_firstMember.push_back(m_firstMember.back() + collective.members.size());
    }
    m_moments.reserve(2 * m_firstMember.back());
    for (std::uint32_t number = 0; const Collective& collective : job.collectives) {
        m_isInPart.push_back(part.touch({collective.lastArrivalNs, collective.lastArrivalNs}));
        for (std::uint32_t position = 0; const Member member : collective.members) {
            const Call& call = job.callOf(member);
            m_moments.push_back({call.arrivalNs, true, member.rank, number, position});
            m_moments.push_back({call.span.endNs, false, member.rank, number, position++});
            m_endsNs[member.rank] = std::max(m_endsNs[member.rank], call.span.endNs);
        }
        ++number;
    }
    std::ranges::sort(m_moments, {}, [](const Moment& each) {
        return std::tuple(each.ns, each.isArrival, each.rank, each.collective, each.position);
    });
    findQueues();
}

void Replay::findQueues() {
    constexpr std::int64_t kLongestQueuedGapNs = 20'000;
    struct Latest {
        std::size_t member = 0;
        const Call* call = nullptr;
    };
    // The last of a queue that compute does not outlast is taken to need that compute, as DDP's last bucket does.
    const auto endQueue = [this](const Latest& last) {
        if (last.call != nullptr && last.call->exposedNs() > 0) {
            m_queuedBehind[last.member].reset();
        }
    };
    m_queuedBehind.resize(m_firstMember.back());
    std::map<std::pair<RankIndex, TrackId>, Latest> latestOfStream;
    for (const Moment& moment : m_moments) {
        const Collective& collective = m_job.collectives[moment.collective];
        if (moment.isArrival && m_job.groups[collective.group].isOnGpu) {
            const Call& call = m_job.callOf(collective.members[moment.position]);
            const Latest own{m_firstMember[moment.collective] + moment.position, &call};
            const Latest before = std::exchange(latestOfStream[{moment.rank, call.track}], own);
            if (before.call != nullptr && call.arrivalNs >= before.call->span.endNs &&
                call.arrivalNs - before.call->span.endNs <= kLongestQueuedGapNs) {
                m_queuedBehind[own.member] = static_cast<std::uint32_t>(before.member);
            } else {
                endQueue(before);
            }
        }
    }
    for (const auto& [stream, last] : latestOfStream) {
        endQueue(last);
    }
}

void Replay::takeArrival(State& state, const Scenario& scenario, const Moment& arrival) const {
    const std::size_t member = m_firstMember[arrival.collective] + arrival.position;
    const std::optional<std::uint32_t> before = m_queuedBehind[member];
    state.arrivalGainsNs[member] =
        std::max(state.gainsNs[arrival.rank], before ? state.endGainsNs[*before] : -kMaxSessionNs);
    if (++state.arrived[arrival.collective] == m_job.collectives[arrival.collective].members.size()) {
        takeLastArrival(state, scenario, arrival.collective);
    }
}

void Replay::takeLastArrival(State& state, const Scenario& scenario, std::uint32_t number) const {
    const Collective& collective = m_job.collectives[number];
    const std::span gainsNs = std::span(state.arrivalGainsNs).subspan(m_firstMember[number], collective.members.size());
    const auto isPunctual = [&](RankIndex rank) {
        return scenario.isEven || (!scenario.punctualRanks.empty() && scenario.punctualRanks[rank]);
    };
    // When those who set the pace are ready for it, in the recording and now.
    MaybeInt recordedPaceNs;
    MaybeInt paceNs;
    double meanNs = 0;
    for (std::size_t position = 0; const Member member : collective.members) {
        const std::int64_t readyNs = m_job.callOf(member).span.startNs;
        const std::int64_t nowReadyNs = readyNs - gainsNs[position++];
        meanNs += static_cast<double>(nowReadyNs - collective.firstArrivalNs) / static_cast<double>(gainsNs.size());
        if (!isPunctual(member.rank)) {
            recordedPaceNs = std::max(recordedPaceNs, MaybeInt(readyNs));
            paceNs = std::max(paceNs, MaybeInt(nowReadyNs));
        }
    }
    if (!paceNs && !scenario.isEven) {
        recordedPaceNs = collective.firstArrivalNs;
        paceNs = collective.firstArrivalNs - gainsNs.front();
    } else if (scenario.isEven && needsAllRanks(collective.op)) {
        recordedPaceNs = collective.firstArrivalNs;
        paceNs = collective.firstArrivalNs + static_cast<std::int64_t>(meanNs);
    }

    for (std::size_t position = 0; const Member member : collective.members) {
        const std::int64_t recordedNs = m_job.callOf(member).arrivalNs;
        std::int64_t& gainNs = gainsNs[position++];
        if (m_isInPart[number] && paceNs && recordedPaceNs && isPunctual(member.rank)) {
            const std::int64_t lateNs =
                std::min({recordedNs - gainNs - *paceNs, recordedNs - *recordedPaceNs, collective.heldNs});
            gainNs += std::max<std::int64_t>(lateNs, 0);
            state.gainsNs[member.rank] =
                lateNs > 0 ? std::max(state.gainsNs[member.rank], gainNs) : state.gainsNs[member.rank];
        }
        state.arrivals[number].add(member.rank, recordedNs - gainNs);
    }
}

/// Those of one rank that end together, as the requests of one `MPI_Waitall` do.
void Replay::takeEnds(State& state, const Scenario& scenario, std::span<const Moment> ends) const {
    const Call& call = m_job.callOf(m_job.collectives[ends.front().collective].members[ends.front().position]);
    std::int64_t& gainNs = state.gainsNs[ends.front().rank];
    std::int64_t readyNs = call.span.startNs;
    const std::size_t member = m_firstMember[ends.front().collective] + ends.front().position;
    std::int64_t nowReadyNs = readyNs - (call.blocks() ? state.arrivalGainsNs[member] : gainNs);
    std::int64_t shortenedNs = 0;
    bool dependsOnOthers = false;
    for (const Moment& end : ends) {
        if (const Collective& collective = m_job.collectives[end.collective]; collective.lastArrivalNs < end.ns) {
            dependsOnOthers = true;
            readyNs = std::max(readyNs, collective.lastArrivalNs);
            nowReadyNs = std::max(nowReadyNs, state.arrivals[end.collective].lastOfOthersNs(end.rank));
            if (!scenario.shortenedNs.empty() && m_isInPart[end.collective]) {
                shortenedNs = std::max(shortenedNs, scenario.shortenedNs[end.collective]);
            }
        }
    }
    const std::int64_t soonerNs = readyNs - nowReadyNs + std::min(shortenedNs, call.span.endNs - readyNs);
    state.endGainsNs[member] = soonerNs;
    if (dependsOnOthers && call.exposedNs() > 0) {
        gainNs = std::min(soonerNs, gainNs + call.exposedNs());
    }
}

std::int64_t Replay::savingOf(const Scenario& scenario, std::span<const RankIndex> ranks) const {
    State state{.gainsNs = std::vector<std::int64_t>(m_job.ranks.size()),
                .arrivalGainsNs = ScratchVector<std::int64_t>(m_firstMember.back()),
                .endGainsNs = ScratchVector<std::int64_t>(m_firstMember.back()),
                .arrived = ScratchVector<std::size_t>(m_job.collectives.size()),
                .arrivals = ScratchVector<Arrivals>(m_job.collectives.size())};
    for (auto moment = m_moments.begin(); moment != m_moments.end();) {
        if (moment->isArrival) {
            takeArrival(state, scenario, *moment++);
        } else {
            const auto next = std::find_if(moment, m_moments.end(), [&](const Moment& other) {
                return other.isArrival || other.ns != moment->ns || other.rank != moment->rank;
            });
            takeEnds(state, scenario, {moment, next});
            moment = next;
        }
    }
    std::int64_t endNs = 0;
    std::int64_t nowEndNs = 0;
    for (const RankIndex rank : ranks) {
        endNs = std::max(endNs, m_endsNs[rank]);
        nowEndNs = std::max(nowEndNs, m_endsNs[rank] - state.gainsNs[rank]);
    }
    return std::max<std::int64_t>(endNs - nowEndNs, 0);
}

} // namespace wg::collectives
