#include "core/import/nvprof/nvprof_cuda.h"

#include "core/import/common/cupti_columns.h"
#include "core/import/nvprof/nvprof_metrics.h"
#include "core/model/cuda_terms.h"

namespace wg {
namespace {

constexpr auto kNvprofMemsetColumns = std::to_array<Field<Transfer>>({
    {"memoryKind", &Transfer::destinationKind},
    {"graphId", &Transfer::graph},
    {"graphNodeId", &Transfer::graphNode},
});

void readCalls(NvprofImport& job, std::string_view tableKind, EventKind kind) {
    ForeignTable table = job.file.table(tableKind);
    const SpanColumns span(table);
    const Column callback = table.column("cbid");
    const Column thread = table.column("threadId");
    const Column correlation = table.column("correlationId");
    const Column returnValue = table.column("returnValue");
    std::unordered_map<std::int64_t, NameId> names;
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const auto [name, isNew] = names.try_emplace(row.integer(callback));
        if (isNew) {
            name->second = job.writer.name(kind, apiName(kind, name->first));
        }
        job.events.addCall(kind, span.read(row), name->second, row.uint32(thread), row.uint32(correlation),
                           row.maybeInteger(returnValue));
    });
}

void readKernels(NvprofImport& job) {
    const bool hasMetrics = hasNvprofMetrics(job.file);
    std::unordered_map<std::uint32_t, EventId> launches;
    for (const std::string_view kind : {"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"}) {
        ForeignTable table = job.file.table(kind);
        const WorkColumns works(table);
        const Column name = table.column("name");
        const RecordColumns<Launch> launch(table, kLaunchColumns);
        job.rows.forEach(table, [&](const ForeignRow& row) {
            const std::int64_t eventsBefore = job.writer.count();
            const GpuWork work = works.read(row);
            job.events.addKernel(work, job.names.name(EventKind::Kernel, row.integer(name)), launch.read(row));
            if (hasMetrics && job.writer.count() > eventsBefore) {
                launches[work.correlation] = static_cast<EventId>(job.writer.count() - 1);
            }
        });
    }
    if (hasMetrics) {
        importNvprofMetrics(job.file, launches, job.writer);
    }
    if (job.file.table("KERNEL").approximateRows() > 0) {
        job.writer.report({Severity::Note, "serialised_kernels",
                           "nvprof ran these kernels one at a time, as it does to collect metrics. Their overlap "
                           "and the gaps between them are not those of a normal run."});
    }
}

void readGraphs(NvprofImport& job) {
    ForeignTable table = job.file.table("GRAPH_TRACE");
    const WorkColumns work(table);
    const Column graph = table.column("graphId");
    job.rows.forEach(table,
                     [&](const ForeignRow& row) { job.events.addGraph(work.read(row), row.maybeInteger(graph)); });
}

void readCopies(NvprofImport& job, std::string_view tableKind) {
    ForeignTable table = job.file.table(tableKind);
    const WorkColumns work(table);
    const Column bytes = table.column("bytes");
    const RecordColumns<Transfer> copy(table, kMemcpyColumns);
    job.rows.forEach(table, [&](const ForeignRow& row) {
        job.events.addMemcpy(work.read(row), row.maybeInteger(bytes), copy.read(row));
    });
}

void readMemsets(NvprofImport& job) {
    ForeignTable table = job.file.table("MEMSET");
    const WorkColumns work(table);
    const Column bytes = table.column("bytes");
    const RecordColumns<Transfer> memset(table, kNvprofMemsetColumns);
    job.rows.forEach(table, [&](const ForeignRow& row) {
        job.events.addMemset(work.read(row), row.maybeInteger(bytes), memset.read(row));
    });
}

void readUnifiedMemory(NvprofImport& job) {
    // The kinds of migration are numbered like the directions of copies.
    constexpr std::int64_t kCpuFault = 3;
    constexpr std::int64_t kGpuFaults = 4;
    ForeignTable table = job.file.table("UNIFIED_MEMORY_COUNTER");
    const SpanColumns spans(table);
    const Column counterKind = table.column("counterKind");
    const Column value = table.column("value");
    const Column source = table.column("srcId");
    const Column destination = table.column("dstId");
    std::int64_t unread = 0;
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const TimeSpan span = spans.read(row);
        switch (const std::int64_t kind = row.integer(counterKind)) {
        case kHostToDevice:
        case kDeviceToDevice:
            job.events.addMigration(span, row.uint32(destination), kind, row.maybeInteger(value));
            break;
        case kDeviceToHost: job.events.addMigration(span, row.uint32(source), kind, row.maybeInteger(value)); break;
        // Its value is an address.
        case kCpuFault: job.events.addPageFaults({span.startNs, span.startNs}, {}, 1); break;
        case kGpuFaults: job.events.addPageFaults(span, row.uint32(source), row.maybeInteger(value)); break;
        default: ++unread;
        }
    });
    reportUnread(job.writer, unread, "record of thrashing, throttling or remote mapping",
                 "records of thrashing, throttling or remote mapping");
}

void readSyncs(NvprofImport& job) {
    ForeignTable table = job.file.table("SYNCHRONIZATION");
    const WorkColumns work(table);
    const Column type = table.column("type");
    const Column cudaEvent = table.column("cudaEventId");
    job.rows.forEach(table, [&](const ForeignRow& row) {
        job.events.addSync(work.read(row), row.integer(type), row.maybeInteger(cudaEvent));
    });
}

void readOverhead(NvprofImport& job) {
    ForeignTable table = job.file.table("OVERHEAD");
    const SpanColumns span(table);
    const Column kind = table.column("overheadKind");
    const ObjectColumns object(table);
    job.rows.forEach(table, [&](const ForeignRow& row) {
        job.events.addOverhead(span.read(row), row.integer(kind), object.read(row).thread);
    });
}

} // namespace

void readNvprofCuda(NvprofImport& job) {
    readCalls(job, "RUNTIME", EventKind::RuntimeCall);
    readCalls(job, "DRIVER", EventKind::DriverCall);
    readKernels(job);
    readGraphs(job);
    readCopies(job, "MEMCPY");
    readCopies(job, "MEMCPY2");
    readMemsets(job);
    readUnifiedMemory(job);
    readSyncs(job);
    readOverhead(job);
    job.events.finish();
}

} // namespace wg
