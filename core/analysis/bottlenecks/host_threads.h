#pragma once

#include "core/analysis/bottlenecks/handoffs.h"
#include "core/storage/session.h"

#include <unordered_map>

namespace wg::bottlenecks {

/// The host's half of building the graph: each thread as a chain of moments, and what encloses each of its links.
class HostThreads {
public:
    /// Threads that have no ranges, and neither start GPU work nor wait for it, are left out.
    HostThreads(SessionReader& reader, Graph& graph, const std::vector<Role>& roles, const Progress& progress);

    /// Empty for a thread that is left out.
    [[nodiscard]] std::optional<std::size_t> threadOf(TrackId track) const { return m_threadOfTrack[indexOf(track)]; }
    [[nodiscard]] std::size_t count() const { return m_threads.size(); }
    [[nodiscard]] NodeId lastOf(std::size_t thread) const { return m_threads[thread].last; }
    /// Of any thread of the process.
    [[nodiscard]] NodeId latestOf(ProcessId process) const { return m_latest[indexOf(process)]; }
    [[nodiscard]] ContextId contextOf(std::size_t thread) const { return m_threads[thread].context(); }
    [[nodiscard]] std::size_t depthOf(std::size_t thread) const { return m_threads[thread].open.size(); }
    ContextId contextWithin(ContextId parent, NameId name);

    /// Adds a moment to the thread's chain. With `awaited`, it also needed the GPU to get there.
    NodeId advance(std::size_t number, std::int64_t ns, NodeId awaited = kOrigin);
    /// Takes back the moments after `node`.
    void rewind(std::size_t thread, NodeId node) { m_threads[thread].last = node; }
    void open(std::size_t number, const IndexEntry& entry);
    void close(std::size_t thread, EventId event);
    /// The end of everything.
    NodeId finish(NodeId gpuEnd) { return m_handoffs.finish(gpuEnd); }

private:
    std::vector<HostThread> chooseThreads(SessionReader& reader, const Progress& progress);

    void lendToOthers(const HostThread& main, ContextId backward);

    const Catalog& m_catalog;
    Graph& m_graph;
    const std::vector<Role>& m_roles;
    std::vector<std::optional<std::size_t>> m_threadOfTrack;
    std::vector<HostThread> m_threads;
    Handoffs m_handoffs;
    /// By process.
    std::vector<NodeId> m_latest;
    /// In PyTorch, the threads beside the main one that launch much: autograd's.
    std::vector<std::vector<std::size_t>> m_workersOfProcess;
    std::unordered_map<std::uint64_t, ContextId> m_contextIds;
};

} // namespace wg::bottlenecks
