#include "core/storage/preview/event_log.h"

#include "core/storage/index/bar.h"

#include <utility>

namespace wg {
namespace {

constexpr std::uint64_t kHasDetail = 1U << kKindBits;
constexpr std::uint64_t kHasValue = kHasDetail << 1U;
constexpr std::uint64_t kHasStack = kHasValue << 1U;

} // namespace

EventLog::Chunk EventLog::append(std::span<const Event> events) {
    m_packed.clear();
    TimeSpan span = events.empty() ? TimeSpan() : events.front().span;
    std::int64_t lastStartNs = 0;
    std::int64_t lastCorrelation = 0;
    for (const Event& event : events) {
        span = span.united(event.span);
        m_packed.put(indexOf(event.kind) | (event.detail ? kHasDetail : 0) | (event.value ? kHasValue : 0) |
                     (event.stack ? kHasStack : 0));
        m_packed.put(zigzag(event.span.startNs - std::exchange(lastStartNs, event.span.startNs)));
        m_packed.put(static_cast<std::uint64_t>(event.span.durationNs()));
        m_packed.put(indexOf(event.track));
        m_packed.put(indexOf(event.name));
        m_packed.put(zigzag(event.correlation - std::exchange(lastCorrelation, event.correlation)));
        if (event.detail) {
            m_packed.put(indexOf(*event.detail));
        }
        if (event.value) {
            m_packed.put(zigzag(*event.value));
        }
        if (event.stack) {
            m_packed.put(indexOf(*event.stack));
        }
    }
    const Chunk chunk{.offset = m_sizeBytes,
                      .bytes = static_cast<std::uint32_t>(m_packed.size()),
                      .events = static_cast<std::uint32_t>(events.size()),
                      .span = span};
    m_file.write(m_sizeBytes, std::as_bytes(m_packed.bytes()));
    m_sizeBytes += chunk.bytes;
    return chunk;
}

void EventLog::read(const Chunk& chunk, std::vector<Event>& events) const {
    std::vector<std::uint8_t> packed(chunk.bytes);
    m_file.read(chunk.offset, std::as_writable_bytes(std::span(packed)));
    VarintReader in(packed);
    std::int64_t startNs = 0;
    std::int64_t correlation = 0;
    events.assign(chunk.events, Event());
    for (Event& event : events) {
        const std::uint64_t head = in.next();
        event.kind = static_cast<EventKind>(head % kHasDetail);
        startNs += unzigzag(in.next());
        event.span = {startNs, startNs + static_cast<std::int64_t>(in.next())};
        event.track = static_cast<TrackId>(in.next());
        event.name = static_cast<NameId>(in.next());
        correlation += unzigzag(in.next());
        event.correlation = static_cast<std::uint32_t>(correlation);
        if ((head & kHasDetail) != 0) {
            event.detail = static_cast<DetailId>(in.next());
        }
        if ((head & kHasValue) != 0) {
            event.value = unzigzag(in.next());
        }
        if ((head & kHasStack) != 0) {
            event.stack = static_cast<StackId>(in.next());
        }
    }
}

} // namespace wg
