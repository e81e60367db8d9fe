#include "core/timeline/timeline_tree.h"

#include "core/analysis/collectives/digest_reader.h"
#include "core/model/cuda_terms.h"

#include <tuple>

namespace wg {
namespace {

constexpr std::size_t kShownThreads = 2;
constexpr std::size_t kShownStreams = 8;
/// More than these, as GPU metrics are, would push the streams off the screen.
constexpr std::size_t kMostLooseCounters = 6;
/// With more devices than this, their streams start folded so that all of them can be seen at once.
constexpr std::size_t kMostDevicesWithOpenStreams = 1;

constexpr std::int64_t kMostUnfoldedRanks = 4;

using Rows = std::vector<RowId>;

class TreeBuilder {
public:
    TreeBuilder(const Session& session, bool isAnalysed)
        : m_session(session), m_isAnalysed(isAnalysed), m_foldsRanks(isAnalysed && hasManyRanks(session)) {}

    std::vector<TreeNode> build() {
        std::map<ProcessId, std::size_t> places;
        for (std::size_t place = 0; const ProcessId process : m_session.catalog.processesByRank()) {
            places[process] = place++;
        }
        std::map<std::size_t, Rows> hosts;
        std::map<std::pair<std::size_t, std::int64_t>, Rows> devices;
        for (std::size_t index = 0; index < m_session.index.rows.size(); ++index) {
            const auto id = static_cast<RowId>(index);
            const Track& track = trackOf(id);
            const std::size_t place = places.at(track.process);
            (track.device ? devices[{place, *track.device}] : hosts[place]).push_back(id);
        }
        if (m_foldsRanks) {
            addRanks(hosts, devices);
            return std::move(m_nodes);
        }
        const bool hasOneGpuUser = !devices.empty() && devices.begin()->first.first == devices.rbegin()->first.first;
        std::vector<Rows> helpers;
        for (const auto& [place, rows] : hosts) {
            if (isOnlySampled(rows)) {
                helpers.push_back(rows);
            } else {
                addProcess(rows, m_session.tracedProcessCount() == 1 ||
                                     (hasOneGpuUser && place == devices.begin()->first.first));
            }
        }
        // A device that only ever synchronised has nothing to show above those that worked.
        for (const bool hasWork : {true, false}) {
            for (const auto& device : devices) {
                if (hasWork != ofKind(device.second, RowKind::DeviceBusy).empty()) {
                    addDevice(device.second, devices.size() <= kMostDevicesWithOpenStreams);
                }
            }
        }
        // Shells and data loaders, however many, push nothing else off the screen.
        std::ranges::stable_sort(helpers, std::greater(), [this](const Rows& rows) { return eventsIn(rows); });
        for (const Rows& rows : helpers) {
            addProcess(rows, false);
        }
        return std::move(m_nodes);
    }

private:
    [[nodiscard]] const Row& rowOf(RowId id) const { return m_session.index.row(id); }
    [[nodiscard]] const Track& trackOf(RowId id) const { return m_session.catalog.track(rowOf(id).track); }

    [[nodiscard]] Rows ofKind(Rows rows, RowKind kind) const {
        std::erase_if(rows, [&](RowId id) { return rowOf(id).kind != kind; });
        return rows;
    }

    [[nodiscard]] std::int64_t eventsIn(const Rows& rows) const {
        std::int64_t events = 0;
        for (const RowId id : rows) {
            events += rowOf(id).bars;
        }
        return events;
    }

    [[nodiscard]] bool isOnlySampled(const Rows& ofProcess) const {
        return !std::ranges::binary_search(m_session.tracedProcesses, trackOf(ofProcess.front()).process);
    }

    std::size_t add(NodeKind kind, RowId example, std::optional<std::size_t> parent, bool startsExpanded = true) {
        const int depth = parent ? m_nodes[*parent].depth + 1 : 0;
        if (parent) {
            ++m_nodes[*parent].children;
        }
        m_nodes.push_back({kind,
                           rowOf(example).track,
                           kind == NodeKind::Row ? std::optional(example) : std::nullopt,
                           {},
                           startsExpanded,
                           depth,
                           parent,
                           0,
                           {}});
        return m_nodes.size() - 1;
    }

    void addRows(const Rows& rows, std::size_t parent) {
        for (const RowId row : rows) {
            add(NodeKind::Row, row, parent);
        }
    }

    void addRanks(const std::map<std::size_t, Rows>& hosts,
                  const std::map<std::pair<std::size_t, std::int64_t>, Rows>& devices) {
        struct RankRows {
            std::vector<Rows> devices;
            std::vector<Rows> hosts;
        };
        // A traced process with no rank stands for one.
        std::map<std::pair<MaybeInt, std::optional<ProcessId>>, RankRows> ranks;
        const auto rankOf = [&](const Rows& rows) -> RankRows& {
            const ProcessId process = trackOf(rows.front()).process;
            const MaybeInt rank = m_session.catalog.process(process).rank;
            return ranks[{rank, rank ? std::nullopt : std::optional(process)}];
        };
        std::vector<Rows> launchers;
        for (const auto& [place, rows] : devices) {
            rankOf(rows).devices.push_back(rows);
        }
        for (const auto& [place, rows] : hosts) {
            const bool isOfRank = !isOnlySampled(rows) || m_session.catalog.process(trackOf(rows.front()).process).rank;
            (isOfRank ? rankOf(rows).hosts : launchers).push_back(rows);
        }
        for (auto& [key, rank] : ranks) {
            std::ranges::stable_sort(rank.hosts, {}, [this](const Rows& rows) { return isOnlySampled(rows); });
            const std::size_t node =
                add(NodeKind::Rank, (rank.devices.empty() ? rank.hosts : rank.devices).front().front(), {}, false);
            for (const Rows& rows : rank.devices) {
                const Rows busy = ofKind(rows, RowKind::DeviceBusy);
                m_nodes[node].backdrop = busy.empty() ? m_nodes[node].backdrop : busy.front();
                addDevice(rows, false, node);
            }
            for (const Rows& rows : rank.hosts) {
                addProcess(rows, !isOnlySampled(rows), node);
            }
        }
        for (const Rows& rows : launchers) {
            addProcess(rows, false);
        }
    }

    void addProcess(const Rows& rows, bool isAlone, std::optional<std::size_t> owner = {}) {
        const bool isOpen = isAlone || (!m_session.index.gpuSpan && !m_foldsRanks);
        const std::size_t process = add(NodeKind::Process, rows.front(), owner, isOpen);
        std::map<MaybeInt, Rows> byThread;
        Rows shared;
        for (const RowId id : rows) {
            const bool isShared = !trackOf(id).thread || rowOf(id).kind == RowKind::Overhead;
            (isShared ? shared : byThread[trackOf(id).thread]).push_back(id);
        }
        std::vector<std::tuple<bool, std::int64_t, Rows>> threads;
        for (auto& thread : byThread) {
            const std::int64_t events = eventsIn(thread.second);
            std::ranges::sort(thread.second, {}, [&](RowId id) {
                // From the outermost to the innermost.
                const RowKind kind = rowOf(id).kind;
                return std::tuple(kind != RowKind::Ranges, kind != RowKind::Python, kind != RowKind::Operators, kind,
                                  trackOf(id).domain);
            });
            const bool hasOnlySamples = ofKind(thread.second, RowKind::CpuSamples).size() == thread.second.size();
            threads.emplace_back(hasOnlySamples, -events, std::move(thread.second));
        }
        std::ranges::sort(threads);
        std::size_t parent = process;
        for (std::size_t rank = 0; rank < threads.size(); ++rank) {
            const auto& [hasOnlySamples, lessEvents, own] = threads[rank];
            // The driver's threads are in every recording.
            const bool isMinor = rank >= kShownThreads || (hasOnlySamples && !std::get<0>(threads.front()));
            if (parent == process && isMinor && threads.size() > rank + 1) {
                parent = add(NodeKind::MoreThreads, own.front(), process, false);
            }
            addRows(own, add(NodeKind::Thread, own.front(), parent));
        }
        addRows(shared, process);
    }

    void addDevice(const Rows& rows, bool areStreamsOpen, std::optional<std::size_t> owner = {}) {
        const std::size_t device = add(NodeKind::Device, rows.front(), owner);
        for (const RowId busy : ofKind(rows, RowKind::DeviceBusy)) {
            m_nodes[device].row = busy;
            if (m_isAnalysed) {
                add(NodeKind::Idle, busy, device);
            }
        }
        addRows(ofKind(rows, RowKind::GpuRanges), device);
        addRows(ofKind(rows, RowKind::Compute), device);
        Rows transfers = ofKind(rows, RowKind::Transfers);
        std::ranges::sort(transfers, {}, [&](RowId id) {
            const Name& name = m_session.catalog.name(rowOf(id).name);
            const MaybeInt direction = name.meaning.direction;
            return std::tuple(direction != kHostToDevice, direction != kDeviceToHost, name.full);
        });
        addRows(transfers, device);
        addRows(ofKind(rows, RowKind::UnifiedMemory), device);
        const Rows counters = ofKind(rows, RowKind::Counter);
        if (counters.size() <= kMostLooseCounters) {
            addRows(counters, device);
        }
        addRows(ofKind(rows, RowKind::Sync), device);
        addStreams(ofKind(rows, RowKind::Stream), device, areStreamsOpen);
        addKernels(ofKind(rows, RowKind::Kernel), device);
        if (counters.size() > kMostLooseCounters) {
            addRows(counters, add(NodeKind::Counters, counters.front(), device, areStreamsOpen));
        }
    }

    void sortByTotal(Rows& rows) const {
        std::ranges::stable_sort(rows, std::greater(), [&](RowId id) { return rowOf(id).totalNs; });
    }

    void addStreams(Rows streams, std::size_t device, bool startsExpanded) {
        if (streams.empty()) {
            return;
        }
        const std::size_t group = add(NodeKind::Streams, streams.front(), device, startsExpanded);
        sortByTotal(streams);
        const auto firstFolded =
            streams.size() > kShownStreams * 3 / 2 ? streams.begin() + kShownStreams : streams.end();
        Rows shown(streams.begin(), firstFolded);
        Rows folded(firstFolded, streams.end());
        for (Rows* part : {&shown, &folded}) {
            std::ranges::sort(*part, {}, [&](RowId id) { return trackOf(id); });
        }
        addRows(shown, group);
        if (!folded.empty()) {
            addRows(folded, add(NodeKind::MoreStreams, folded.front(), group, false));
        }
    }

    void addKernels(Rows kernels, std::size_t device) {
        if (kernels.empty()) {
            return;
        }
        const std::size_t group = add(NodeKind::Kernels, kernels.front(), device, false);
        sortByTotal(kernels);
        std::int64_t allNs = 0;
        for (const RowId id : kernels) {
            allNs = saturatingAdd(allNs, rowOf(id).totalNs);
        }
        for (const RowId id : kernels) {
            const std::size_t node = add(NodeKind::Row, id, group);
            m_nodes[node].share = shareOf(rowOf(id).totalNs, allNs);
        }
    }

    const Session& m_session;
    bool m_isAnalysed;
    bool m_foldsRanks;
    std::vector<TreeNode> m_nodes;
};

} // namespace

bool hasManyRanks(const Session& session) {
    return session.tracedProcessCount() > kMostUnfoldedRanks && collectives::hasCommunication(session);
}

std::vector<TreeNode> buildTimelineTree(const Session& session, bool isAnalysed) {
    return TreeBuilder(session, isAnalysed).build();
}

} // namespace wg
