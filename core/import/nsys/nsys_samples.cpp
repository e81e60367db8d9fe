#include "core/import/nsys/nsys_samples.h"

#include "core/import/nsys/nsys_call_chains.h"
#include "core/import/nsys/nsys_tables.h"
#include "core/model/cpu_sample.h"

namespace wg {
namespace {

/// By ENUM_SAMPLING_THREAD_STATE.
MaybeInt threadStateOfSample(std::int64_t state) {
    enum : std::uint8_t {
        Running = 1,
        Interruptible = 2,
        Uninterruptible = 3,
        Stopped = 4,
        Unscheduled = 6,
        Waiting = 7,
        InOsCall = 8
    };
    switch (state) {
    case Running: return static_cast<std::int64_t>(ThreadState::Running);
    case Interruptible:
    case Uninterruptible:
    case Stopped:
    case Unscheduled:
    case Waiting:
    case InOsCall: return static_cast<std::int64_t>(ThreadState::Waiting);
    default: return std::nullopt;
    }
}

} // namespace

void readNsysSamples(NsysImport& job) {
    NsysCallChains chains(job, "SAMPLING_CALLCHAINS");
    ForeignTable table = job.table(nsys_table::kSamples);
    const Column id = table.column("id");
    const Column start = table.column("start");
    const Column thread = table.column("globalTid");
    const Column state = table.column("threadState");
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const MaybeInt timeNs = row.maybeInteger(start);
        if (!timeNs) {
            job.writer.addUntimed(EventKind::CpuSample);
            return;
        }
        const NsysCallChains::Chain chain = chains.find(row.maybeInteger(id));
        job.writer.add({.kind = EventKind::CpuSample,
                        .span = {*timeNs, *timeNs},
                        .track = job.processes.threadTrack(globalIdIn(row, thread)),
                        .name = job.names.name(EventKind::CpuSample, chain.innermost),
                        .value = threadStateOfSample(row.integer(state)),
                        .stack = chain.stack});
    });
}

} // namespace wg
