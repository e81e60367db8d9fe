#include "core/analysis/operators/session_walk.h"

#include "core/analysis/operators/capture_walk.h"
#include "core/analysis/operators/census_ahead.h"
#include "core/analysis/operators/host_walk.h"
#include "core/analysis/summary/capture_traces.h"
#include "core/storage/event_filter.h"

namespace wg::operators {
namespace {

class SessionWalk {
public:
    SessionWalk(SessionReader& reader, Contexts& contexts, WalkVisitor& visitor, const Progress& progress)
        : m_catalog(reader.session().catalog), m_contexts(contexts), m_visitor(visitor),
          m_placer(m_catalog, [this](const LaunchPlace& launch) { place(launch); }),
          m_host(reader, contexts, m_placer, visitor), m_captures(reader, contexts),
          m_isLeftOut(m_catalog.processes.size()),
          m_hasReplays(std::ranges::any_of(m_catalog.names, [](const Name& name) { return isReplay(name.meaning); })),
          m_census(reader) {
        if (m_hasReplays) {
            const std::vector<ProcessId> lenders = captureTracesOf(reader);
            std::ranges::for_each(lenders, [this](ProcessId process) { m_isLeftOut[indexOf(process)] = true; });
            findCaptures(reader, contexts, lenders, m_captures, progress);
        }
    }

    void add(const IndexEntry& entry, std::int64_t position) {
        if (m_isLeftOut[indexOf(processOf(entry))]) {
            return;
        }
        m_placer.advanceTo(entry);
        m_host.advanceTo(entry.span.startNs);
        if (isGpuWork(entry.kind)) {
            addWork(entry, position);
        } else if (isApiCall(entry.kind)) {
            addCall(entry, position);
        } else if (entry.kind == EventKind::Counter) {
            addReading(entry);
        } else {
            m_host.begin(entry);
        }
    }

    Replays finish() {
        m_placer.finish();
        m_host.advanceTo(kMaxSessionNs);
        return m_replays;
    }

private:
    struct Launch {
        std::uint32_t awaited = 0;
        bool hasCall = false;
        bool isReplay = false;
        std::optional<LaunchSite> site;
        /// What came before its call was placed; of a graph, all.
        std::vector<IndexEntry> work;
    };
    using Launches = std::unordered_map<std::uint64_t, Launch>;

    [[nodiscard]] ProcessId processOf(const IndexEntry& entry) const { return m_catalog.track(entry.track).process; }
    [[nodiscard]] std::uint64_t keyOf(const IndexEntry& entry) const {
        return LaunchCensus::keyOf(processOf(entry), entry.correlation);
    }

    /// The end, unless both a call and work have this event's correlation.
    Launches::iterator launchOf(const IndexEntry& entry, std::int64_t position) {
        const std::uint32_t expected = entry.correlation == 0 ? 0 : m_census.take(entry, position);
        return expected > 0 ? m_launches.try_emplace(keyOf(entry), Launch{expected}).first
                            : m_launches.find(keyOf(entry));
    }

    void addWork(const IndexEntry& work, std::int64_t position) {
        const auto launch = launchOf(work, position);
        if (launch == m_launches.end()) {
            m_visitor.work(work, {});
            return;
        }
        --launch->second.awaited;
        launch->second.work.push_back(work);
        passOn(launch);
    }

    void addCall(const IndexEntry& call, std::int64_t position) {
        const NameClass& meaning = m_catalog.name(call.name).meaning;
        const std::size_t thread = m_placer.threadOf(call.track);
        if (meaning.kernelCall == KernelCall::BeginsCapture || meaning.kernelCall == KernelCall::EndsCapture) {
            m_host.setMuted(thread, m_hasReplays && meaning.kernelCall == KernelCall::BeginsCapture);
        } else if (meaning.role == Role::Allocate || meaning.role == Role::PooledMemory) {
            m_allocations[keyOf(call) % m_allocations.size()] = {keyOf(call), m_host.contextOf(thread, &call)};
        }
        if (const auto launch = launchOf(call, position);
            launch != m_launches.end() && !std::exchange(launch->second.hasCall, true)) {
            launch->second.isReplay = isReplay(meaning);
            m_placer.addLaunch(call);
        }
    }

    void addReading(const IndexEntry& counter) {
        if (counter.correlation != 0) {
            const auto& [key, context] = m_allocations[keyOf(counter) % m_allocations.size()];
            m_visitor.read(counter, key == keyOf(counter) ? context : ContextId());
            return;
        }
        const std::optional<std::size_t> thread = m_catalog.track(counter.track).thread
                                                      ? m_placer.threadOf(counter.track)
                                                      : m_host.latestThreadOf(processOf(counter));
        m_visitor.read(counter, thread ? m_host.contextOf(*thread) : ContextId());
    }

    void place(const LaunchPlace& place) {
        m_host.advanceTo(place.atNs);
        const auto launch = m_launches.find(keyOf(place.call));
        beginWork(launch->second.site.emplace(m_host.siteOf(place)));
        passOn(launch);
    }

    void beginWork(const LaunchSite& site) {
        for (const Entered& entered : site.newlyAtWork) {
            if (entered.sort == Sort::Operator) {
                m_visitor.beginWork(entered.context);
            }
        }
    }

    void passOn(Launches::iterator found) {
        Launch& launch = found->second;
        if (!launch.site || (launch.isReplay && launch.awaited > 0)) {
            return;
        }
        if (launch.isReplay) {
            replay(launch.work, *launch.site);
        } else {
            std::ranges::for_each(launch.work, [&](const IndexEntry& work) { m_visitor.work(work, *launch.site); });
        }
        launch.work.clear();
        if (launch.awaited == 0) {
            m_launches.erase(found);
        }
    }

    /// A node keeps the context of its capture, within the ranges of the launch that replays it.
    LaunchSite replayedFrom(LaunchSite captured, ContextId launch) {
        const Context& outer = m_contexts[launch];
        const auto move = [&](ContextId& id) {
            Context context = m_contexts[id];
            context[Sort::Range] = m_contexts.joined(outer[Sort::Range], context[Sort::Range]);
            for (const Sort sort : {Sort::Module, Sort::Python}) {
                context[sort] = context[sort] == kEmptyChain ? outer[sort] : context[sort];
            }
            id = m_contexts.idOf(context);
        };
        move(captured.context);
        if (captured.owner) {
            move(*captured.owner);
        }
        std::ranges::for_each(captured.newlyAtWork, move, &Entered::context);
        return captured;
    }

    void replay(std::span<const IndexEntry> nodes, const LaunchSite& launch) {
        const GraphCaptures::Sites sites =
            m_captures.empty() ? GraphCaptures::Sites(nodes.size()) : m_captures.sitesOf(nodes);
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            const IndexEntry& work = nodes[at];
            m_replays.ns = saturatingAdd(m_replays.ns, work.span.durationNs());
            if (sites[at] == nullptr) {
                m_visitor.work(work, launch);
                continue;
            }
            m_replays.attributedNs = saturatingAdd(m_replays.attributedNs, work.span.durationNs());
            const LaunchSite site = replayedFrom(*sites[at], launch.context);
            std::ranges::for_each(site.newlyAtWork, [&](const Entered& entered) { m_visitor.enter(work, entered); });
            beginWork(site);
            m_visitor.work(work, site);
        }
    }

    const Catalog& m_catalog;
    Contexts& m_contexts;
    WalkVisitor& m_visitor;
    LaunchPlacer m_placer;
    HostWalk m_host;
    GraphCaptures m_captures;
    /// By process.
    std::vector<bool> m_isLeftOut;
    bool m_hasReplays;
    CensusAhead m_census;
    Launches m_launches;
    /// The latest calls that allocate, by key. A reading of the memory in use follows each closely.
    std::array<std::pair<std::uint64_t, ContextId>, 4093> m_allocations{};
    Replays m_replays;
};

} // namespace

Replays walkSession(SessionReader& reader, Contexts& contexts, WalkVisitor& visitor, const Progress& progress) {
    const IndexTop& index = reader.session().index;
    SessionWalk walk(reader, contexts, visitor, progress);
    ReadLock lock(reader.database());
    forEachAllowed(reader, {}, [&](const IndexEntry& entry, std::int64_t position) {
        if (position % index.pageEvents == 0) {
            lock.renew();
            progress(Stage::Analysing, shareOf(position, index.events));
        }
        walk.add(entry, position);
    });
    return walk.finish();
}

} // namespace wg::operators
