#include "core/storage/launch_ancestry.h"

#include "core/storage/index/launch_census.h"

#include <numeric>

namespace wg {
namespace {

template <typename Visit>
void forEachInTimeOrder(OrderReader& order, Visit visit) {
    order.walk(Direction::Later, [&](const OrderNode& node) {
        if (node.level > 0) {
            return OrderReader::Step::Enter;
        }
        std::ranges::for_each(order.entriesOf(node), visit);
        return OrderReader::Step::Skip;
    });
}

} // namespace

class LaunchAncestry::Builder {
public:
    Builder(LaunchAncestry& result, const Catalog& catalog) : m_result(result), m_catalog(catalog) {
        std::map<std::pair<ProcessId, MaybeInt>, std::size_t> threads;
        for (const Track& track : catalog.tracks) {
            m_threadOfTrack.push_back(threads.try_emplace({track.process, track.thread}, threads.size()).first->second);
        }
        m_threads.resize(threads.size());
    }

    void build(OrderReader& order) {
        forEachInTimeOrder(order, [this](const IndexEntry& entry) {
            if (isGpuWork(entry.kind) && entry.correlation != 0) {
                m_work.emplace_back(keyOf(entry), entry.id);
            }
        });
        std::ranges::sort(m_work);
        m_hasCall.resize(m_work.size());
        forEachInTimeOrder(order, [this](const IndexEntry& entry) {
            if (traitsOf(entry.kind).nesting != Nesting::None) {
                open(entry);
            } else if (isApiCall(entry.kind) && entry.correlation != 0) {
                addCall(entry);
            }
        });
        for (Thread& thread : m_threads) {
            closeEnded(thread, kMaxSessionNs);
        }
        std::ranges::transform(m_work, std::back_inserter(m_result.m_workByLaunch), &KeyedWork::second);
    }

private:
    using KeyedWork = std::pair<std::uint64_t, EventId>;
    struct OpenEvent {
        EventId event{};
        std::int64_t endNs = 0;
        /// Only once something was launched inside it.
        std::uint32_t node = kNone;
        std::uint32_t launchesBefore = 0;
    };
    struct Thread {
        /// By start.
        std::vector<OpenEvent> open;
        std::size_t openAfterClosing = 0;
        std::uint32_t launches = 0;
        std::uint32_t lastLaunch = kNone;
    };

    [[nodiscard]] std::uint64_t keyOf(const IndexEntry& entry) const {
        return LaunchCensus::keyOf(m_catalog.track(entry.track).process, entry.correlation);
    }

    void open(const IndexEntry& entry) {
        Thread& thread = m_threads[m_threadOfTrack[indexOf(entry.track)]];
        // Doing it each time would be quadratic in the depth.
        if (thread.open.size() > 2 * thread.openAfterClosing) {
            closeEnded(thread, entry.span.startNs);
        }
        thread.open.push_back({.event = entry.id, .endNs = entry.span.endNs});
    }

    /// What began after an event that has ended leaves its chain too, and gets a new node at the next launch.
    void closeEnded(Thread& thread, std::int64_t nowNs) {
        const auto hasEnded = [nowNs](const OpenEvent& each) { return each.endNs <= nowNs; };
        for (auto each = std::ranges::find_if(thread.open, hasEnded); each != thread.open.end(); ++each) {
            if (const std::uint32_t node = std::exchange(each->node, kNone); node != kNone) {
                m_result.m_nodes[node].launches = thread.launches - each->launchesBefore;
            }
        }
        std::erase_if(thread.open, hasEnded);
        thread.openAfterClosing = thread.open.size();
    }

    std::uint32_t addNode(EventId event, std::uint32_t parent) {
        std::vector<Node>& nodes = m_result.m_nodes;
        nodes.push_back({.event = event,
                         .parent = parent,
                         .level = parent == kNone ? 0 : nodes[parent].level + 1,
                         .firstLaunch = static_cast<std::uint32_t>(m_result.m_launches.size()),
                         .launches = 1});
        return static_cast<std::uint32_t>(nodes.size() - 1);
    }

    void addCall(const IndexEntry& call) {
        const auto work = std::ranges::equal_range(m_work, keyOf(call), {}, &KeyedWork::first);
        const auto firstWork = static_cast<std::uint32_t>(work.begin() - m_work.begin());
        // A runtime call and the driver call inside it can share a correlation.
        if (work.empty() || m_hasCall[firstWork]) {
            return;
        }
        m_hasCall[firstWork] = true;
        Thread& thread = m_threads[m_threadOfTrack[indexOf(call.track)]];
        closeEnded(thread, call.span.startNs);
        std::uint32_t parent = kNone;
        for (OpenEvent& each : thread.open) {
            if (each.node == kNone) {
                each.node = addNode(each.event, parent);
                each.launchesBefore = thread.launches;
            }
            parent = each.node;
        }
        const auto launch = static_cast<std::uint32_t>(m_result.m_launches.size());
        m_result.m_launches.push_back({.call = addNode(call.id, parent),
                                       .firstWork = firstWork,
                                       .endWork = firstWork + static_cast<std::uint32_t>(work.size())});
        if (const std::uint32_t last = std::exchange(thread.lastLaunch, launch); last != kNone) {
            m_result.m_launches[last].nextOnThread = launch;
        }
        ++thread.launches;
        for (const KeyedWork& each : work) {
            m_result.m_workById.push_back({each.second, launch});
        }
    }

    LaunchAncestry& m_result;
    const Catalog& m_catalog;
    std::vector<std::size_t> m_threadOfTrack;
    std::vector<Thread> m_threads;
    /// By the key of its call.
    std::vector<KeyedWork> m_work;
    /// Set for the first work of each key.
    std::vector<bool> m_hasCall;
};

LaunchAncestry::LaunchAncestry(OrderReader& order, const Catalog& catalog) {
    Builder(*this, catalog).build(order);
    std::ranges::sort(m_workById, {}, &LaunchedWork::work);
    m_nodesByEvent.resize(m_nodes.size());
    std::iota(m_nodesByEvent.begin(), m_nodesByEvent.end(), 0U);
    std::ranges::stable_sort(m_nodesByEvent, {}, [this](std::uint32_t node) { return m_nodes[node].event; });
}

std::vector<LaunchAncestry::Entry> LaunchAncestry::ancestorsOf(EventId work) const {
    std::vector<Entry> entries;
    const auto found = std::ranges::lower_bound(m_workById, work, {}, &LaunchedWork::work);
    if (found != m_workById.end() && found->work == work) {
        std::uint32_t depth = 0;
        for (std::uint32_t node = m_launches[found->launch].call; node != kNone; node = m_nodes[node].parent) {
            entries.push_back({work, m_nodes[node].event, depth++});
        }
    }
    return entries;
}

std::vector<LaunchAncestry::Entry> LaunchAncestry::workWithin(EventId ancestor) const {
    std::vector<Entry> entries;
    const auto eventOf = [this](std::uint32_t node) { return m_nodes[node].event; };
    for (const std::uint32_t number : std::ranges::equal_range(m_nodesByEvent, ancestor, {}, eventOf)) {
        const Node& node = m_nodes[number];
        for (std::uint32_t next = node.firstLaunch, left = node.launches; left > 0; --left) {
            const Launch& launch = m_launches[next];
            for (std::uint32_t work = launch.firstWork; work < launch.endWork; ++work) {
                entries.push_back({m_workByLaunch[work], ancestor, m_nodes[launch.call].level - node.level});
            }
            next = launch.nextOnThread;
        }
    }
    return entries;
}

} // namespace wg
