#pragma once

#include "core/analysis/paging/scratch_vector.h"
#include "core/model/event.h"

#include <optional>

namespace wg {

/// A value for each of very many events. Add them all, sort, and then look them up.
template <typename Value>
class EventMap {
public:
    void add(EventId event, Value value) { m_entries.push_back({event, value}); }
    void sort() { sortStably(m_entries, &Entry::event); }

    /// The last that was added for it.
    [[nodiscard]] std::optional<Value> find(EventId event) const {
        const auto next = std::ranges::upper_bound(m_entries, event, {}, &Entry::event);
        return next != m_entries.begin() && std::prev(next)->event == event ? std::optional(std::prev(next)->value)
                                                                            : std::nullopt;
    }

private:
    struct Entry {
        EventId event{};
        Value value{};
    };

    ScratchVector<Entry> m_entries;
};

} // namespace wg
