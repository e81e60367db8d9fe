#include "core/import/nsys/nsys_importer.h"

#include "core/base/text.h"
#include "core/import/nsys/nsys_call_stacks.h"
#include "core/import/nsys/nsys_cuda.h"
#include "core/import/nsys/nsys_gpu_metrics.h"
#include "core/import/nsys/nsys_library_calls.h"
#include "core/import/nsys/nsys_nvtx.h"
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

void reportUnreadTables(NsysImport& job) {
    const auto report = [&](std::string_view noun, std::initializer_list<std::string_view> tables) {
        std::int64_t rows = 0;
        for (const std::string_view name : tables) {
            rows += job.table(name).approximateRows();
        }
        reportUnread(job.writer, rows, noun, std::string(noun) + 's');
    };
    report("context switch record", {"SCHED_EVENTS", "GPU_CONTEXT_SWITCH_EVENTS"});
    report("system call", {"SYSCALL"});
    report("UCX call", {"UCP_SUBMIT_EVENTS", "UCP_PROGRESS_EVENTS", "UCP_EVENTS"});
    report("GPU memory record", {"CUDA_GPU_MEMORY_USAGE_EVENTS", "CUDA_GPU_MEMORY_POOL_EVENTS"});
    report("graphics or video call",
           {"OPENGL_API", "VULKAN_API", "DX12_API", "NVVIDEO_ENCODER_API", "NVVIDEO_DECODER_API", "NVVIDEO_JPEG_API"});
    report("CPU or network counter reading", {"PMU_EVENTS", "SOC_METRICS", "NET_NIC_METRIC", "NET_IB_SWITCH_METRIC"});
    // An export may repeat its GPU metrics there.
    if (job.table(nsys_table::kGpuMetrics).approximateRows() == 0) {
        report("generic event", {"GENERIC_EVENTS"});
    }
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
    readNsysCuda(nsys);
    readNsysCallStacks(nsys);
    readNsysNvtx(nsys);
    // Calls of the OS and samples also come from shells and helpers, which have no devices.
    const std::map<std::int64_t, NsysGpu> gpus = readNsysGpus(nsys);
    readNsysLibraryCalls(nsys);
    readNsysSamples(nsys);
    readNsysGpuMetrics(nsys, gpus);
    describeNsysProcesses(nsys);
    describeSystem(nsys);
    reportUnreadTables(nsys);
}

} // namespace wg
