#include "core/run/record/live_picture.h"

#include "core/import/session/session_importer.h"

namespace wg {

void LiveTail::add(const Event& event) {
    ++m_events;
    m_latest.push_back(event);
    if (m_latest.size() > kKeptEvents) {
        const Event& dropped = m_latest.front();
        m_lastDroppedNs = std::max(m_lastDroppedNs, dropped.span.startNs);
        if (!m_earliestDropped || dropped.span.startNs < m_earliestDropped->span.startNs) {
            m_earliestDropped = dropped;
        }
        m_latest.pop_front();
    }
    if (hasDuration(event.kind)) {
        m_totals.resize(std::max(m_totals.size(), indexOf(event.name) + 1));
        NameStats& totals = m_totals[indexOf(event.name)];
        const std::int64_t ns = event.span.durationNs();
        totals.name = event.name;
        totals.minNs = totals.calls++ == 0 ? ns : std::min(totals.minNs, ns);
        totals.maxNs = std::max(totals.maxNs, ns);
        totals.totalNs = saturatingAdd(totals.totalNs, ns);
    }
}

LivePicture LiveTail::picture(const Catalog& catalog, const std::vector<Event>& openRanges) {
    m_picturedEvents = m_events;
    std::vector<NameStats> largest(std::min(m_totals.size(), kListedNames));
    std::ranges::partial_sort_copy(m_totals, largest, std::greater(), &NameStats::totalNs, &NameStats::totalNs);
    std::erase_if(largest, [](const NameStats& totals) { return totals.calls == 0; });

    TempFolder home = TempFolder::inSystemTemp();
    const std::filesystem::path file = home.path() / "live.wgdb";
    {
        SessionWriter writer(file, {.scratchFolder = home.path()});
        const std::vector<TrackId> tracks = copyCatalog(catalog, writer);
        const auto renamed = [&](NameId id) {
            return writer.name(catalog.name(id).kind, catalog.name(id).recorded, catalog.name(id).unit);
        };
        const auto copy = [&](Event event) {
            event.name = renamed(event.name);
            event.track = tracks[indexOf(event.track)];
            event.detail.reset();
            event.stack.reset();
            writer.add(event);
        };
        if (m_earliestDropped) {
            copy(*m_earliestDropped);
        }
        std::ranges::for_each(m_latest, copy);
        std::ranges::for_each(openRanges, copy);
        for (NameStats& totals : largest) {
            totals.name = renamed(totals.name);
        }
        writer.finish(ignoreProgress);
    }
    const SessionPtr session = loadSession(file, "live", std::move(home));
    Summary summary = summarise(session->catalog, largest);
    summary.hasSpread = false;
    // Shares are of all names, not only of those listed.
    std::map<std::optional<SummaryGroup>, std::int64_t> groupNs;
    for (const NameStats& totals : m_totals) {
        std::int64_t& sumNs = groupNs[summaryGroupOf(catalog.name(totals.name).kind)];
        sumNs = saturatingAdd(sumNs, totals.totalNs);
    }
    for (const SummaryGroup group : kSummaryGroups) {
        for (SummaryRow& row : summary.groups.at(indexOf(group))) {
            row.share = shareOf(row.totalNs, groupNs[group]);
        }
    }
    return {session, m_earliestDropped ? m_lastDroppedNs - session->catalog.info.originNs : 0, m_events,
            std::move(summary)};
}

} // namespace wg
