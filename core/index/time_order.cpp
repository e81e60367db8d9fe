#include "core/index/time_order.h"

namespace wg {
namespace {

constexpr std::int64_t kPageEvents = 2048;
constexpr unsigned kKindBits = 4;

} // namespace

TimeOrderWriter::TimeOrderWriter(const Database& database)
    : m_insertPage(database, "INSERT INTO wg_index_order VALUES (?, ?)"),
      m_insertLinks(database, "INSERT INTO wg_index_links VALUES (?, ?, ?, ?, ?)") {}

void TimeOrderWriter::add(const IndexEntry& entry) {
    const EventKind kind = entry.bar.kind;
    // Sources deliver each kind nearly in order, so an id is close to the last one of its kind.
    const auto id = static_cast<std::int64_t>(entry.bar.event);
    putVarint(m_page.bytes,
              zigzag(id - std::exchange(m_page.lastIdOfKind[indexOf(kind)], id)) << kKindBits | indexOf(kind));
    if (const std::int64_t correlation = entry.correlation; correlation != 0 && (isApiCall(kind) || isGpuWork(kind))) {
        Bounds& bounds = isApiCall(kind) ? m_page.calls : m_page.gpuWork;
        bounds.least = std::min(bounds.least.value_or(correlation), correlation);
        bounds.greatest = std::max(bounds.greatest.value_or(correlation), correlation);
    }
    if (++m_page.events == kPageEvents) {
        finish();
    }
}

void TimeOrderWriter::finish() {
    if (m_page.events > 0) {
        m_insertPage.run(m_pages, m_page.bytes);
        m_insertLinks.run(m_pages++, m_page.calls.least, m_page.calls.greatest, m_page.gpuWork.least,
                          m_page.gpuWork.greatest);
        m_page = {};
    }
}

TimeOrderReader::TimeOrderReader(const Database& database, EventTableReader& events, std::int64_t eventCount)
    : m_database(database), m_events(events), m_eventCount(eventCount),
      m_selectPage(database, "SELECT events FROM wg_index_order WHERE page = ?") {}

const std::vector<TimeOrderReader::Entry>& TimeOrderReader::page(std::int64_t number) {
    if (m_loadedPage == number) {
        return m_entries;
    }
    m_loadedPage.reset();
    m_entries.clear();
    std::array<std::int64_t, std::size_t{1} << kKindBits> lastIdOfKind{};
    for (VarintReader in(m_selectPage.with(number).step() ? m_selectPage.blob(0) : Bytes()); !in.atEnd();) {
        const std::uint64_t code = in.nextBelow(std::uint64_t{1} << 40U);
        const std::size_t kind = code % lastIdOfKind.size();
        lastIdOfKind[kind] += unzigzag(code >> kKindBits);
        m_entries.push_back({static_cast<EventId>(lastIdOfKind[kind]), static_cast<EventKind>(kind)});
    }
    m_selectPage.reset();
    m_loadedPage = number;
    return m_entries;
}

EventId TimeOrderReader::idAt(std::int64_t position) {
    const std::vector<Entry>& entries = page(position / kPageEvents);
    if (position % kPageEvents >= std::ssize(entries)) {
        throwDamagedIndex();
    }
    return entries[static_cast<std::size_t>(position % kPageEvents)].id;
}

std::int64_t TimeOrderReader::positionOf(const StoredEvent& event) {
    std::int64_t low = 0;
    for (std::int64_t high = m_eventCount; low < high;) {
        const std::int64_t middle = low + (high - low) / 2;
        const StoredEvent other = m_events.event(idAt(middle));
        if (comesBefore(other.span, other.id, event.span, event.id)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

std::vector<StoredEvent> TimeOrderReader::partnersOf(const StoredEvent& event, const Catalog& catalog) {
    std::vector<StoredEvent> partners;
    if (event.correlation == 0) {
        return partners;
    }
    const bool wantsGpuWork = isApiCall(event.kind);
    const ProcessId process = catalog.track(event.track).process;
    Statement pages =
        m_database.prepare(wantsGpuWork ? "SELECT page FROM wg_index_links WHERE ? BETWEEN gpu_min AND gpu_max"
                                        : "SELECT page FROM wg_index_links WHERE ? BETWEEN call_min AND call_max");
    for (pages.with(event.correlation); pages.step();) {
        for (const Entry entry : page(pages.integer(0))) {
            if (wantsGpuWork ? isGpuWork(entry.kind) : isApiCall(entry.kind)) {
                const StoredEvent other = m_events.event(entry.id);
                if (other.correlation == event.correlation && catalog.track(other.track).process == process) {
                    partners.push_back(other);
                }
            }
        }
    }
    // A runtime call and the driver call inside it can share a correlation. The outer one is the user's.
    if (!wantsGpuWork && partners.size() > 1) {
        partners.resize(1);
    }
    return partners;
}

} // namespace wg
