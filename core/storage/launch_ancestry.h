#pragma once

#include "core/storage/index/order_reader.h"

namespace wg {

/// For every piece of GPU work: its call, and the events that were open on that call's thread as it began. Launches
/// share the chain of what lies around them, so depth costs no memory.
class LaunchAncestry {
public:
    struct Entry {
        EventId work{};
        EventId ancestor{};
        /// 0 is the call, and 1 the event that began last around it.
        std::uint32_t depth = 0;
    };

    /// Reads all events twice.
    LaunchAncestry(OrderReader& order, const Catalog& catalog);

    [[nodiscard]] std::size_t workCount() const { return m_workById.size(); }
    /// In the order of ids.
    [[nodiscard]] EventId workAt(std::size_t position) const { return m_workById[position].work; }
    [[nodiscard]] std::vector<Entry> ancestorsOf(EventId work) const;
    [[nodiscard]] std::vector<Entry> workWithin(EventId ancestor) const;

private:
    class Builder;
    static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

    /// A call or an ancestor. One that outlasts an event that began before it has a node for each chain that it is in.
    struct Node {
        EventId event{};
        std::uint32_t parent = kNone;
        /// How many nodes lie above it.
        std::uint32_t level = 0;
        /// Those below it follow each other on their thread.
        std::uint32_t firstLaunch = 0;
        std::uint32_t launches = 0;
    };
    struct Launch {
        std::uint32_t call = 0;
        std::uint32_t nextOnThread = kNone;
        /// Its part of `m_workByLaunch`.
        std::uint32_t firstWork = 0;
        std::uint32_t endWork = 0;
    };
    struct LaunchedWork {
        EventId work{};
        std::uint32_t launch = 0;
    };

    std::vector<Node> m_nodes;
    std::vector<std::uint32_t> m_nodesByEvent;
    std::vector<Launch> m_launches;
    std::vector<EventId> m_workByLaunch;
    std::vector<LaunchedWork> m_workById;
};

} // namespace wg
