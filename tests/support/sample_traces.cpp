#include "tests/support/sample_traces.h"

#include "core/storage/tables/sqlite.h"

#include <fmt/core.h>

#include <array>
#include <tuple>

namespace wg::test {

void writeNsysFile(const std::filesystem::path& path, const std::string& sql) {
    // 281475681353728 is pid 42 on machine 1, and 281475698130944 is pid 43.
    Database(path, Database::Mode::Write).execute(R"(
BEGIN;
CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'void scale<float>(float*)'), (2, 'scale'), (3, 'cudaLaunchKernel_v7000'),
    (4, 'cuMemcpyHtoD_v2'), (5, 'step'), (6, 'worker'), (7, 'PLANTED_TOKEN=must-not-be-copied');
CREATE TABLE META_DATA_CAPTURE(name, value);
INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'PLANTED_TOKEN=must-not-be-copied');
CREATE TABLE TARGET_INFO_SESSION_START_TIME(utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000);
CREATE TABLE TARGET_INFO_GPU(id, name, smCount);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Small GPU', 10), (1, 'Large GPU', 100);
CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 42), (0, 0, 43);
CREATE TABLE TARGET_INFO_NVTX_CUDA_STREAM(name, processId, streamId);
INSERT INTO TARGET_INFO_NVTX_CUDA_STREAM VALUES ('upload', 43, 7);
CREATE TABLE ThreadNames(nameId, globalTid);
INSERT INTO ThreadNames VALUES (6, 281475681353733);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, eventClass, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (-900, -800, 0, 281475681353733, 1, 3, 0),
    (-900, -800, 67, 281475681353733, 1, 3, 0), (0, 400, 1, 281475681353733, 2, 4, 0),
    (100, 200, 0, 281475698130950, 1, 3, 700);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(shortName, demangledName, globalPid, start, end, deviceId, contextId, streamId,
    correlationId, gridX, gridY, gridZ, blockX, blockY, blockZ);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (2, 1, 281475681353728, -500, 0, 0, 1, 7, 1, 8, 1, 1, 32, 1, 1),
    (2, 1, 281475698130944, 300, 1000, 0, 1, 7, 1, 8, 1, 1, 32, 1, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, contextId, streamId, correlationId, globalPid, bytes,
    copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (100, 300, 0, 1, 7, 2, 281475681353728, 64, 1, 0, 2),
    (400, 500, 0, 1, 0, NULL, 281475681353728, 4096, 12, 4, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, contextId, streamId, correlationId, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (2000, 2500, 0, 1, 7, 9, 281475681353728, 3);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(start, end, deviceId, contextId, streamId, correlationId, globalPid,
    eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (200, 2600, 0, 1, 7, 10, 281475681353728, 4294967295);
CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS(start, end, globalPid, deviceId, numberOfPageFaults);
INSERT INTO CUDA_UM_GPU_PAGE_FAULT_EVENTS VALUES (350, 400, 281475681353728, 0, 12);
CREATE TABLE CUDA_UM_CPU_PAGE_FAULT_EVENTS(start, globalPid);
INSERT INTO CUDA_UM_CPU_PAGE_FAULT_EVENTS VALUES (380, 281475681353728);
CREATE TABLE NVTX_EVENTS(start, end, eventType, globalTid, domainId, text, textId);
INSERT INTO NVTX_EVENTS VALUES (-1000, 3000, 59, 281475681353733, 0, NULL, 5), (0, NULL, 75, 281475681353733, 1, 'io', NULL),
    (10, 20, 60, 281475681353733, 1, 'load', NULL), (30, NULL, 34, 281475681353733, 0, 'here', NULL);
)" + sql + "; COMMIT");
}

std::string pyTorchTrace(const std::string& moreEvents, const std::string& moreKeys) {
    return R"({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "Test GPU", "numSms": 4}],
"traceEvents": [
{"ph": "X", "cat": "user_annotation", "name": "step", "pid": 42, "tid": 5, "ts": 1700000000000000, "dur": 1000},
{"ph": "X", "cat": "python_function", "name": "train.py(3): main", "pid": 42, "tid": 5, "ts": 1700000000000005, "dur": 900},
{"ph": "X", "cat": "cpu_op", "name": "aten::linear", "pid": 42, "tid": 5, "ts": 1700000000000010, "dur": 100},
{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 42, "tid": 5, "ts": 1700000000000020, "dur": 60},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 42, "tid": 5, "ts": 1700000000000030, "dur": 15,
 "args": {"correlation": 1}},
)" + moreEvents +
           R"x({"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 1700000000000050.001, "dur": 200.002,
 "args": {"device": 0, "stream": 7, "correlation": 1, "grid": [8, 1, 1], "block": [32, 2, 1]}},
{"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pageable -> Device)", "pid": 0, "tid": 7, "ts": 1700000000000300,
 "dur": 5, "args": {"device": 0, "stream": 7, "correlation": 2, "bytes": 4096}},
{"ph": "M", "name": "thread_name", "pid": 42, "tid": 5, "args": {"name": "thread 5 (main)"}}
])x" + moreKeys +
           "}\n";
}

std::string kernelEvent(const std::string& name, const std::string& ts, const std::string& dur,
                        const std::string& moreArgs) {
    return fmt::format(R"({{"ph": "X", "cat": "kernel", "name": "{}", "pid": 0, "tid": 7, "ts": {}, "dur": {},)"
                       "\n \"args\": {{{}\"device\": 0, \"stream\": 7}}}},\n",
                       name, ts, dur, moreArgs);
}

std::string ncuDetails() {
    std::string text =
        R"("ID","Process ID","Kernel Name","Block Size","Grid Size","CC","Section Name","Metric Name","Metric Unit",)"
        R"("Metric Value","Rule Name","Rule Type","Rule Description")"
        "\n";
    for (const auto& [id, blocks, duration] : {std::tuple(0, 64, "300.00"), {1, 128, "373.40"}}) {
        const std::string launch = fmt::format(
            R"x("{}","42","saxpy(int, float, float *, float *)","(256, 1, 1)","({}, 1, 1)","8.6","Section",)x", id,
            blocks);
        for (const auto& [metric, unit, value] : {std::array{"Duration", "usecond", duration},
                                                  {"Elapsed Cycles", "cycle", "505,649"},
                                                  {"Memory Throughput", "%", "91.50"},
                                                  {"Memory Throughput", "Gbyte/second", "232.65"},
                                                  {"Compute (SM) Throughput", "%", "20.00"},
                                                  {"Registers Per Thread", "register/thread", "10"},
                                                  {"Function Cache Configuration", "", "CachePreferNone"},
                                                  {"flop_count_sp.sum", "", "n/a"}}) {
            text += fmt::format("{}\"{}\",\"{}\",\"{}\",\n", launch, metric, unit, value);
        }
        text += launch + R"("","","","Access","OPT","<b>Coalesce</b> the loads.")"
                         "\n";
    }
    return text;
}

} // namespace wg::test
