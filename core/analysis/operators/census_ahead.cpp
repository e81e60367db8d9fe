#include "core/analysis/operators/census_ahead.h"

#include <algorithm>
#include <numeric>

namespace wg::operators {

CensusAhead::CensusAhead(SessionReader& reader, std::uint32_t shardCorrelations)
    : m_session(reader.session()), m_order(reader.database(), m_session.catalog, m_session.index),
      m_shardCorrelations(shardCorrelations) {
    m_order.walk(Direction::Later, [this](const OrderNode& node) {
        if (node.level == 0) {
            m_leastFrom.push_back(std::min(node.calls.least, node.gpuWork.least));
        }
        return OrderReader::Step::Enter;
    });
    std::partial_sum(m_leastFrom.rbegin(), m_leastFrom.rend(), m_leastFrom.rbegin(), std::ranges::min);
}

std::uint32_t CensusAhead::take(const IndexEntry& entry, std::int64_t position) {
    const Catalog& catalog = m_session.catalog;
    for (; m_countedPages < m_leastFrom.size() && m_leastFrom[m_countedPages] <= entry.correlation; ++m_countedPages) {
        const std::uint32_t leastAhead = m_leastFrom[static_cast<std::size_t>(position / m_session.index.pageEvents)];
        m_shards.erase(m_shards.begin(), m_shards.lower_bound(leastAhead / m_shardCorrelations));
        for (const IndexEntry& ahead : m_order.entriesOf({.number = static_cast<std::int64_t>(m_countedPages)})) {
            if (isApiCall(ahead.kind) || isGpuWork(ahead.kind)) {
                m_shards[ahead.correlation / m_shardCorrelations].add(catalog.track(ahead.track).process, ahead);
            }
        }
    }
    return m_shards[entry.correlation / m_shardCorrelations].take(
        LaunchCensus::keyOf(catalog.track(entry.track).process, entry.correlation));
}

} // namespace wg::operators
