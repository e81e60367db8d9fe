#include "core/analysis/host/idle_times.h"

#include <algorithm>

namespace wg::host {

IdleClock::IdleClock(SessionReader& reader, const SpanSet& part, std::vector<RowId> gpus, std::size_t stretchBars)
    : m_session(reader.session()), m_cursor(reader.database(), m_session.catalog.names.size()), m_part(part),
      m_gpus(std::move(gpus)), m_edgesNs{0} {
    std::vector<std::int64_t> startsNs;
    for (const RowId gpu : m_gpus) {
        reader.forEachBar(gpu, [&, bars = std::size_t{0}](const Bar& bar) mutable {
            if (++bars % stretchBars == 0) {
                startsNs.push_back(bar.span.startNs);
            }
        });
    }
    std::ranges::sort(startsNs);
    for (std::size_t at = 0; at < startsNs.size(); at += m_gpus.size()) {
        m_edgesNs.push_back(startsNs[at]);
    }
    m_edgesNs.push_back(kMaxSessionNs);
    for (std::size_t stretch = 0; stretch + 1 < m_edgesNs.size(); ++stretch) {
        reader.database().throwIfCancelled();
        m_idleBeforeNs.push_back(m_idleBeforeNs.back() + idleIn(stretch).totalNs());
    }
}

SpanSet IdleClock::notIdleOf(RowId gpu, TimeSpan stretch) {
    const Row& row = m_session.index.row(gpu);
    std::vector<TimeSpan> spans;
    for (std::uint32_t lane = 0; lane < row.lanes; ++lane) {
        m_cursor.seek({gpu, lane}, stretch.startNs);
        for (const Bar* bar = m_cursor.next(); bar != nullptr && bar->span.startNs < stretch.endNs;
             bar = m_cursor.next()) {
            spans.push_back(bar->span);
        }
    }
    m_cursor.close();
    std::ranges::transform(m_session.untracedOf(m_session.catalog.track(row.track).process), std::back_inserter(spans),
                           &UntracedSpan::span);
    return SpanSet::of(std::move(spans));
}

SpanSet IdleClock::idleIn(std::size_t stretch) {
    const TimeSpan bounds{m_edgesNs[stretch], m_edgesNs[stretch + 1]};
    SpanSet part;
    for (auto span = std::ranges::upper_bound(m_part.spans(), bounds.startNs, {}, &TimeSpan::endNs);
         span != m_part.spans().end() && span->startNs < bounds.endNs; ++span) {
        part.add(*span);
    }
    part.keepWithin(bounds);
    if (part.spans().empty()) {
        return part;
    }
    if (m_gpus.empty()) {
        std::vector<TimeSpan> untraced;
        std::ranges::transform(m_session.untraced, std::back_inserter(untraced), &UntracedSpan::span);
        const Catalog& catalog = m_session.catalog;
        const bool isUnknown = catalog.mayHideGpuWork() || (catalog.info.run && !catalog.info.run->traceGpu);
        return isUnknown ? SpanSet() : part.without(SpanSet::of(std::move(untraced)));
    }
    std::vector<TimeSpan> idle;
    for (const RowId gpu : m_gpus) {
        std::ranges::copy(part.without(notIdleOf(gpu, bounds)).spans(), std::back_inserter(idle));
    }
    return SpanSet::of(std::move(idle));
}

std::int64_t IdleClock::clockAt(std::int64_t ns) {
    constexpr std::size_t kMostRecentStretches = 16;
    const auto stretch = static_cast<std::size_t>(std::upper_bound(m_edgesNs.begin() + 1, m_edgesNs.end() - 1, ns) -
                                                  m_edgesNs.begin() - 1);
    auto idle = m_recent.find(stretch);
    if (idle == m_recent.end()) {
        if (m_recent.size() == kMostRecentStretches) {
            m_recent.clear();
        }
        idle = m_recent.emplace(stretch, idleIn(stretch)).first;
    }
    return m_idleBeforeNs[stretch] + idle->second.clockAt(ns);
}

bool IdleClock::holds(std::int64_t ns) {
    const std::int64_t beforeNs = clockAt(ns);
    // The very end has no later gap to fall into.
    return beforeNs == m_idleBeforeNs.back() ? clockAt(ns - 1) < beforeNs : clockAt(ns + 1) > beforeNs;
}

std::vector<RowId> IdleTimes::gpusOf(ProcessId process) const {
    const Session& session = m_reader.session();
    const MaybeInt rank = session.catalog.process(process).rank;
    std::vector<RowId> own;
    std::vector<RowId> ofRank;
    std::vector<RowId> all;
    for (std::size_t number = 0; number < session.index.rows.size(); ++number) {
        if (const Row& row = session.index.rows[number]; row.kind == RowKind::DeviceBusy) {
            const ProcessId owner = session.catalog.track(row.track).process;
            const bool isOfRank = rank && session.catalog.process(owner).rank == rank;
            (owner == process ? own : isOfRank ? ofRank : all).push_back(static_cast<RowId>(number));
        }
    }
    return !own.empty() ? own : !ofRank.empty() ? ofRank : all;
}

IdleClock& IdleTimes::of(ProcessId process) {
    constexpr std::size_t kStretchBars = 512;
    IdleClock*& known = m_byProcess[process];
    if (known == nullptr) {
        const std::vector<RowId> gpus = gpusOf(process);
        known = &m_byGpus.try_emplace(gpus, m_reader, m_part, gpus, kStretchBars).first->second;
    }
    return *known;
}

} // namespace wg::host
