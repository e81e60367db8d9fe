#pragma once

#include "core/storage/session_writer.h"

#include <unordered_map>

namespace wg {

/// A range that lacks only its end.
struct BegunRange {
    Event event;
    Arguments arguments;
};

/// What the end of a range says.
struct RangeEnd {
    std::int64_t ns = 0;
    std::optional<NameId> newName;
    /// They replace those of the start that have their keys.
    Arguments arguments;
};

/// Joins the starts and ends of ranges that are recorded apart, under one id and in either order.
class RangeMatcher {
public:
    explicit RangeMatcher(SessionWriter& writer) : m_writer(writer) {}

    void start(std::uint64_t id, BegunRange range);
    void end(std::uint64_t id, const RangeEnd& end);
    /// These three are for ranges that are matched elsewhere, such as on a stack.
    void addClosed(BegunRange range, const RangeEnd& end);
    void addNeverClosed(BegunRange range) { m_neverClosed.push_back(std::move(range)); }
    void addEndWithoutStart() { ++m_endsWithoutStart; }
    /// Stores what never closed as open ranges that run until `lastNs`, and reports the leftovers.
    /// `where` tells this matcher's warnings from those of others, as " in process 7".
    void finish(std::int64_t lastNs, std::string_view where = {});

private:
    SessionWriter& m_writer;
    std::unordered_map<std::uint64_t, BegunRange> m_starts;
    std::unordered_map<std::uint64_t, RangeEnd> m_ends;
    std::vector<BegunRange> m_neverClosed;
    std::int64_t m_endsWithoutStart = 0;
};

} // namespace wg
