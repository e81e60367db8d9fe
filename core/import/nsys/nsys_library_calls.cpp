#include "core/import/nsys/nsys_library_calls.h"

#include "core/import/common/openacc_columns.h"
#include "core/import/nsys/nsys_call_chains.h"
#include "core/import/nsys/nsys_mpi_requests.h"

namespace wg {
namespace {

struct LibraryTable {
    std::string name;
    std::string_view library;
    std::string_view nameColumn = "nameId";
    /// Handles of requests and ids of tasks are left out: they differ for nearly every call.
    std::vector<std::string_view> arguments;
    std::string_view chainTable;
    /// Whether a call has a row for each of its requests.
    bool repeatsCalls = false;
};

std::vector<LibraryTable> libraryTables() {
    std::vector<LibraryTable> tables{
        {.name = "OSRT_API", .library = "os", .chainTable = "OSRT_CALLCHAINS"},
        {.name = "CUBLAS_EVENTS", .library = "cublas"},
        {.name = "CUDNN_EVENTS", .library = "cudnn"},
        {.name = "MPI_P2P_EVENTS",
         .library = "mpi",
         .nameColumn = "textId",
         .arguments = {"size", "remoteRank", "tag", "commHandle"}},
        {.name = "MPI_COLLECTIVES_EVENTS",
         .library = "mpi",
         .nameColumn = "textId",
         .arguments = {"size", "recvSize", "rootRank", "commHandle"}},
        {.name = "MPI_START_WAIT_EVENTS", .library = "mpi", .nameColumn = "textId", .repeatsCalls = true},
        {.name = "MPI_OTHER_EVENTS", .library = "mpi", .nameColumn = "textId"},
    };
    for (const char* kind : {"THREAD", "PARALLEL", "SYNC_REGION_WAIT", "SYNC_REGION", "TASK", "MASTER", "REDUCTION",
                             "TASK_CREATE", "TASK_SCHEDULE", "CANCEL", "MUTEX_WAIT", "CRITICAL_SECTION",
                             "MUTEX_RELEASED", "LOCK_INIT", "LOCK_DESTROY", "WORKSHARE", "DISPATCH", "FLUSH"}) {
        tables.push_back({.name = std::string("OPENMP_EVENT_KIND_") + kind,
                          .library = kOpenMpLibrary,
                          .arguments = {"kind", "count"}});
    }
    return tables;
}

/// nsys notes among a library's calls when it began to trace them. With a delayed capture, that is long before
/// anything else in the file.
bool isStartNoticeBeforeCapture(std::int64_t eventClass, TimeSpan span) {
    enum : std::uint8_t { OsStart = 31, CudnnStart = 33, CublasStart = 35, OpenAccStart = 45, OpenMpStart = 79 };
    constexpr auto kStarts = std::to_array<std::int64_t>({OsStart, CudnnStart, CublasStart, OpenAccStart, OpenMpStart});
    return span.startNs < 0 && std::ranges::count(kStarts, eventClass) > 0;
}

/// Visits each timed row with its span and its thread's track. Returns how many notices it left out.
template <typename Visit>
std::int64_t forEachLibraryCall(NsysImport& job, ForeignTable& table, std::string_view library, Visit visit) {
    const SpanColumns spans(table);
    const Column thread = table.column("globalTid");
    const Column eventClass = table.column("eventClass");
    std::int64_t notices = 0;
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const std::optional<TimeSpan> span = spans.readIfTimed(row);
        if (!span) {
            job.writer.addUntimed(EventKind::LibraryCall);
        } else if (isStartNoticeBeforeCapture(row.integer(eventClass), *span)) {
            ++notices;
        } else {
            visit(row, *span, job.processes.threadTrack(globalIdIn(row, thread), library));
        }
    });
    return notices;
}

/// Returns how many notices it left out.
std::int64_t readLibraryTable(NsysImport& job, const LibraryTable& source, NsysMpiRequests& requests) {
    ForeignTable table = job.table(source.name);
    if (!table.exists()) {
        return 0;
    }
    NsysCallChains chains(job, source.chainTable);
    const Column name = table.column(source.nameColumn);
    const Column chainId = table.column("callchainId");
    const Column request = table.column("requestHandle");
    const ArgumentColumns argumentColumns(table, source.arguments);
    Arguments arguments;
    std::unordered_map<TrackId, std::pair<Event, std::optional<EventId>>> lastCalls;
    return forEachLibraryCall(job, table, source.library, [&](const ForeignRow& row, TimeSpan span, TrackId track) {
        const Event call{.kind = EventKind::LibraryCall,
                         .span = span,
                         .track = track,
                         .name = job.names.name(EventKind::LibraryCall, row.maybeInteger(name)),
                         .stack = chains.find(row.maybeInteger(chainId)).stack};
        auto& [lastCall, id] = lastCalls[track];
        if (!source.repeatsCalls || std::exchange(lastCall, call) != call) {
            arguments.clear();
            argumentColumns.addTo(arguments, row);
            id = job.writer.add(call, arguments);
        }
        if (const MaybeInt handle = row.maybeInteger(request); handle && id) {
            requests.add(call, *id, *handle);
        }
    });
}

} // namespace

std::vector<std::string> nsysLibraryCallTables() {
    std::vector<std::string> names(kOpenAccTables.begin(), kOpenAccTables.end());
    std::ranges::transform(libraryTables(), std::back_inserter(names), &LibraryTable::name);
    return names;
}

void readNsysLibraryCalls(NsysImport& job) {
    std::int64_t notices = 0;
    NsysMpiRequests requests(job.writer);
    for (const LibraryTable& source : libraryTables()) {
        notices += readLibraryTable(job, source, requests);
    }
    requests.link();
    for (const std::string_view name : kOpenAccTables) {
        ForeignTable table = job.table(name);
        OpenAccColumns calls(table, job.strings, job.writer);
        notices +=
            forEachLibraryCall(job, table, kOpenAccLibrary, [&](const ForeignRow& row, TimeSpan span, TrackId track) {
                calls.addCall(row, span, track);
            });
    }
    reportUnread(job.writer, notices, "profiler notice from before the capture",
                 "profiler notices from before the capture");
}

} // namespace wg
