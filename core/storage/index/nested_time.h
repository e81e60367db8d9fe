#pragma once

#include "core/storage/index/index_entry.h"

namespace wg {

/// Finds how much of an operator's time lies in the operators and API calls directly inside it, from events in time
/// order.
class NestedTime {
public:
    explicit NestedTime(std::size_t trackCount) : m_open(trackCount) {}

    /// Returns the operator that `entry` lies directly in, and how much of that it takes.
    std::optional<std::pair<NameId, std::int64_t>> add(const IndexEntry& entry) {
        std::vector<Operator>& open = m_open[indexOf(entry.track)];
        while (!open.empty() && open.back().unclaimed.endNs <= entry.span.startNs) {
            open.pop_back();
        }
        std::optional<std::pair<NameId, std::int64_t>> taken;
        if (!open.empty()) {
            TimeSpan& unclaimed = open.back().unclaimed;
            taken = {open.back().name, entry.span.overlapNs(unclaimed)};
            unclaimed.startNs = std::max(unclaimed.startNs, entry.span.endNs);
        }
        if (entry.kind == EventKind::Operator) {
            open.push_back({entry.name, entry.span});
        }
        return taken;
    }

private:
    struct Operator {
        NameId name;
        /// From the end of what was last inside it, so that a call within a call counts once.
        TimeSpan unclaimed;
    };

    std::vector<std::vector<Operator>> m_open;
};

} // namespace wg
