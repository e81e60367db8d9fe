#include "core/analysis/host/idle_times.h"

namespace wg::host {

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

SpanSet IdleTimes::idleOf(const std::vector<RowId>& gpus) {
    const Session& session = m_reader.session();
    if (gpus.empty()) {
        std::vector<TimeSpan> untraced;
        std::ranges::transform(session.untraced, std::back_inserter(untraced), &UntracedSpan::span);
        const bool isUnknown =
            session.catalog.mayHideGpuWork() || (session.catalog.info.run && !session.catalog.info.run->traceGpu);
        return isUnknown ? SpanSet() : m_part.without(SpanSet::of(std::move(untraced)));
    }
    std::vector<TimeSpan> idle;
    for (const RowId gpu : gpus) {
        std::vector<TimeSpan> notIdle;
        m_reader.forEachBar(gpu, [&](const Bar& bar) {
            if (m_part.touch(bar.span)) {
                notIdle.push_back(bar.span);
            }
        });
        std::ranges::transform(session.untracedOf(session.catalog.track(session.index.row(gpu).track).process),
                               std::back_inserter(notIdle), &UntracedSpan::span);
        std::ranges::copy(m_part.without(SpanSet::of(std::move(notIdle))).spans(), std::back_inserter(idle));
    }
    return SpanSet::of(std::move(idle));
}

const SpanSet& IdleTimes::of(ProcessId process) {
    const SpanSet*& known = m_byProcess[process];
    if (known == nullptr) {
        const std::vector<RowId> gpus = gpusOf(process);
        const auto found = m_byGpus.find(gpus);
        known = found != m_byGpus.end() ? &found->second : &m_byGpus.emplace(gpus, idleOf(gpus)).first->second;
    }
    return *known;
}

} // namespace wg::host
