#pragma once

#include "core/model/span_set.h"
#include "core/storage/session.h"

#include <map>
#include <unordered_map>

namespace wg::host {

/// When at least one of some GPUs had nothing to do. Where GPU work may be missing, nothing counts as idle. It keeps
/// one total for each stretch of the run, and the gaps of only the stretches that were asked about lately.
class IdleClock {
public:
    /// Only what lies in `part` counts. A stretch holds about `stretchBars` busy bars of each GPU.
    IdleClock(SessionReader& reader, const SpanSet& part, std::vector<RowId> gpus, std::size_t stretchBars);

    /// These two are as in a `SpanSet` of the idle time.
    std::int64_t overlapNs(TimeSpan span) { return clockAt(span.endNs) - clockAt(span.startNs); }
    bool holds(std::int64_t ns);

private:
    std::int64_t clockAt(std::int64_t ns);
    SpanSet idleIn(std::size_t stretch);
    SpanSet notIdleOf(RowId gpu, TimeSpan stretch);

    const Session& m_session;
    LaneCursor m_cursor;
    const SpanSet& m_part;
    std::vector<RowId> m_gpus;
    /// Around the stretches, and the idle time before each edge.
    std::vector<std::int64_t> m_edgesNs;
    std::vector<std::int64_t> m_idleBeforeNs{0};
    /// By stretch.
    std::unordered_map<std::size_t, SpanSet> m_recent;
};

/// A clock for each process. One with no GPU, such as a DataLoader's worker, goes by those of its rank, or else by all.
class IdleTimes {
public:
    IdleTimes(SessionReader& reader, const SpanSet& part) : m_reader(reader), m_part(part) {}

    IdleClock& of(ProcessId process);

private:
    [[nodiscard]] std::vector<RowId> gpusOf(ProcessId process) const;

    SessionReader& m_reader;
    const SpanSet& m_part;
    std::map<std::vector<RowId>, IdleClock> m_byGpus;
    std::map<ProcessId, IdleClock*> m_byProcess;
};

} // namespace wg::host
