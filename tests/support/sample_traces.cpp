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

std::string nsysDetails() {
    // 281475681353733 is thread 5 of pid 42, and 281475714908167 is thread 7 of pid 44, which never uses CUDA.
    return R"(
INSERT INTO StringIds VALUES (20, 'main'), (21, 'solve'), (22, '/bin/app'), (23, '0x7f00'), (24, '/lib/libcuda.so.1'),
    (25, 'read'), (26, 'MPI_Send'), (27, 'MPI_Bcast'), (28, 'MPI_Waitall'), (29, 'MPI_Init'), (30, 'cublasSgemm_v2'),
    (31, 'cudnnAddTensor'), (32, '/src/solver.c'), (33, 'grid'), (34, 'Parallel'), (35, 'train.py'),
    (36, 'aten::mm, op_id = 8'), (37, '&lt;module&gt;');
CREATE TABLE COMPOSITE_EVENTS(id INTEGER PRIMARY KEY, start, threadState, globalTid);
INSERT INTO COMPOSITE_EVENTS VALUES (1, 0, 1, 281475681353733), (2, 10, 7, 281475681353733), (3, 20, 0, 281475714908167),
    (4, 30, 1, 281475681353733);
CREATE TABLE SAMPLING_CALLCHAINS(id, symbol, module, unresolved, stackDepth, PRIMARY KEY (id, stackDepth));
INSERT INTO SAMPLING_CALLCHAINS VALUES (1, 20, 22, NULL, 1), (2, 23, 24, 1, 0), (1, 21, 22, NULL, 0), (2, 20, 22, 0, 1),
    (4, 21, 22, NULL, 0), (4, 20, 22, NULL, 1);
CREATE TABLE OSRT_API(start, end, eventClass, globalTid, nameId, callchainId);
INSERT INTO OSRT_API VALUES (500, 600, 27, 281475681353733, 25, 1), (700, 710, 27, 281475681353733, 25, 0);
CREATE TABLE OSRT_CALLCHAINS(id, symbol, module, stackDepth);
INSERT INTO OSRT_CALLCHAINS VALUES (1, 25, 22, 0), (1, 20, 22, 1);
CREATE TABLE CUBLAS_EVENTS(start, end, eventClass, globalTid, nameId);
INSERT INTO CUBLAS_EVENTS VALUES (-950, -750, 29, 281475681353733, 30);
CREATE TABLE CUDNN_EVENTS(start, end, eventClass, globalTid, nameId);
INSERT INTO CUDNN_EVENTS VALUES (800, 810, 28, 281475681353733, 31);
CREATE TABLE MPI_RANKS(globalTid, rank);
INSERT INTO MPI_RANKS VALUES (281475681353733, 3);
CREATE TABLE MPI_P2P_EVENTS(start, end, globalTid, textId, tag, remoteRank, size, requestHandle);
INSERT INTO MPI_P2P_EVENTS VALUES (900, 910, 281475681353733, 26, 0, 1, 256, 77);
CREATE TABLE MPI_COLLECTIVES_EVENTS(start, end, globalTid, textId, rootRank, size, recvSize);
INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (920, 930, 281475681353733, 27, 2, NULL, 64);
CREATE TABLE MPI_START_WAIT_EVENTS(start, end, globalTid, textId, requestHandle);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (940, 950, 281475681353733, 28, 77), (940, 950, 281475681353733, 28, 78);
CREATE TABLE MPI_OTHER_EVENTS(start, end, globalTid, textId);
INSERT INTO MPI_OTHER_EVENTS VALUES (960, 970, 281475681353733, 29);
CREATE TABLE CUPTI_ACTIVITY_KIND_OPENACC_DATA(start, end, globalTid, eventKind, lineNo, srcFile, funcName, bytes, varName);
INSERT INTO CUPTI_ACTIVITY_KIND_OPENACC_DATA VALUES (980, 990, 281475681353733, 5, 12, 32, 21, 4096, 33);
CREATE TABLE OPENMP_EVENT_KIND_PARALLEL(start, end, globalTid, nameId, parallelId);
INSERT INTO OPENMP_EVENT_KIND_PARALLEL VALUES (1000, 1010, 281475681353733, 34, 1);
ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD callchainId;
UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = 1 WHERE eventClass = 67;
CREATE TABLE CUDA_CALLCHAINS(id, symbol, module, unresolved, stackDepth, PRIMARY KEY (id, stackDepth));
INSERT INTO CUDA_CALLCHAINS VALUES (1, 23, 24, 1, 0), (1, 1, 22, NULL, 1), (1, 21, 22, NULL, 2), (1, 20, 22, NULL, 3);
CREATE TABLE TARGET_INFO_GPU_METRICS(typeId, metricId, metricName);
INSERT INTO TARGET_INFO_GPU_METRICS VALUES (281479271677953, 0, 'SMs Active [Throughput %]'),
    (281479271677953, 1, 'GPC Clock Frequency [MHz]'), (281479271677952, 0, 'SM Active');
CREATE TABLE GPU_METRICS(timestamp, typeId, metricId, value);
INSERT INTO GPU_METRICS VALUES (0, 281479271677953, 0, 80), (1, 281479271677953, 1, 1410000000), (2, 281479271677952, 0, 5);
CREATE TABLE NVTX_PAYLOAD_SCHEMAS(domainId, schemaId, payloadSize);
INSERT INTO NVTX_PAYLOAD_SCHEMAS VALUES (1, 1000, 16), (2, 1002, NULL), (2, 1003, 24);
CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES(domainId, schemaId, idx, flags, type, name, arrayOrUnionDetail, offset);
INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES (1, 1000, 0, NULL, 5, 'Peer rank', NULL, NULL),
    (1, 1000, 1, NULL, 22, 'Message size [bytes]', NULL, NULL), (2, 1002, 0, NULL, 1004, 'Thread state', NULL, NULL),
    (2, 1002, 1, NULL, 16, 'Frames count', NULL, 4), (2, 1002, 2, 48, 1003, 'Frames', 1, 8),
    (2, 1003, 0, NULL, 80, 'Function', NULL, NULL), (2, 1003, 1, NULL, 80, 'File', NULL, 8),
    (2, 1003, 2, NULL, 15, 'Line', NULL, 16);
CREATE TABLE NVTX_PAYLOAD_ENUMS(domainId, schemaId, size);
INSERT INTO NVTX_PAYLOAD_ENUMS VALUES (2, 1004, 4);
CREATE TABLE NVTX_PAYLOAD_ENUM_ENTRIES(domainId, schemaId, name, value);
INSERT INTO NVTX_PAYLOAD_ENUM_ENTRIES VALUES (2, 1004, 'Blocking Wait', 2);
ALTER TABLE NVTX_EVENTS ADD category;
ALTER TABLE NVTX_EVENTS ADD uint64Value;
ALTER TABLE NVTX_EVENTS ADD int64Value;
ALTER TABLE NVTX_EVENTS ADD doubleValue;
ALTER TABLE NVTX_EVENTS ADD jsonText;
ALTER TABLE NVTX_EVENTS ADD binaryData;
UPDATE NVTX_EVENTS SET category = 3, int64Value = -42 WHERE textId = 5;
UPDATE NVTX_EVENTS SET category = 3, doubleValue = 2.5 WHERE text = 'load';
UPDATE NVTX_EVENTS SET uint64Value = -2 WHERE text = 'here';
INSERT INTO NVTX_EVENTS(start, end, eventType, globalTid, domainId, text, textId, category, jsonText, binaryData) VALUES
    (0, NULL, 33, 281475681353733, 0, 'compute', NULL, 3, NULL, NULL),
    (0, NULL, 75, 281475681353733, 2, 'Python Periodic Sampling', NULL, NULL, NULL, NULL),
    (40, 50, 59, 281475681353733, 0, 'aten::mm, op_id = 7, sizes = [[2, 3]]', NULL, NULL, NULL, NULL),
    (60, 70, 59, 281475681353733, 0, NULL, 36, NULL, NULL, NULL),
    (80, 85, 59, 281475681353733, 1, 'as json', NULL, NULL, '[{"n": 1, "s": "ab\u0000"}, {"Named": {"n": [2]}}]', NULL),
    (90, 95, 59, 281475681353733, 1, 'as bytes', NULL, NULL, NULL,
     x'0100000000000000e80300000000000010000000000000002000000000000000ffffffff000000000010000000000000'),
    (100, NULL, 34, 281475681353733, 2, NULL, NULL, NULL,
     '{"Python Periodic Sampling": {"Thread state": "Running", "Frames": [{"Function": 21, "File": 35, "Line": 4}]}}', NULL),
    (110, NULL, 34, 281475681353733, 2, NULL, NULL, NULL, NULL, x')"
           "0100000000000000ea03000000000000200000000000000020000000000000000200000001000000"
           "250000000000000023000000000000000900000000000000');";
}

std::string nvprofDetails() {
    return R"(
INSERT INTO StringTable VALUES (20, '/src/solver.c'), (21, 'solve'), (22, 'solve_12_gpu'), (23, 'mm, seq = 4');
CREATE TABLE CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH(eventKind, threadId, lineNo, start, end, cuThreadId, srcFile, funcName,
    numGangs, kernelName);
INSERT INTO CUPTI_ACTIVITY_KIND_OPENACC_LAUNCH VALUES (4, 1, 12, 109500, 111500, 5, 20, 21, 64, 22);
CREATE TABLE CUPTI_ACTIVITY_KIND_OPENMP(eventKind, threadId, start, end, cuThreadId);
INSERT INTO CUPTI_ACTIVITY_KIND_OPENMP VALUES (5, 1, 120000, 121000, -2);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 130000, 2, 2, x'2a0000000500000000000000', 23, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER_DATA(flags, id, payloadKind, payload, color, category);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER_DATA VALUES (2, 2, 1, x'0000000000000000', 255, 0),
    (0, 1, 4, x'd6ffffffffffffff', 0, 3);
)";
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
