#pragma once

#include "core/base/error.h"

#include <cstddef>
#include <cstdint>

namespace wg::sql {

/// Tests shrink these, to reach the paths of large sessions with a few hundred events.
struct Tuning {
    /// How many events one scan holds at a time; at least 3.
    std::size_t heldEvents = std::size_t{1} << 21U;
    /// After how many rows a query keeps to the index, unless it may still turn costly.
    std::size_t trialRows = 1000;
    /// If it may, how much of its result waits for the outcome.
    std::size_t trialBytes = std::size_t{32} << 20U;
    /// Off, the index answers all that it can, whatever that costs.
    bool weighsCosts = true;
};

/// SQLite can index a plain view for one join, but not a virtual table, and it plans without knowing how much a
/// condition selects. So a query reads the index on trial: until its first row has been handed out, a scan that finds
/// the plain views cheaper ends it, and it starts over with those.
class IndexTrial {
public:
    /// In the costs of `EventSelection`.
    explicit IndexTrial(std::int64_t budget) : m_budget(budget) {}

    [[nodiscard]] bool isOpen() const { return m_isOpen; }
    [[nodiscard]] bool canAfford(std::int64_t cost) const { return cost <= m_budget - m_spent; }
    /// Otherwise the first rows show what the rest will cost.
    [[nodiscard]] bool mayTurnCostly() const { return m_spent > 0 || m_loops > 1; }
    /// Every loop has run, and none at a cost that the plain views might have been spared.
    [[nodiscard]] bool hasProvedCheap() const { return m_spent == 0 && m_startedLoops >= m_loops; }
    void notePlannedLoop() { ++m_loops; }
    void noteStartedLoop() { ++m_startedLoops; }
    /// From now on the query has to be finished with the index.
    void close() { m_isOpen = false; }

    void giveUpIf(bool isPlainBetter) const {
        if (isPlainBetter && m_isOpen) {
            throw Error("the plain views are better for this");
        }
    }
    /// For work that the plain views might have been spared.
    void spend(std::int64_t cost) {
        m_spent += cost;
        giveUpIf(m_spent > m_budget);
    }

private:
    std::int64_t m_budget;
    std::int64_t m_spent = 0;
    int m_loops = 0;
    int m_startedLoops = 0;
    bool m_isOpen = true;
};

} // namespace wg::sql
