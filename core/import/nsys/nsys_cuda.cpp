#include "core/import/nsys/nsys_cuda.h"

#include "core/import/nsys/nsys_tables.h"
#include "core/model/cuda_terms.h"

namespace wg {
namespace {

/// Nsight Systems counts memory kinds from pageable, and CUPTI from unknown.
MaybeInt memoryKindOf(MaybeInt kind) {
    return kind && *kind >= 0 && *kind < std::ssize(kMemoryKinds) - 1 ? MaybeInt(*kind + 1) : std::nullopt;
}

/// Migrations of unified memory are in the table of copies, under kinds of their own.
MaybeInt migrationDirectionOf(MaybeInt copyKind) {
    constexpr std::int64_t kMigrationToDevice = 11;
    constexpr std::int64_t kMigrationToHost = 12;
    constexpr std::int64_t kMigrationBetweenDevices = 13;
    switch (copyKind.value_or(0)) {
    case kMigrationToDevice: return kHostToDevice;
    case kMigrationToHost: return kDeviceToHost;
    case kMigrationBetweenDevices: return kDeviceToDevice;
    default: return std::nullopt;
    }
}

/// CUPTI's type. The numbering of `syncType` changed between versions, but what was waited for says the same.
std::int64_t syncTypeOf(MaybeInt cudaEvent, MaybeInt stream) {
    constexpr std::int64_t kEventSync = 1;
    constexpr std::int64_t kStreamWaitEvent = 2;
    constexpr std::int64_t kStreamSync = 3;
    constexpr std::int64_t kContextSync = 4;
    if (cudaEvent) {
        return stream ? kStreamWaitEvent : kEventSync;
    }
    return stream ? kStreamSync : kContextSync;
}

/// Visits each row with its process and the fields that all GPU work has.
template <typename Visit>
void forEachWork(NsysImport& job, ForeignTable& table, Visit visit) {
    const WorkColumns work(table);
    const Column process = table.column("globalPid");
    job.rows.forEach(
        table, [&](const ForeignRow& row) { visit(job.processes.of(globalIdIn(row, process)), work.read(row), row); });
}

void readCalls(NsysImport& job) {
    constexpr std::int64_t kDriver = 1;
    constexpr std::int64_t kBacktrace = 67;
    ForeignTable table = job.table(nsys_table::kCalls);
    const SpanColumns span(table);
    const Column eventClass = table.column("eventClass");
    const Column globalTid = table.column("globalTid");
    const Column name = table.column("nameId");
    const Column correlation = table.column("correlationId");
    const Column returnValue = table.column("returnValue");
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const std::int64_t type = row.integer(eventClass);
        // A backtrace row repeats a call.
        if (type == kBacktrace) {
            return;
        }
        const EventKind kind = type == kDriver ? EventKind::DriverCall : EventKind::RuntimeCall;
        const GlobalId thread = globalIdIn(row, globalTid);
        job.processes.of(thread).addCall(kind, span.read(row), job.names.name(kind, row.maybeInteger(name)),
                                         thread.thread(), row.uint32(correlation), row.maybeInteger(returnValue));
    });
}

void readKernels(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kKernels);
    const Column fullName = table.column("demangledName");
    const Column shortName = table.column("shortName");
    const RecordColumns<Launch> launch(table, kLaunchColumns);
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        const MaybeInt name = row.maybeInteger(row.isNull(fullName) ? shortName : fullName);
        events.addKernel(work, job.names.name(EventKind::Kernel, name), launch.read(row));
    });
}

void readGraphs(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kGraphs);
    const Column graph = table.column("graphId");
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        events.addGraph(work, row.maybeInteger(graph));
    });
}

void readCopies(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kCopies);
    const Column bytes = table.column("bytes");
    const RecordColumns<Transfer> copies(table, kMemcpyColumns);
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        Transfer copy = copies.read(row);
        if (const MaybeInt direction = migrationDirectionOf(copy.direction)) {
            events.addMigration(work.span, work.device, direction, row.maybeInteger(bytes));
            return;
        }
        copy.sourceKind = memoryKindOf(copy.sourceKind);
        copy.destinationKind = memoryKindOf(copy.destinationKind);
        events.addMemcpy(work, row.maybeInteger(bytes), copy);
    });
}

void readMemsets(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kMemsets);
    const Column bytes = table.column("bytes");
    const Column memoryKind = table.column("memKind");
    const Column graphNode = table.column("graphNodeId");
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        events.addMemset(
            work, row.maybeInteger(bytes),
            {.destinationKind = memoryKindOf(row.maybeInteger(memoryKind)), .graphNode = row.maybeInteger(graphNode)});
    });
}

void readSyncs(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kSyncs);
    const Column eventId = table.column("eventId");
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        const MaybeInt cudaEvent = unlessInvalidId(row.maybeInteger(eventId));
        events.addContext(work.context, work.device, {});
        events.addSync(work, syncTypeOf(cudaEvent, unlessInvalidId(work.stream)), cudaEvent);
    });
}

void readCpuFaults(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kCpuFaults);
    const Column start = table.column("start");
    const Column process = table.column("globalPid");
    job.rows.forEach(table, [&](const ForeignRow& row) {
        job.processes.of(globalIdIn(row, process)).addPageFaults({row.integer(start), row.integer(start)}, {}, 1);
    });
}

void readGpuFaults(NsysImport& job) {
    ForeignTable table = job.table(nsys_table::kGpuFaults);
    const Column faults = table.column("numberOfPageFaults");
    forEachWork(job, table, [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
        events.addPageFaults(work.span, work.device, row.maybeInteger(faults));
    });
}

void readOverhead(NsysImport& job, std::string_view tableName) {
    ForeignTable table = job.table(tableName);
    const SpanColumns span(table);
    const Column globalTid = table.column("globalTid");
    const Column name = table.column("nameId");
    job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
        // The profiler's own helpers, and processes that never used CUDA, would only add empty groups.
        if (const GlobalId thread = globalIdIn(row, globalTid); job.processes.find(thread) != nullptr) {
            job.writer.add({.kind = EventKind::Overhead,
                            .span = span.read(row),
                            .track = job.processes.threadTrack(thread),
                            .name = job.names.name(EventKind::Overhead, row.maybeInteger(name))});
        }
    });
}

} // namespace

void readNsysCuda(NsysImport& job) {
    readCalls(job);
    readKernels(job);
    readGraphs(job);
    readCopies(job);
    readMemsets(job);
    readSyncs(job);
    readCpuFaults(job);
    readGpuFaults(job);
    readOverhead(job, "PROFILER_OVERHEAD");
    readOverhead(job, "CUPTI_ACTIVITY_KIND_OVERHEAD");
    for (auto& [id, events] : job.processes.all()) {
        events.finish();
    }
}

} // namespace wg
