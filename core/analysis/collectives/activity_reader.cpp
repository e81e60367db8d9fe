#include "core/analysis/collectives/activity_reader.h"

#include "core/analysis/host/host_stacks.h"
#include "core/storage/event_filter.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace wg::collectives {
namespace {

constexpr std::size_t kMostBins = 32;
/// Of each kind.
constexpr std::size_t kMostActivities = 96;

std::vector<std::int64_t> edgesOf(const Rank& rank) {
    std::vector<std::int64_t> edgesNs{rank.span().startNs};
    const std::size_t stride = rank.calls.size() / kMostBins + 1;
    for (std::size_t call = 0; call < rank.calls.size(); ++call) {
        const std::int64_t endNs = rank.calls[call].span.endNs;
        if ((call % stride == 0 || call + 1 == rank.calls.size()) && endNs > edgesNs.back()) {
            edgesNs.push_back(endNs);
        }
    }
    return edgesNs;
}

/// Adds up the activities of one rank.
class ActivityTally {
public:
    /// Its kind; its name or frame; and its launcher.
    using Key = std::tuple<Activity::Kind, std::uint32_t, std::optional<NameId>>;

    explicit ActivityTally(Rank& rank) : m_rank(rank), m_edgesNs(edgesOf(rank)) {
        m_moments.reserve(2 * rank.calls.size());
        for (std::size_t number = 0; number < rank.calls.size(); ++number) {
            const Call& call = rank.calls[number];
            m_moments.emplace_back(call.span.startNs, number);
            m_moments.emplace_back(call.span.endNs, number);
        }
        std::ranges::sort(m_moments, std::greater());
    }

    [[nodiscard]] const Rank& rank() const { return m_rank; }
    /// Only samples need it.
    const SpanSet& inHostCalls() {
        if (!m_inHostCalls) {
            std::vector<TimeSpan> blocked;
            for (const Call& call : m_rank.calls) {
                if (!m_rank.channelOf(call).isOnGpu) {
                    blocked.push_back(call.span);
                }
            }
            m_inHostCalls = SpanSet::of(std::move(blocked));
        }
        return *m_inHostCalls;
    }

    void add(const Key& key, TimeSpan span) {
        for (std::size_t bin = binAt(span.startNs); bin + 1 < m_edgesNs.size() && m_edgesNs[bin] < span.endNs; ++bin) {
            addToBin(key, bin, span.overlapNs({m_edgesNs[bin], m_edgesNs[bin + 1]}));
        }
    }
    void addAt(const Key& key, std::int64_t atNs, std::int64_t ns) {
        if (const std::size_t bin = binAt(atNs); bin + 1 < m_edgesNs.size()) {
            addToBin(key, bin, ns);
        }
    }
    /// In the order of their starts.
    void addCompute(TimeSpan span) {
        passTo(span.startNs);
        m_rank.computeNs += std::max<std::int64_t>(span.endNs - std::max(span.startNs, m_computesUntilNs), 0);
        m_computesUntilNs = std::max(m_computesUntilNs, span.endNs);
    }

    void finish(const std::function<Activity(const Key&)>& describe) {
        passTo(kMaxSessionNs);
        std::map<Activity::Kind, std::vector<std::pair<double, const Key*>>> byKind;
        for (const auto& [key, timesNs] : m_timesNs) {
            byKind[std::get<0>(key)].emplace_back(std::accumulate(timesNs.begin(), timesNs.end(), 0.0), &key);
        }
        Trace& trace = m_rank.traces.front();
        trace.edgesNs = m_edgesNs;
        for (auto& [kind, totals] : byKind) {
            std::ranges::stable_sort(totals, std::greater(), &std::pair<double, const Key*>::first);
            totals.resize(std::min(totals.size(), kMostActivities));
            for (const auto& [totalNs, key] : totals) {
                const std::vector<std::int64_t>& timesNs = m_timesNs.at(*key);
                std::ranges::transform(timesNs,
                                       std::back_inserter(trace.activities.emplace_back(describe(*key)).timesNs),
                                       [](std::int64_t ns) { return static_cast<float>(ns); });
            }
        }
    }

private:
    [[nodiscard]] std::size_t binAt(std::int64_t ns) const {
        return static_cast<std::size_t>(std::upper_bound(m_edgesNs.begin() + 1, m_edgesNs.end(), ns) -
                                        m_edgesNs.begin() - 1);
    }
    void addToBin(const Key& key, std::size_t bin, std::int64_t ns) {
        std::int64_t& sumNs = m_timesNs.try_emplace(key, m_edgesNs.size() - 1).first->second[bin];
        sumNs = saturatingAdd(sumNs, ns);
    }
    /// Tells the calls that began or ended by then how much had been computed.
    void passTo(std::int64_t ns) {
        for (; !m_moments.empty() && m_moments.back().first <= ns; m_moments.pop_back()) {
            const auto [atNs, number] = m_moments.back();
            Call& call = m_rank.calls[number];
            const std::int64_t computedNs = m_rank.computeNs - std::max<std::int64_t>(m_computesUntilNs - atNs, 0);
            if (atNs == call.span.startNs) {
                call.computeBeforeNs = computedNs;
            } else {
                call.hiddenNs = computedNs - call.computeBeforeNs;
            }
        }
    }

    Rank& m_rank;
    std::vector<std::int64_t> m_edgesNs;
    std::map<Key, std::vector<std::int64_t>> m_timesNs;
    std::optional<SpanSet> m_inHostCalls;
    /// The starts and ends of calls that are still to come, the next last.
    ScratchVector<std::pair<std::int64_t, std::size_t>> m_moments;
    std::int64_t m_computesUntilNs = 0;
};

class ActivityReader {
public:
    ActivityReader(SessionReader& reader, std::vector<Rank>& ranks)
        : m_catalog(reader.session().catalog), m_stacks(reader), m_talliesOfProcess(m_catalog.processes.size()) {
        for (Rank& rank : ranks) {
            m_talliesOfProcess[indexOf(rank.traces.front().process)].emplace_back(rank);
        }
        // Ranges that differ only in a running number are one activity.
        std::unordered_map<std::string_view, NameId> stems;
        for (std::uint32_t id = 0; const Name& name : m_catalog.names) {
            const auto own = static_cast<NameId>(id++);
            m_firstOfStem.push_back(name.kind == EventKind::Range ? stems.try_emplace(name.stem(), own).first->second
                                                                  : own);
        }
    }

    static bool isWanted(const Name& name) {
        const NameClass& meaning = name.meaning;
        if (isGpuWork(name.kind) || isApiCall(name.kind)) {
            // A launch is forgotten only when its kernel comes.
            return name.kind == EventKind::Kernel || meaning.role == Role::Compute ||
                   meaning.kernelCall == KernelCall::Launches;
        }
        if (name.kind == EventKind::PythonFrame) {
            return isUsers(pythonFrameOf(name.full));
        }
        return ownsWork(name.kind) && !meaning.isProfilerStep && meaning.origin != Origin::Nccl &&
               meaning.origin != Origin::Mpi && meaning.communication.part == CommunicationPart::None;
    }

    void add(const IndexEntry& entry) {
        const Track& track = m_catalog.track(entry.track);
        std::vector<ActivityTally>& tallies = m_talliesOfProcess[indexOf(track.process)];
        if (tallies.empty()) {
            return;
        }
        if (isGpuWork(entry.kind)) {
            addWork(entry, tallies);
            return;
        }
        Thread& thread = m_threads[host::threadOf(m_catalog, entry.track)];
        while (!thread.open.empty() && thread.open.back().endNs <= entry.span.startNs) {
            thread.open.pop_back();
        }
        if (!isApiCall(entry.kind)) {
            addHostCode(entry, thread, tallies);
        } else if (!thread.open.empty()) {
            m_launchers[{track.process, entry.correlation}] = thread.open.back().launcher;
        }
    }

    void addSamples() {
        const auto isOfRank = [this](ScopedId thread) { return !m_talliesOfProcess[indexOf(thread.first)].empty(); };
        m_stacks.forEachSample({0, kMaxSessionNs}, isOfRank, [this](const host::Moment& moment) {
            const host::Stack& stack = m_stacks.table().stacks[moment.stack];
            // Pools of threads idle outside the user's code.
            if (!stack.usersDepth && moment.state == ThreadState::Waiting) {
                return;
            }
            const ActivityTally::Key key{Activity::Kind::SampledLine, stack.frames[stack.usersDepth.value_or(0)], {}};
            for (ActivityTally& tally : m_talliesOfProcess[indexOf(moment.thread.first)]) {
                const TimeSpan covered{moment.span.startNs, moment.span.endNs + 1};
                if (tally.inHostCalls().overlapNs(covered) <= covered.durationNs() / 2) {
                    tally.add(key, moment.span);
                    tally.addAt(key, moment.span.endNs, moment.periodNs);
                }
            }
        });
    }

    void finish() {
        for (std::vector<ActivityTally>& tallies : m_talliesOfProcess) {
            for (ActivityTally& tally : tallies) {
                tally.finish([this](const ActivityTally::Key& key) { return describe(key); });
            }
        }
    }

private:
    struct Owner {
        std::int64_t endNs = 0;
        /// The outermost of the operators that it is in, as the user called that; or else itself.
        NameId launcher{};
        bool isOperator = false;
    };
    struct Thread {
        std::vector<Owner> open;
        /// So that a name within itself counts once.
        std::unordered_map<NameId, std::int64_t> countedUntilNs;
    };

    void addWork(const IndexEntry& entry, std::vector<ActivityTally>& tallies) {
        const Track& track = m_catalog.track(entry.track);
        const auto launcher = m_launchers.extract({track.process, entry.correlation});
        if (m_catalog.name(entry.name).meaning.role != Role::Compute) {
            return;
        }
        for (ActivityTally& tally : tallies) {
            if (!tally.rank().device || tally.rank().device == track.device) {
                tally.addCompute(entry.span);
                tally.add({Activity::Kind::Kernel, static_cast<std::uint32_t>(entry.name),
                           launcher ? std::optional(launcher.mapped()) : std::nullopt},
                          entry.span);
            }
        }
    }

    void addHostCode(const IndexEntry& entry, Thread& thread, std::vector<ActivityTally>& tallies) {
        const NameId name = m_firstOfStem[indexOf(entry.name)];
        const NameClass& meaning = m_catalog.name(name).meaning;
        Activity::Kind kind = Activity::Kind::TracedFunction;
        if (entry.kind != EventKind::PythonFrame) {
            const bool isOperator = entry.kind == EventKind::Operator || meaning.isOperatorRange;
            kind = isOperator ? Activity::Kind::Operator : Activity::Kind::Range;
            const bool isWithinOperator = isOperator && !thread.open.empty() && thread.open.back().isOperator;
            thread.open.push_back({entry.span.endNs, isWithinOperator ? thread.open.back().launcher : name,
                                   isOperator && meaning.backward == BackwardPart::None});
        }
        std::int64_t& countedUntilNs = thread.countedUntilNs[name];
        if (entry.span.endNs > countedUntilNs) {
            const TimeSpan span{std::max(entry.span.startNs, countedUntilNs), entry.span.endNs};
            countedUntilNs = span.endNs;
            for (ActivityTally& tally : tallies) {
                tally.add({kind, static_cast<std::uint32_t>(name), {}}, span);
            }
        }
    }

    [[nodiscard]] std::string labelOf(NameId id) const {
        const Name& name = m_catalog.name(id);
        return name.kind == EventKind::Range ? std::string(name.stem()) : name.brief;
    }

    [[nodiscard]] Activity describe(const ActivityTally::Key& key) const {
        const auto& [kind, number, launcher] = key;
        if (kind == Activity::Kind::SampledLine) {
            return {.kind = kind, .place = m_stacks.table().frames[number].source};
        }
        const auto name = static_cast<NameId>(number);
        return {.kind = kind,
                .place = kind == Activity::Kind::TracedFunction ? pythonFrameOf(m_catalog.name(name).full)
                                                                : SourceFrame{.function = labelOf(name)},
                .launcher = launcher ? labelOf(*launcher) : ""};
    }

    const Catalog& m_catalog;
    host::HostStacks m_stacks;
    std::vector<std::vector<ActivityTally>> m_talliesOfProcess;
    std::vector<NameId> m_firstOfStem;
    std::map<ScopedId, Thread> m_threads;
    /// By process and correlation.
    std::map<ScopedId, NameId> m_launchers;
};

} // namespace

void readActivities(SessionReader& reader, std::vector<Rank>& ranks, const Progress& progress) {
    constexpr std::int64_t kEventsPerReport = 1 << 14;
    const Session& session = reader.session();
    EventFilter filter{.kinds = kindsWhere(hasDuration)};
    std::ranges::transform(session.catalog.names, std::back_inserter(filter.names), ActivityReader::isWanted);
    ActivityReader activities(reader, ranks);
    std::int64_t taken = 0;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t position) {
        if (taken++ % kEventsPerReport == 0) {
            progress(Stage::Analysing, shareOf(position, session.index.events));
        }
        activities.add(entry);
    });
    if (host::hasSamples(session)) {
        activities.addSamples();
    }
    activities.finish();
}

} // namespace wg::collectives
