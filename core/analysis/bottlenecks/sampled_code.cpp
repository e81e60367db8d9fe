#include "core/analysis/bottlenecks/sampled_code.h"

#include <cmath>

namespace wg::bottlenecks {

std::int64_t NodeShares::uncertaintyNs(std::int64_t ns) const {
    const double share = std::min(2 / std::sqrt(static_cast<double>(std::max<std::int64_t>(samples, 1))), 1.0);
    return static_cast<std::int64_t>(std::abs(static_cast<double>(ns)) * share);
}

SampledCode::SampledCode(SessionReader& reader, const Graph& graph)
    : m_catalog(reader.session().catalog), m_graph(graph) {
    std::vector<bool> isInGraph(m_catalog.tracks.size());
    for (NodeId id = 1; id <= graph.last(); ++id) {
        if (const Node& node = graph.nodes[id]; isOnHost(node.step) && !isInGraph[indexOf(node.track)]) {
            isInGraph[indexOf(node.track)] = true;
            m_samples[host::threadOf(m_catalog, node.track)];
        }
    }
    host::HostStacks stacks(reader);
    stacks.forEachSample(
        {0, kMaxSessionNs}, [this](ScopedId thread) { return m_samples.contains(thread); },
        [this](const host::Moment& sample) { m_samples[sample.thread].inOrder.add(sample); });
    m_table = std::move(stacks).table();
}

template <typename Visit>
void SampledCode::forEachWithin(ThreadSpan stretch, Visit visit) const {
    const auto found = m_samples.find(host::threadOf(m_catalog, stretch.track));
    if (found == m_samples.end()) {
        return;
    }
    const PagedArray<host::Moment>& samples = found->second.inOrder;
    const std::size_t first = found->second.found = samples.partitionPoint(
        found->second.found, [&](const host::Moment& each) { return each.span.startNs < stretch.span.startNs; });
    // The one before may be a wait that reaches in.
    for (std::size_t at = first - (first == 0 ? 0 : 1);
         at < samples.size() && samples[at].span.startNs < stretch.span.endNs; ++at) {
        if (const std::int64_t ns = samples[at].nsWithin(stretch.span); ns > 0) {
            visit(samples[at].stack, samples[at].timesOf(ns));
        }
    }
}

std::map<host::StackIndex, host::Times> SampledCode::stacksWithin(std::span<const ThreadSpan> stretches) const {
    std::map<host::StackIndex, host::Times> byStack;
    for (const ThreadSpan stretch : stretches) {
        forEachWithin(stretch, [&](host::StackIndex stack, const host::Times& times) { byStack[stack] += times; });
    }
    return byStack;
}

NodeShares SampledCode::sharesOf(const std::function<bool(host::StackIndex)>& isWanted) const {
    struct Tally {
        host::Times wanted;
        host::Times all;
    };
    const auto likenessOf = [this](const Node& node) {
        const auto lengthNs =
            static_cast<std::uint64_t>(std::max<std::int64_t>(m_graph.spanUpTo(node).durationNs(), 0));
        return std::tuple(TrackId{node.track}, node.context, m_graph.nodes[node.before].context,
                          std::bit_width(lengthNs));
    };
    std::map<decltype(likenessOf(Node())), Tally> tallies;
    NodeShares shares{.byNode = PagedArray<float>(m_graph.tuning.paging, m_graph.nodes.size())};
    for (const Node& node : m_graph.nodes) {
        if (node.step == Step::Host && node.ns > 0) {
            forEachWithin({node.track, m_graph.spanUpTo(node)}, [&](host::StackIndex stack, const host::Times& times) {
                Tally& tally = tallies[likenessOf(node)];
                tally.all += times;
                tally.wanted += isWanted(stack) ? times : host::Times();
            });
        }
    }
    for (NodeId id = 1; id < m_graph.nodes.size(); ++id) {
        const Node& node = m_graph.nodes[id];
        if (const auto tally = node.step == Step::Host ? tallies.find(likenessOf(node)) : tallies.end();
            tally != tallies.end()) {
            shares.byNode[id] = static_cast<float>(shareOf(tally->second.wanted.ns, tally->second.all.ns));
        }
    }
    for (const auto& entry : tallies) {
        shares.samples = saturatingAdd(shares.samples, entry.second.wanted.samples);
    }
    return shares;
}

} // namespace wg::bottlenecks
