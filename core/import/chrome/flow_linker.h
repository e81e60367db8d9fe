#pragma once

#include "core/storage/index/event_sorter.h"
#include "core/storage/session_writer.h"

namespace wg {

/// In the order that points of one time are taken.
enum class FlowPhase : std::uint8_t { Start, Step, End };

struct FlowPoint {
    /// It may be used again once its flow has ended.
    std::uint64_t flow = 0;
    FlowPhase phase = FlowPhase::Start;
    std::int64_t timeNs = 0;
    /// From `FlowLinker::numberOfKind`.
    std::uint32_t kind = 0;
    /// Empty if there is none at its place.
    std::optional<EventId> event;
};

/// Takes the points of flows in any order and in bounded memory, and links the events that follow each other in a flow.
class FlowLinker {
public:
    FlowLinker(std::filesystem::path scratchFile, SessionWriter& writer);

    std::uint32_t numberOfKind(std::string_view kind);
    void add(const FlowPoint& point);
    /// Returns how many points became part of no link.
    std::int64_t finish();

private:
    void takeInOrder(const FlowPoint& point);
    void endFlow();
    void linkWaiting();

    SessionWriter& m_writer;
    EventSorter m_sorter;
    TextMap<std::uint32_t> m_kindNumbers;
    std::vector<std::string_view> m_kinds;
    std::int64_t m_unlinkedPoints = 0;

    // Of the flow at hand.
    std::vector<FlowPoint> m_waiting;
    std::int64_t m_starts = 0;
    std::optional<EventId> m_previous;
    bool m_isPreviousLinked = false;
};

} // namespace wg
