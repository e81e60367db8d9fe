#include "core/storage/event_rows.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace wg {
namespace {

/// Stepping over more rows than this costs more than a seek.
constexpr std::size_t kMostSkippedRows = 8;
constexpr std::size_t kMostCachedDetails = 30'000;

enum RunColumn : std::uint8_t { kRunId, kRunDetail, kRunValue };

template <typename Detail, typename Read>
const Detail* cachedDetail(std::unordered_map<DetailId, Detail>& cache, DetailId id, Read read) {
    const auto found = cache.find(id);
    return found != cache.end() ? &found->second : &cache.emplace(id, read()).first->second;
}

} // namespace

EventRowReader::EventRowReader(SessionReader& reader)
    : m_reader(reader),
      m_selectRun(reader.database(), "SELECT id, detail, value FROM wg_events WHERE id >= ? ORDER BY id") {}

EventRowReader::Rest EventRowReader::restInRow(EventKind kind) {
    Rest rest;
    rest.value = kind == EventKind::Counter ? std::bit_cast<std::int64_t>(m_selectRun.real(kRunValue))
                                            : m_selectRun.maybeInteger(kRunValue);
    if (m_selectRun.isNull(kRunDetail)) {
        return rest;
    }
    rest.detailOrStack = m_selectRun.id<std::uint32_t>(kRunDetail, std::numeric_limits<std::uint32_t>::max());
    const auto id = static_cast<DetailId>(*rest.detailOrStack);
    EventTableReader& events = m_reader.events();
    if (traitsOf(kind).detail == DetailKind::Launch) {
        rest.launch = cachedDetail(m_launches, id, [&] { return events.launch({.kind = kind, .detail = id}); });
    } else if (traitsOf(kind).detail == DetailKind::Transfer) {
        rest.transfer = cachedDetail(m_transfers, id, [&] { return events.transfer({.kind = kind, .detail = id}); });
    }
    return rest;
}

void EventRowReader::readRun(std::span<const Wanted> run, std::span<const IndexEntry> entries) {
    const Statement::Use use(m_selectRun);
    m_selectRun.with(run.front().id);
    for (const Wanted& wanted : run) {
        const auto wantedId = static_cast<std::int64_t>(wanted.id);
        std::int64_t id = -1;
        while (id < wantedId && m_selectRun.step()) {
            id = m_selectRun.integer(kRunId);
        }
        if (id != wantedId) {
            m_reader.database().throwDamaged("its index lists an event that it does not hold");
        }
        m_rests[wanted.position] = restInRow(entries[wanted.position].kind);
    }
}

void EventRowReader::readRests(std::span<const IndexEntry> entries) {
    if (m_launches.size() + m_transfers.size() > kMostCachedDetails) {
        m_launches.clear();
        m_transfers.clear();
    }
    m_wanted.clear();
    for (std::uint32_t position = 0; const IndexEntry& entry : entries) {
        m_wanted.push_back({entry.id, position++});
    }
    // A merge sort, since they are a few sorted sequences woven together.
    std::ranges::stable_sort(m_wanted, {}, &Wanted::id);
    m_rests.resize(entries.size());
    const ReadLock lock(m_reader.database());
    const auto isGap = [](const Wanted& a, const Wanted& b) {
        return indexOf(b.id) - indexOf(a.id) > kMostSkippedRows + 1;
    };
    for (auto first = m_wanted.begin(); first != m_wanted.end();) {
        const auto last = std::adjacent_find(first, m_wanted.end(), isGap);
        const auto end = last == m_wanted.end() ? last : last + 1;
        readRun({first, end}, entries);
        first = end;
    }
}

bool EventRowReader::forEach(std::span<const IndexEntry> entries, const Visitor& visit) {
    static constexpr Launch kNoLaunch;
    static constexpr Transfer kNoTransfer;
    readRests(entries);
    EventRow row;
    for (auto rest = m_rests.begin(); const IndexEntry& entry : entries) {
        const bool hasStack = traitsOf(entry.kind).detail == DetailKind::Stack;
        const std::optional<std::uint32_t> id = rest->detailOrStack;
        row.id = entry.id;
        row.kind = entry.kind;
        row.span = entry.span;
        row.track = entry.track;
        row.name = entry.name;
        row.correlation = entry.correlation;
        row.detail = id && !hasStack ? std::optional(static_cast<DetailId>(*id)) : std::nullopt;
        row.stack = id && hasStack ? std::optional(static_cast<StackId>(*id)) : std::nullopt;
        row.value = rest->value;
        row.launch = rest->launch != nullptr ? *rest->launch : kNoLaunch;
        row.transfer = rest->transfer != nullptr ? *rest->transfer : kNoTransfer;
        if (!visit(row)) {
            return false;
        }
        ++rest;
    }
    return true;
}

} // namespace wg
