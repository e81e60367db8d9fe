#pragma once

#include "collector/spool/format.h"
#include "core/import/common/cupti_events.h"

#include <queue>

namespace wg {

/// Turns one process's allocations and releases into two series for each device: what is in use, and what of it is
/// never freed.
class MemoryLedger {
public:
    MemoryLedger(SessionWriter& writer, CuptiEvents& events) : m_writer(writer), m_events(events) {}

    void add(const spool::MemoryChange& change);
    /// Of a process that was cut short, what is still held says nothing of leaks.
    void finish(bool hasExitedNormally);

private:
    struct IsLater {
        bool operator()(const spool::MemoryChange& a, const spool::MemoryChange& b) const {
            return std::pair(a.timeNs, a.correlation) > std::pair(b.timeNs, b.correlation);
        }
    };

    void applyEarliest();

    SessionWriter& m_writer;
    CuptiEvents& m_events;
    /// CUPTI delivers them in no particular order.
    std::priority_queue<spool::MemoryChange, std::vector<spool::MemoryChange>, IsLater> m_waiting;
    std::unordered_map<std::uint64_t, spool::MemoryChange> m_heldByAddress;
    std::map<std::uint32_t, std::int64_t> m_bytesByDevice;
};

} // namespace wg
