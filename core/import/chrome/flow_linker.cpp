#include "core/import/chrome/flow_linker.h"

namespace wg {
namespace {

constexpr std::size_t kPointsPerRun = std::size_t{1} << 17U;
constexpr std::size_t kMostWaitingPoints = 100'000;

/// The sorter goes by start, then by end with the latest first, then by id. That makes it flow, time and phase.
IndexEntry sortableOf(const FlowPoint& point) {
    return {.span = {.startNs = std::bit_cast<std::int64_t>(point.flow), .endNs = -point.timeNs},
            .id = static_cast<EventId>(point.phase),
            .name = static_cast<NameId>(point.kind),
            .correlation = static_cast<std::uint32_t>(point.event.value_or(EventId{})),
            .value = point.event.has_value()};
}

FlowPoint pointOf(const IndexEntry& sorted) {
    return {.flow = std::bit_cast<std::uint64_t>(sorted.span.startNs),
            .phase = static_cast<FlowPhase>(sorted.id),
            .timeNs = -sorted.span.endNs,
            .kind = static_cast<std::uint32_t>(sorted.name),
            .event = sorted.value != 0 ? std::optional(static_cast<EventId>(sorted.correlation)) : std::nullopt};
}

} // namespace

FlowLinker::FlowLinker(std::filesystem::path scratchFile, SessionWriter& writer)
    : m_writer(writer), m_sorter(std::move(scratchFile), kPointsPerRun) {}

std::uint32_t FlowLinker::numberOfKind(std::string_view kind) {
    auto found = m_kindNumbers.find(kind);
    if (found == m_kindNumbers.end()) {
        m_writer.checkRoomFor(0, std::ssize(m_kinds));
        found = m_kindNumbers.emplace(kind, m_kinds.size()).first;
        m_kinds.push_back(found->first);
    }
    return found->second;
}

void FlowLinker::add(const FlowPoint& point) {
    m_sorter.add(sortableOf(point));
    ++m_unlinkedPoints;
}

std::int64_t FlowLinker::finish() {
    m_sorter.drain([this](std::span<const IndexEntry> batch) {
        for (const IndexEntry& sorted : batch) {
            takeInOrder(pointOf(sorted));
        }
    });
    endFlow();
    return m_unlinkedPoints;
}

void FlowLinker::takeInOrder(const FlowPoint& point) {
    if (!m_waiting.empty() && m_waiting.back().flow != point.flow) {
        endFlow();
    } else if (m_waiting.size() == kMostWaitingPoints) {
        linkWaiting();
    }
    m_starts += point.phase == FlowPhase::Start ? 1 : 0;
    m_waiting.push_back(point);
}

void FlowLinker::endFlow() {
    // One that starts only once starts there, whatever the clocks say.
    if (const auto start = std::ranges::find(m_waiting, FlowPhase::Start, &FlowPoint::phase);
        m_starts == 1 && start != m_waiting.end()) {
        std::rotate(m_waiting.begin(), start, start + 1);
    }
    linkWaiting();
    m_previous.reset();
    m_starts = 0;
}

void FlowLinker::linkWaiting() {
    for (const FlowPoint& point : m_waiting) {
        if (point.phase == FlowPhase::Start) {
            m_previous.reset();
        }
        if (point.event) {
            if (m_previous) {
                m_writer.addLink({.from = *m_previous, .to = *point.event, .kind = std::string(m_kinds[point.kind])});
                m_unlinkedPoints -= m_isPreviousLinked ? 1 : 2;
            }
            m_isPreviousLinked = m_previous.has_value();
            m_previous = point.event;
        }
        if (point.phase == FlowPhase::End) {
            m_previous.reset();
        }
    }
    m_waiting.clear();
}

} // namespace wg
