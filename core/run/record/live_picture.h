#pragma once

#include "core/analysis/summary/summary.h"

#include <deque>

namespace wg {

/// A recording as far as it has come.
struct LivePicture {
    /// A small session of the latest events, on the whole recording's time axis.
    SessionPtr latest;
    /// From here on it holds every event.
    std::int64_t wholeFromNs = 0;
    /// These two count everything. The summary has no medians, and its names are those of `latest`.
    std::int64_t events = 0;
    Summary summary;
};

/// Keeps what a `LivePicture` needs, at a cost that does not grow with the recording.
class LiveTail {
public:
    static constexpr std::size_t kKeptEvents = 50'000;
    static constexpr std::size_t kListedNames = 300;

    void add(const Event& event);
    [[nodiscard]] bool hasNews() const { return m_events > m_picturedEvents; }
    /// `catalog` is that of the events.
    LivePicture picture(const Catalog& catalog, const std::vector<Event>& openRanges);

private:
    std::deque<Event> m_latest;
    /// It fixes the origin of time.
    std::optional<Event> m_earliestDropped;
    std::int64_t m_lastDroppedNs = 0;
    /// By name id.
    std::vector<NameStats> m_totals;
    std::int64_t m_events = 0;
    std::int64_t m_picturedEvents = 0;
};

} // namespace wg
