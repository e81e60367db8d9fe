#pragma once

#include "core/import/chrome/chrome_threads.h"
#include "core/import/chrome/flow_linker.h"

namespace wg {

/// What the parts of one flow or async range have in common. An id means something only with its category and name, and
/// a local one only in its process.
std::uint64_t scopedIdOf(const JsonObject& event);

/// Turns the flows of a Chrome trace into links. A flow's points name no event, only a thread and a time, and come in
/// any order, so those whose event is not known at once wait in a scratch database until all events are known.
class ChromeFlows {
public:
    ChromeFlows(const std::filesystem::path& scratchFolder, SessionWriter& writer, ChromeThreads& threads,
                JsonValues& values);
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
    class UnboundPoints;
    /// Which event on its thread a point belongs to.
    enum class Binding : std::uint8_t { EventAround, NextEvent };
    struct LastEvent {
        std::optional<EventId> id;
        std::int64_t startNs = 0;
        /// As written.
        ChromeThreads::Key place;
    };

    void add(const JsonObject& source, FlowPoint point, Binding binding);
    void bindToEvents();
    void passOnUnbound();

    std::filesystem::path m_unboundFile;
    SessionWriter& m_writer;
    ChromeThreads& m_threads;
    JsonValues& m_values;
    LastEvent m_lastEvent;
    std::map<TrackId, ChromeThreads::Key> m_streamPlaces;
    FlowLinker m_linker;
    /// Null until there is one.
    std::unique_ptr<UnboundPoints> m_unbound;
};

} // namespace wg
