#include "core/import/nvprof/nvprof_directives.h"

#include "core/import/common/openacc_columns.h"

namespace wg {
namespace {

/// By `CUpti_OpenMpEventKind`.
std::string_view openMpEventName(std::int64_t kind) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"omp_unknown", "omp_parallel", "omp_task", "omp_thread", "omp_idle", "omp_wait_barrier", "omp_wait_taskwait"});
    return kind > 0 && kind < std::ssize(kNames) ? kNames[static_cast<std::size_t>(kind)] : kNames.front();
}

/// Visits each timed row with its span and its thread's track.
template <typename Visit>
void forEachDirective(NvprofImport& job, ForeignTable& table, std::string_view library, Visit visit) {
    const SpanColumns spans(table);
    // `threadId` is the runtime's own numbering. This is the one that calls of CUDA have.
    const Column thread = table.column("cuThreadId");
    job.rows.forEach(table, [&](const ForeignRow& row) {
        if (const TimeSpan span = spans.read(row); span.startNs > 0) {
            visit(row, span, job.events.threadTrack(row.uint32(thread), library));
        } else {
            job.writer.addUntimed(EventKind::LibraryCall);
        }
    });
}

} // namespace

void readNvprofDirectives(NvprofImport& job) {
    for (const std::string_view name : kOpenAccTables) {
        ForeignTable table(job.file.database(), std::string(name));
        OpenAccColumns calls(table, job.file.strings(), job.writer);
        forEachDirective(job, table, kOpenAccLibrary,
                         [&](const ForeignRow& row, TimeSpan span, TrackId track) { calls.addCall(row, span, track); });
    }
    ForeignTable openMp = job.file.table("OPENMP");
    const Column kind = openMp.column("eventKind");
    forEachDirective(job, openMp, kOpenMpLibrary, [&](const ForeignRow& row, TimeSpan span, TrackId track) {
        const NameId name = job.writer.name(EventKind::LibraryCall, openMpEventName(row.integer(kind)));
        job.writer.add({.kind = EventKind::LibraryCall, .span = span, .track = track, .name = name});
    });
}

} // namespace wg
