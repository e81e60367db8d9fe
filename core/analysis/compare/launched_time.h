#pragma once

#include "core/analysis/compare/batches.h"
#include "core/storage/index/range_projector.h"

namespace wg {

/// The GPU time that ranges and operators launched, of the work that it is shown. It takes two passes in time order.
class LaunchedTime {
public:
    /// `totals` gets the sums.
    LaunchedTime(const Catalog& catalog, StatsBuilder& totals)
        : m_catalog(catalog),
          m_projector(catalog, m_census, totals, [this](const IndexEntry& range, std::int64_t, const Projection& work) {
              m_batches[indexOf(range.name)].add(work.gpuNs);
          }) {}

    void firstPass(const IndexEntry& entry) { m_census.add(m_catalog.track(entry.track).process, entry); }
    /// They are by name, and give the sums their noise.
    void beginSecondPass(std::vector<Batches> batches) { m_batches = std::move(batches); }
    void secondPass(const IndexEntry& entry, std::int64_t position) { m_projector.add(entry, position); }
    void finish() { m_projector.finish(); }

    [[nodiscard]] Observation of(const NameStats& stats) const {
        return m_batches[indexOf(stats.name)].totalOf(static_cast<double>(stats.launchedNs));
    }

private:
    const Catalog& m_catalog;
    LaunchCensus m_census;
    std::vector<Batches> m_batches;
    RangeProjector m_projector;
};

} // namespace wg
