#include "core/import/nsys/nsys_processes.h"

namespace wg {
namespace {

void nameThreads(NsysImport& job) {
    ForeignTable table = job.table("ThreadNames");
    const Column globalTid = table.column("globalTid");
    const Column name = table.column("nameId");
    table.forEach([&](const ForeignRow& row) {
        const GlobalId id = globalIdIn(row, globalTid);
        if (const CuptiEvents* events = job.processes.find(id)) {
            if (const ScopedId thread(events->process(), id.thread());
                !job.writer.catalog().threadNames.contains(thread)) {
                job.writer.nameThread(thread, job.strings.text(row.maybeInteger(name)));
            }
        }
    });
}

/// Visits each row of a process that has events with its description, to change it.
template <typename Change>
void changeProcesses(NsysImport& job, ForeignTable& table, std::string_view idColumn, Change change) {
    const Column id = table.column(idColumn);
    table.forEach([&](const ForeignRow& row) {
        if (const CuptiEvents* events = job.processes.find(globalIdIn(row, id))) {
            Process process = job.writer.catalog().process(events->process());
            change(row, process);
            job.writer.describeProcess(events->process(), std::move(process));
        }
    });
}

void nameProcesses(NsysImport& job) {
    ForeignTable table = job.table("PROCESSES");
    const Column name = table.column("name");
    changeProcesses(job, table, "globalPid",
                    [&](const ForeignRow& row, Process& process) { process.command = row.text(name); });
}

void readRanks(NsysImport& job) {
    ForeignTable table = job.table("MPI_RANKS");
    const Column rank = table.column("rank");
    changeProcesses(job, table, "globalTid",
                    [&](const ForeignRow& row, Process& process) { process.rank = row.maybeInteger(rank); });
}

/// Visits each stream of a process that has events, with its name if the table has one.
template <typename Visit>
void forEachStream(NsysImport& job, std::string_view tableName, std::string_view streamColumn, Visit visit) {
    const auto processesByPid = job.processes.byPid();
    ForeignTable table = job.table(tableName);
    const Column pid = table.column("processId");
    const Column stream = table.column(streamColumn);
    const Column name = table.column("name");
    table.forEach([&](const ForeignRow& row) {
        for (auto [entry, end] = processesByPid.equal_range(row.integer(pid)); entry != end; ++entry) {
            visit(ScopedId(entry->second, row.integer(stream)), row.text(name));
        }
    });
}

void describeStreams(NsysImport& job) {
    const auto markDefault = [&](ScopedId stream, std::string_view /*name*/) { job.writer.markDefaultStream(stream); };
    forEachStream(job, "TARGET_INFO_CUDA_CONTEXT_INFO", "nullStreamId", markDefault);
    forEachStream(job, "TARGET_INFO_CUDA_NULL_STREAM", "streamId", markDefault);
    forEachStream(job, "TARGET_INFO_NVTX_CUDA_STREAM", "streamId",
                  [&](ScopedId stream, std::string_view name) { job.writer.nameStream(stream, name); });
}

} // namespace

void describeNsysProcesses(NsysImport& job) {
    nameThreads(job);
    nameProcesses(job);
    readRanks(job);
    describeStreams(job);
}

} // namespace wg
