#include "core/import/session/event_copier.h"

#include "core/import/common/pytorch_nvtx.h"
#include "core/storage/tables/link_table.h"

namespace wg {

EventCopier::EventCopier(const MigratedDatabase& database, const Catalog& catalog, SessionWriter& writer,
                         std::vector<TrackId> tracks, std::vector<std::int64_t> originsNs)
    : m_database(database), m_catalog(catalog), m_writer(writer), m_tracks(std::move(tracks)),
      m_originsNs(std::move(originsNs)), m_events(database, catalog), m_arguments(database),
      m_stacks(database, catalog), m_names(catalog.names.size()) {}

void EventCopier::copy(std::optional<TimeSpan> range, const Progress& progress) {
    constexpr std::int64_t kEventsBetweenReports = 16384;
    const std::int64_t allEvents = m_events.count();
    std::int64_t doneEvents = 0;
    m_events.forEach([&](const StoredEvent& stored) {
        if (doneEvents++ % kEventsBetweenReports == 0) {
            progress(Stage::Reading, shareOf(doneEvents, allEvents));
        }
        if (!range || stored.span.touches(*range)) {
            copyEvent(stored);
        }
    });
    LinkTableReader(m_database, allEvents).forEach([this](const StoredLink& link) {
        const std::optional<EventId> from = m_copied.copyOf(link.from);
        if (const std::optional<EventId> to = m_copied.copyOf(link.to); from && to) {
            m_writer.addLink({.from = *from, .to = *to, .kind = link.kind});
        }
    });
}

void EventCopier::copyEvent(const StoredEvent& stored) {
    Event event = static_cast<const Event&>(stored);
    const std::int64_t originNs = m_originsNs[indexOf(stored.track)];
    event.span = {stored.span.startNs + originNs, stored.span.endNs + originNs};
    event.track = m_tracks[indexOf(stored.track)];
    m_eventArguments = m_arguments.of(stored.id);

    const Name& name = m_catalog.name(stored.name);
    // Before format 3 there were no arguments for PyTorch's NVTX text to become.
    const bool mayHoldArguments = name.kind == EventKind::Range && m_database.storedFormat() < 3;
    const std::string_view text =
        mayHoldArguments ? splitPyTorchNvtx(name.recorded, m_eventArguments) : std::string_view(name.recorded);
    std::optional<NameId>& nameCopy = m_names[indexOf(stored.name)];
    if (!nameCopy) {
        nameCopy = m_writer.name(name.kind, text, name.unit);
    }
    // After another program's edit, an event may bear the name of another kind. The index's totals need them apart.
    const bool isOwnName = name.kind == (stored.kind == EventKind::OpenRange ? EventKind::Range : stored.kind);
    event.name = isOwnName ? *nameCopy : m_writer.name(stored.kind, text, name.unit);

    if (stored.detail) {
        event.detail = traitsOf(stored.kind).detail == DetailKind::Launch ? m_writer.detail(m_events.launch(stored))
                                                                          : m_writer.detail(m_events.transfer(stored));
    }
    if (stored.stack) {
        event.stack = copyStack(*stored.stack);
    } else if (const std::optional<StackId> callStack = m_stacks.stackOf(stored)) {
        m_writer.addCallStack({.process = m_writer.catalog().track(event.track).process,
                               .correlation = stored.correlation,
                               .stack = copyStack(*callStack)});
    }
    if (const std::optional<EventId> id = m_writer.add(event, m_eventArguments)) {
        m_copied.add(stored.id, *id);
    }
}

StackId EventCopier::copyStack(StackId stack) {
    constexpr std::size_t kMostRememberedStacks = 500'000;
    if (const auto found = m_stackCopies.find(stack); found != m_stackCopies.end()) {
        return found->second;
    }
    if (m_stackCopies.size() == kMostRememberedStacks) {
        m_stackCopies.clear();
    }
    return m_stackCopies[stack] = m_writer.stack(m_stacks.frames(stack));
}

} // namespace wg
