#pragma once

#include "core/model/span_set.h"
#include "core/storage/session.h"

namespace wg::host {

/// When a GPU of each process had nothing to do. A process with no GPU, such as a DataLoader's worker, goes by those of
/// its rank, or else by all. Where GPU work may be missing, nothing counts as idle.
class IdleTimes {
public:
    /// Only what lies in `part` counts.
    IdleTimes(SessionReader& reader, const SpanSet& part) : m_reader(reader), m_part(part) {}

    const SpanSet& of(ProcessId process);

private:
    [[nodiscard]] std::vector<RowId> gpusOf(ProcessId process) const;
    SpanSet idleOf(const std::vector<RowId>& gpus);

    SessionReader& m_reader;
    const SpanSet& m_part;
    std::map<std::vector<RowId>, SpanSet> m_byGpus;
    std::map<ProcessId, const SpanSet*> m_byProcess;
};

} // namespace wg::host
