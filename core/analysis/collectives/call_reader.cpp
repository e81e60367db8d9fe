#include "core/analysis/collectives/call_reader.h"

#include "core/analysis/collectives/call_facts.h"
#include "core/analysis/host/host_stacks.h"
#include "core/analysis/paging/event_map.h"
#include "core/analysis/summary/capture_traces.h"
#include "core/storage/event_filter.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace wg::collectives {
namespace {

/// The calls of one process on one GPU, or on its host.
class CallList {
public:
    void add(Call call, const CallFacts& facts) {
        call.op = facts.op;
        call.bytes = facts.bytes;
        call.areBytesPerRank = facts.areBytesPerRank;
        call.sequence = facts.sequence;
        call.channel = indexOfChannel(facts.channel);
        m_rank.calls.push_back(call);
    }
    void takeCallsOf(const CallList& other) {
        for (Call call : other.m_rank.calls) {
            call.channel = indexOfChannel(other.m_rank.channelOf(call));
            m_rank.calls.push_back(call);
        }
    }
    Rank& rank() { return m_rank; }

private:
    std::uint32_t indexOfChannel(const Channel& channel) {
        const auto [found, isNew] = m_channels.try_emplace(channel, static_cast<std::uint32_t>(m_channels.size()));
        if (isNew) {
            m_rank.channels.push_back(channel);
        }
        return found->second;
    }

    Rank m_rank;
    std::map<Channel, std::uint32_t> m_channels;
};

/// Kernels that were launched before the trace began, or by a graph, have no arguments. They belong to the
/// communicator of the other kernels of their stream, if that is only one.
void shareChannelsWithinStreams(Rank& rank) {
    const auto isOfCollective = [&](const Call& call) {
        return rank.channelOf(call).isOnGpu && !isPointToPoint(call.op);
    };
    std::map<TrackId, std::set<std::uint32_t>> named;
    for (const Call& call : rank.calls) {
        if (isOfCollective(call) && !rank.channelOf(call).key.empty()) {
            named[call.track].insert(call.channel);
        }
    }
    for (Call& call : rank.calls) {
        if (isOfCollective(call) && rank.channelOf(call).key.empty() && named[call.track].size() == 1) {
            call.channel = *named[call.track].begin();
        }
    }
}

class CallReader {
public:
    explicit CallReader(SessionReader& reader) : m_reader(reader), m_catalog(reader.session().catalog) {
        reader.links().forEach([this](const StoredLink& link) {
            if (link.kind == kMpiRequestLink) {
                m_waits.add(link.from, link.to);
            }
        });
        m_waits.sort();
    }

    static bool isWanted(const Name& name) {
        const NameClass& meaning = name.meaning;
        return meaning.communication.part != CommunicationPart::None || meaning.origin == Origin::Nccl ||
               (isApiCall(name.kind) && meaning.kernelCall == KernelCall::Launches);
    }

    void add(const IndexEntry& entry) {
        const auto [part, op] = m_catalog.name(entry.name).meaning.communication;
        if (part == CommunicationPart::Kernel) {
            addKernel(entry, op);
        } else if (isApiCall(entry.kind)) {
            addLaunch(entry);
        } else if (part == CommunicationPart::HostCall || part == CommunicationPart::HostStart) {
            addHostCall(entry, op);
        } else if (part != CommunicationPart::HostWait) {
            addRange(entry, part, op);
        }
    }

    std::vector<Rank> finish() {
        m_ncclGroupOfKernel.sort();
        std::vector<Rank> ranks;
        for (auto list = m_lists.begin(); list != m_lists.end(); ++list) {
            const auto [process, device] = list->first;
            const auto isOfProcess = [&, own = process](auto other) {
                return other != m_lists.end() && other->first.first == own;
            };
            if (!device && isOfProcess(std::next(list))) {
                std::next(list)->second.takeCallsOf(list->second);
                continue;
            }
            const bool hasSibling =
                isOfProcess(std::next(list)) || (!ranks.empty() && ranks.back().traces.front().process == process);
            ranks.push_back(finishRank(std::move(list->second.rank()), process, hasSibling ? device : std::nullopt));
        }
        return ranks;
    }

private:
    struct Scope {
        std::int64_t endNs = -1;
        CallFacts facts;
    };
    /// What the kernels that a thread launches now are for.
    struct Thread {
        Scope parameters;
        Scope torchRange;
        std::int64_t inNcclUntilNs = -1;
        std::int64_t groupDepth = 0;
        /// Since the outermost group began.
        std::vector<CallFacts> ncclCalls;
        std::optional<std::size_t> ncclGroup;
    };
    struct LaunchFacts {
        CallFacts torch;
        CallFacts nccl;
        /// One group may launch a kernel on each of several GPUs, and they share its bytes.
        std::optional<std::size_t> ncclGroup;
    };

    [[nodiscard]] ProcessId processOf(const IndexEntry& entry) const { return m_catalog.track(entry.track).process; }

    void addRange(const IndexEntry& entry, CommunicationPart part, CollectiveOp op) {
        Thread& thread = m_threads[host::threadOf(m_catalog, entry.track)];
        const Arguments& arguments = m_reader.arguments().of(entry.id);
        if (part == CommunicationPart::TorchParameters) {
            // A barrier's own all-reduce has parameters too.
            if (entry.span.startNs >= thread.parameters.endNs || thread.parameters.facts.op == CollectiveOp::Unknown) {
                thread.parameters = {entry.span.endNs, factsOfTorchParameters(arguments)};
            }
        } else if (part == CommunicationPart::TorchRange) {
            thread.torchRange = {entry.span.endNs, factsOfTorchRange(op, arguments)};
        } else if (part == CommunicationPart::None) {
            if (const auto communicator = ncclCommunicatorIn(arguments)) {
                m_ncclSizes.insert(*communicator);
            }
        } else {
            thread.inNcclUntilNs = std::max(thread.inNcclUntilNs, entry.span.endNs);
            if (part == CommunicationPart::NcclGroupEnd) {
                thread.groupDepth = std::max<std::int64_t>(thread.groupDepth - 1, 0);
                return;
            }
            if (thread.groupDepth == 0 || (thread.ncclGroup && m_ncclLaunches[*thread.ncclGroup] > 0)) {
                thread.ncclCalls.clear();
                thread.ncclGroup = m_ncclLaunches.size();
                m_ncclLaunches.push_back(0);
            }
            if (part == CommunicationPart::NcclGroupStart) {
                ++thread.groupDepth;
            } else {
                thread.ncclCalls.push_back(factsOfNcclCall(op, arguments));
            }
        }
    }

    void addLaunch(const IndexEntry& entry) {
        const auto found = m_threads.find(host::threadOf(m_catalog, entry.track));
        if (found == m_threads.end()) {
            return;
        }
        Thread& thread = found->second;
        const std::int64_t nowNs = entry.span.startNs;
        if (nowNs >= std::max({thread.parameters.endNs, thread.torchRange.endNs, thread.inNcclUntilNs})) {
            return;
        }
        LaunchFacts facts;
        for (const Scope* scope : {&thread.parameters, &thread.torchRange}) {
            if (nowNs < scope->endNs) {
                facts.torch.completeWith(scope->facts);
            }
        }
        if (nowNs < thread.inNcclUntilNs && thread.ncclGroup && !thread.ncclCalls.empty()) {
            facts.nccl = factsOfNcclGroup(thread.ncclCalls);
            facts.ncclGroup = thread.ncclGroup;
            // The driver's call lies within the runtime's.
            m_ncclLaunches[*thread.ncclGroup] += nowNs >= m_launchEndsNs[found->first] ? 1 : 0;
        }
        m_launchEndsNs[found->first] = std::max(m_launchEndsNs[found->first], entry.span.endNs);
        m_launches[{processOf(entry), entry.correlation}] = std::move(facts);
    }

    void addKernel(const IndexEntry& entry, CollectiveOp op) {
        const Track& track = m_catalog.track(entry.track);
        CallList& list = m_lists[{track.process, track.device.value_or(0)}];
        CallFacts facts = factsOfTorchParameters(m_reader.arguments().of(entry.id));
        if (const auto launch = m_launches.extract({track.process, entry.correlation})) {
            facts.completeWith(launch.mapped().torch);
            if (const std::optional<std::size_t> group = launch.mapped().ncclGroup; group && !facts.bytes) {
                m_ncclGroupOfKernel.add(entry.id, *group);
            }
            facts.completeWith(launch.mapped().nccl);
        }
        facts.op = facts.op == CollectiveOp::Unknown ? op : facts.op;
        Channel& channel = facts.channel;
        channel.isOnGpu = true;
        if (channel.key.empty() || (isPointToPoint(facts.op) && !channel.peer)) {
            channel.lane = fmt::format("{}, stream {}", channel.lane, track.stream.value_or(0));
        } else {
            channel.lane.clear();
        }
        list.add({.arrivalNs = entry.span.startNs, .span = entry.span, .event = entry.id, .track = entry.track}, facts);
    }

    void addHostCall(const IndexEntry& entry, CollectiveOp op) {
        const NameClass& meaning = m_catalog.name(entry.name).meaning;
        // A library may build one call out of others.
        std::int64_t& busyUntilNs = m_hostCallEndsNs[host::threadOf(m_catalog, entry.track)];
        if (meaning.origin == Origin::Mpi && entry.span.startNs < busyUntilNs) {
            return;
        }
        busyUntilNs = entry.span.endNs;
        Call call{.arrivalNs = entry.span.startNs, .span = entry.span, .event = entry.id, .track = entry.track};
        if (meaning.communication.part == CommunicationPart::HostStart) {
            const std::optional<EventId> wait = m_waits.find(entry.id);
            const TimeSpan waited = wait ? m_reader.events().event(*wait).span : TimeSpan();
            call.span = waited.startNs > call.arrivalNs ? waited : TimeSpan{entry.span.endNs, entry.span.endNs};
        }
        const Arguments& arguments = m_reader.arguments().of(entry.id);
        CallList& list = m_lists[{processOf(entry), std::nullopt}];
        if (meaning.origin != Origin::Mpi) {
            CallFacts facts = factsOfTorchRange(op, arguments);
            facts.channel = {.lane = "gloo", .isInBackground = true};
            list.add(call, facts);
            return;
        }
        for (const CallFacts& facts : factsOfMpiCall(op, arguments)) {
            list.add(call, facts);
        }
    }

    Rank finishRank(Rank rank, ProcessId id, MaybeInt device) const {
        const Process& process = m_catalog.process(id);
        rank.givenNumber = process.rank;
        rank.pid = process.pid;
        rank.device = device;
        rank.host = process.host;
        rank.isOnMachineClock = std::ranges::all_of(
            m_catalog.info.profilers(), [](const std::string& profiler) { return profiler == "warpglass"; });
        rank.clockOffsetNs = process.clockOffsetNs;
        rank.traces.push_back({.process = id});
        for (Channel& channel : rank.channels) {
            if (const auto size = m_ncclSizes.find(channel.key); size != m_ncclSizes.end()) {
                channel.size = size->second;
            }
        }
        for (Call& call : rank.calls) {
            if (const std::optional<std::size_t> group = m_ncclGroupOfKernel.find(call.event); group && call.bytes) {
                *call.bytes /= std::max<std::int64_t>(m_ncclLaunches[*group], 1);
            }
        }
        sortStably(rank.calls, &Call::arrivalNs);
        shareChannelsWithinStreams(rank);
        return rank;
    }

    SessionReader& m_reader;
    const Catalog& m_catalog;
    std::map<std::pair<ProcessId, MaybeInt>, CallList> m_lists;
    std::map<ScopedId, Thread> m_threads;
    /// These two are by thread.
    std::map<ScopedId, std::int64_t> m_launchEndsNs;
    std::map<ScopedId, std::int64_t> m_hostCallEndsNs;
    /// By process and correlation.
    std::map<ScopedId, LaunchFacts> m_launches;
    /// By NCCL group: how many kernels it launched.
    ScratchVector<std::int64_t> m_ncclLaunches;
    /// Of the kernels that have their group's bytes.
    EventMap<std::size_t> m_ncclGroupOfKernel;
    EventMap<EventId> m_waits;
    std::map<std::string, std::int64_t> m_ncclSizes;
};

} // namespace

std::vector<Rank> readCalls(SessionReader& reader, const Progress& progress) {
    constexpr std::int64_t kEventsPerReport = 1 << 12;
    const Session& session = reader.session();
    EventFilter filter{.kinds = kindsWhere(hasDuration)};
    std::ranges::transform(session.catalog.names, std::back_inserter(filter.names), CallReader::isWanted);
    const std::vector<ProcessId> leftOut = captureTracesOf(reader);
    CallReader calls(reader);
    ReadLock lock(reader.database());
    std::int64_t taken = 0;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t position) {
        if (taken++ % kEventsPerReport == 0) {
            progress(Stage::Analysing, shareOf(position, session.index.events));
            lock.renew();
        }
        if (!std::ranges::binary_search(leftOut, session.catalog.track(entry.track).process)) {
            calls.add(entry);
        }
    });
    std::vector<Rank> ranks = calls.finish();
    std::erase_if(ranks, [](const Rank& rank) { return rank.calls.empty(); });
    return ranks;
}

} // namespace wg::collectives
