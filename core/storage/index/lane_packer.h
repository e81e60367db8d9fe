#pragma once

#include "core/model/event.h"

#include <functional>
#include <queue>
#include <vector>

namespace wg {

/// Gives each span the lowest lane that is free at its start, which for nested ranges is their depth.
/// Spans must come by start, the longer first.
class LanePacker {
public:
    std::uint32_t place(TimeSpan span) {
        // Most rows never overlap, so lane 0 stays out of the heaps.
        if (m_firstLaneEndNs <= span.startNs) {
            m_firstLaneEndNs = span.endNs;
            return 0;
        }
        for (; !m_busy.empty() && m_busy.top().first <= span.startNs; m_busy.pop()) {
            m_free.push(m_busy.top().second);
        }
        std::uint32_t lane = m_lanes;
        if (m_free.empty()) {
            ++m_lanes;
        } else {
            lane = m_free.top();
            m_free.pop();
        }
        m_busy.emplace(span.endNs, lane);
        return lane;
    }

private:
    template <typename T>
    using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

    std::int64_t m_firstLaneEndNs = std::numeric_limits<std::int64_t>::min();
    std::uint32_t m_lanes = 1;
    MinHeap<std::pair<std::int64_t, std::uint32_t>> m_busy;
    MinHeap<std::uint32_t> m_free;
};

} // namespace wg
