#pragma once

#include "core/storage/index/launch_census.h"
#include "core/storage/session.h"

#include <map>
#include <vector>

namespace wg::operators {

/// A `LaunchCensus` for one pass in time order, which counts only as far ahead as it must and forgets what lies behind.
/// Correlations grow with time, and the index has their bounds in each page.
class CensusAhead {
public:
    /// Tests pass a small `shardCorrelations`.
    explicit CensusAhead(SessionReader& reader, std::uint32_t shardCorrelations = 1U << 16U);

    /// Of the call or GPU work at this position, as `LaunchCensus::take`. Positions must not go back.
    std::uint32_t take(const IndexEntry& entry, std::int64_t position);

private:
    const Session& m_session;
    OrderReader m_order;
    std::uint32_t m_shardCorrelations;
    /// By page: the least correlation in it or any later one.
    std::vector<std::uint32_t> m_leastFrom;
    std::size_t m_countedPages = 0;
    /// By correlation / `m_shardCorrelations`.
    std::map<std::uint32_t, LaunchCensus> m_shards;
};

} // namespace wg::operators
