#pragma once

#include "core/import/chrome/chrome_threads.h"

namespace wg {

/// What the parts of one flow or async range have in common. An id means something only with its category and name, and
/// a local one only in its process.
std::uint64_t scopedIdOf(const JsonObject& event);

/// Turns the flows of a Chrome trace into links. A flow's points name no event, only a thread and a time, and come in
/// any order, so they wait in a scratch database until all events are known.
class ChromeFlows {
public:
    ChromeFlows(std::filesystem::path scratchFile, SessionWriter& writer, ChromeThreads& threads, JsonValues& values);
    ~ChromeFlows();

    /// PyTorch and Warpglass write a point straight after its event and with the same time, which saves a search and
    /// tells events that start together apart.
    void noteEvent(const JsonObject& source, EventId event, std::int64_t startNs);
    /// Says that points at the place of this GPU work are to be looked for on its track.
    void noteStream(const JsonObject& work, TrackId track);
    /// `phase` is 's', 't' or 'f'.
    void addPoint(const JsonObject& point, char phase, std::int64_t timeNs);
    /// For an event that may itself be a point, by its "bind_id".
    void addOwnPoint(const JsonObject& event, std::int64_t startNs);
    /// After all events.
    void finish();

private:
    class Points;
    struct Point;
    struct LastEvent {
        std::optional<EventId> id;
        std::int64_t startNs = 0;
        /// As written.
        ChromeThreads::Key place;
    };

    void add(const JsonObject& source, const Point& point);
    void bindToEvents();
    void addLinks();

    std::filesystem::path m_scratchFile;
    SessionWriter& m_writer;
    ChromeThreads& m_threads;
    JsonValues& m_values;
    LastEvent m_lastEvent;
    std::map<TrackId, ChromeThreads::Key> m_streamPlaces;
    /// Null until there is a point.
    std::unique_ptr<Points> m_points;
};

} // namespace wg
