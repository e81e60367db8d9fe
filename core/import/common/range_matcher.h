#pragma once

#include "core/storage/session_writer.h"

#include <unordered_map>

namespace wg {

/// Joins the starts and ends of ranges that are recorded apart, under one id and in either order.
class RangeMatcher {
public:
    explicit RangeMatcher(SessionWriter& writer) : m_writer(writer) {}

    /// `range` lacks only its end.
    void start(std::uint64_t id, const Event& range);
    void end(std::uint64_t id, std::int64_t endNs, std::optional<NameId> newName = {});
    /// For ranges that are matched elsewhere, such as on a stack.
    void addNeverClosed(const Event& range) { m_neverClosed.push_back(range); }
    void addEndWithoutStart() { ++m_endsWithoutStart; }
    /// Stores what never closed as open ranges that run until `lastNs`, and reports the leftovers.
    /// `where` tells this matcher's warnings from those of others, as " in process 7".
    void finish(std::int64_t lastNs, std::string_view where = {});

private:
    struct End {
        std::int64_t ns = 0;
        std::optional<NameId> newName;
    };

    void addClosed(Event range, End end);

    SessionWriter& m_writer;
    std::unordered_map<std::uint64_t, Event> m_starts;
    std::unordered_map<std::uint64_t, End> m_ends;
    std::vector<Event> m_neverClosed;
    std::int64_t m_endsWithoutStart = 0;
};

} // namespace wg
