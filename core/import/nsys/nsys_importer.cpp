#include "core/import/nsys/nsys_importer.h"

#include "core/base/text.h"
#include "core/import/nsys/nsys_call_stacks.h"
#include "core/import/nsys/nsys_cuda.h"
#include "core/import/nsys/nsys_gpu_metrics.h"
#include "core/import/nsys/nsys_graph_nodes.h"
#include "core/import/nsys/nsys_library_calls.h"
#include "core/import/nsys/nsys_nvtx.h"
#include "core/import/nsys/nsys_omissions.h"
#include "core/import/nsys/nsys_processes.h"
#include "core/import/nsys/nsys_samples.h"
#include "core/import/nsys/nsys_tables.h"
#include "core/model/cuda_terms.h"

namespace wg {
namespace {

std::vector<std::string> eventTables() {
    std::vector<std::string> names = nsysLibraryCallTables();
    names.insert(names.end(), nsys_table::kAll.begin(), nsys_table::kAll.end());
    return names;
}

void describeSystem(NsysImport& job) {
    SessionInfo& info = job.writer.info();
    info.clockToEpochNs = job.table("TARGET_INFO_SESSION_START_TIME").firstValue("utcEpochNs");
    ForeignTable table = job.table("TARGET_INFO_SYSTEM_ENV");
    const Column name = table.column("name");
    const Column value = table.column("value");
    table.forEach([&](const ForeignRow& row) {
        if (row.text(name) == "NvDriverVersion") {
            info.driverVersion = validUtf8(row.text(value));
        } else if (row.text(name) == "CudaDriverVersion") {
            info.driverCudaVersion = unlessZero(row.integer(value));
        }
    });
}

} // namespace

void importNsys(const std::filesystem::path& database, const ImportJob& job) {
    const Database file(database, Database::Mode::ReadForeign, job.input.string());
    ForeignStrings strings(file, "SELECT value FROM StringIds WHERE id = ?");
    NsysImport nsys{.database = file,
                    .writer = job.writer,
                    .scratchFolder = job.scratchFolder,
                    .rows = CountedRows(file, eventTables(), job.progress),
                    .strings = strings,
                    .names = ForeignNames(strings, job.writer),
                    .processes = NsysProcesses(job.writer)};
    job.writer.checkRoomFor(nsys.rows.total());
    describeSystem(nsys);
    readNsysCuda(nsys);
    readNsysCallStacks(nsys);
    readNsysNvtx(nsys);
    readNsysGraphNodes(nsys);
    // Calls of the OS and samples also come from shells and helpers, which have no devices.
    const std::map<std::int64_t, NsysGpu> gpus = readNsysGpus(nsys);
    readNsysLibraryCalls(nsys);
    readNsysSamples(nsys);
    readNsysGpuMetrics(nsys, gpus);
    describeNsysProcesses(nsys);
    reportNsysOmissions(nsys, eventTables());
}

} // namespace wg
