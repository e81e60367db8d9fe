#pragma once

#include "core/import/chrome/chrome_threads.h"

namespace wg {

/// Turns the flows of a Chrome trace into links. A flow's points name no event, only a thread and a time, and come in
/// any order, so they wait in a scratch database until all events are known.
class ChromeFlows {
public:
    ChromeFlows(std::filesystem::path scratchFile, SessionWriter& writer, ChromeThreads& threads, JsonValues& values);
    ~ChromeFlows();

    /// PyTorch and Warpglass write a point straight after its event and with the same time, which saves a search and
    /// tells events that start together apart. `thread` is null for an event of a GPU.
    void noteEvent(EventId event, std::int64_t startNs, const ChromeThreads::Thread* thread) {
        m_lastEvent = {event, startNs, thread};
    }
    /// `phase` is 's', 't' or 'f'.
    void addPoint(const JsonObject& point, char phase, std::int64_t timeNs);
    /// After all events.
    void finish();

private:
    class Points;
    struct LastEvent {
        EventId id{};
        std::int64_t startNs = 0;
        const ChromeThreads::Thread* thread = nullptr;
    };

    void bindToEvents();
    void addLinks();

    std::filesystem::path m_scratchFile;
    SessionWriter& m_writer;
    ChromeThreads& m_threads;
    JsonValues& m_values;
    std::optional<LastEvent> m_lastEvent;
    /// Null until there is a point.
    std::unique_ptr<Points> m_points;
};

} // namespace wg
