// What Nsight Systems and nvprof record beside CUDA: samples, library calls, metrics over time and NVTX payloads.
#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"

#include <fmt/core.h>

namespace wg::test {
namespace {

constexpr const char* kImported = "details.wgdb";

void importDetails(const char* file) {
    const Outcome outcome = warpglass({"import", file, "-o", kImported, "--force"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    fs::remove(file);
}

void importNsysDetails(const std::string& sql = {}) {
    writeNsysFile("nsys", nsysDetails() + sql);
    importDetails("nsys");
}

void importNvprofDetails(const std::string& sql = {}) {
    writeNvprofFile("nvprof", nvprofDetails() + sql);
    importDetails("nvprof");
}

/// As "key|value;key|value", by key.
std::string argumentsNamed(std::string_view view, std::string_view name) {
    return query(kImported,
                 fmt::format("SELECT key, a.value FROM {} e JOIN args a ON a.event = e.id WHERE e.name = '{}' "
                             "ORDER BY start_ns, key",
                             view, name));
}

std::string nativeSamples() {
    return query(
        kImported,
        "SELECT name, depth, coalesce(nullif(function, ''), '?'), module FROM samples JOIN stacks USING (stack) "
        "WHERE language = 'native' ORDER BY time_ns, depth");
}

std::string unreadNotes() {
    return query(kImported, "SELECT message FROM diagnostics WHERE code = 'records_not_read'");
}

TEST(NsysDetails, SamplesHaveStatesAndShareTheirStacks) {
    importNsysDetails();
    EXPECT_EQ(
        query(
            kImported,
            "SELECT process, thread, name, coalesce(state, '?'), stack IS NULL FROM samples ORDER BY time_ns LIMIT 3"),
        "42|5|solve|running|0;42|5|(unnamed)|waiting|0;44|7|(unnamed)|?|1");
    EXPECT_THAT(nativeSamples(),
                testing::StartsWith("solve|0|solve|/bin/app;solve|1|main|/bin/app;(unnamed)|0|?|/lib/libcuda.so.1;"));
    EXPECT_EQ(query(kImported,
                    "SELECT count(DISTINCT stack) FROM samples JOIN stacks USING (stack) WHERE language = 'native'"),
              "2");
}

TEST(NsysDetails, ChainsNeedNoIndex) {
    importNsysDetails();
    const std::string expected = nativeSamples();
    importNsysDetails("CREATE TABLE plain AS SELECT * FROM SAMPLING_CALLCHAINS; DROP TABLE SAMPLING_CALLCHAINS;"
                      "ALTER TABLE plain RENAME TO SAMPLING_CALLCHAINS");
    EXPECT_EQ(nativeSamples(), expected);
}

TEST(NsysDetails, PythonSamplesComeFromJsonOrBytes) {
    importNsysDetails();
    EXPECT_EQ(query(kImported,
                    "SELECT name, state IS NULL, file, line FROM samples JOIN stacks USING (stack) WHERE language = "
                    "'python' ORDER BY time_ns"),
              "solve|1|train.py|4;<module>|1|train.py|9");
    importNsysDetails("UPDATE NVTX_EVENTS SET jsonText = NULL, binaryData = NULL");
    EXPECT_THAT(unreadNotes(), testing::AllOf(HasSubstr("2 Python samples"), HasSubstr("--include-blobs")));
    EXPECT_EQ(query(kImported, "SELECT name FROM marks"), "here");
}

TEST(NsysDetails, EachLibrarysCallsAreReadOnce) {
    importNsysDetails();
    EXPECT_EQ(query(kImported, "SELECT library, name FROM library_calls ORDER BY start_ns"),
              "cublas|cublasSgemm;os|read;os|read;cudnn|cudnnAddTensor;mpi|MPI_Send;mpi|MPI_Bcast;mpi|MPI_Waitall;"
              "mpi|MPI_Init;openacc|acc_enqueue_upload@solver.c:12;openmp|Parallel");
    EXPECT_EQ(query(kImported,
                    "SELECT function FROM library_calls JOIN stacks USING (stack) WHERE library = 'os' ORDER BY depth"),
              "read;main");
    EXPECT_EQ(argumentsNamed("library_calls", "MPI_Send"), "remoteRank|1;size|256;tag|0");
    EXPECT_EQ(argumentsNamed("library_calls", "MPI_Bcast"), "recvSize|64;rootRank|2");
    EXPECT_EQ(argumentsNamed("library_calls", "acc_enqueue_upload@solver.c:12"),
              "bytes|4096;funcName|solve;lineNo|12;srcFile|/src/solver.c;varName|grid");
    EXPECT_EQ(query(kImported, "SELECT process, rank FROM processes WHERE rank IS NOT NULL"), "42|3");
    EXPECT_EQ(unreadNotes(), "");
}

TEST(NsysDetails, MpiRequestsLeadToWhatCompletedThem) {
    // Handle 5 is used three times: by a request that is tested twice, and then by two that share it.
    importNsysDetails(R"(
INSERT INTO StringIds VALUES (90, 'MPI_Isend'), (91, 'MPI_Test'), (92, 'MPI_Ibcast');
INSERT INTO MPI_P2P_EVENTS (start, end, globalTid, textId, requestHandle) VALUES (2000, 2001, 281475681353733, 90, 5),
    (2030, 2032, 281475681353733, 90, 5), (2040, 2043, 281475681353733, 90, 5), (2045, 2046, 281475714908167, 90, 6);
ALTER TABLE MPI_COLLECTIVES_EVENTS ADD requestHandle;
INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (2044, 2048, 281475681353733, 92, 0, 8, 8, 6);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (2010, 2015, 281475681353733, 91, 5), (2020, 2026, 281475681353733, 91, 5),
    (2050, 2057, 281475681353733, 28, 5), (2050, 2057, 281475681353733, 28, 5), (2050, 2057, 281475681353733, 28, 6);)");
    EXPECT_EQ(query(kImported, "SELECT a.name, a.duration_ns, b.name, b.duration_ns FROM links JOIN library_calls a ON "
                               "a.id = from_event JOIN library_calls b ON b.id = to_event WHERE kind = 'mpi_request' "
                               "ORDER BY a.start_ns"),
              "MPI_Isend|1|MPI_Test|6;MPI_Isend|2|MPI_Waitall|7;MPI_Isend|3|MPI_Waitall|7;MPI_Ibcast|4|MPI_Waitall|7");
}

TEST(NsysDetails, ABacktraceStartsAtTheCallerWhereverItsIdsStart) {
    for (const char* sql : {"", "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = callchainId - 1"}) {
        importNsysDetails(sql);
        EXPECT_EQ(query(kImported,
                        "SELECT correlation, function FROM wg_call_stacks JOIN stacks USING (stack) ORDER BY depth"),
                  "1|solve;1|main");
    }
}

TEST(NsysDetails, GpuMetricsGoOnceToADeviceThatIsThatGpu) {
    const std::string counters =
        "SELECT c.name, coalesce(unit, ''), CAST(value AS INTEGER), process, device, d.name FROM counters c "
        "JOIN devices d USING (process, device) ORDER BY start_ns";
    // Each process also sees the other's GPU, as its device 1.
    importNsysDetails(
        "INSERT INTO TARGET_INFO_CUDA_DEVICE(rowid, gpuId, cudaId, pid) VALUES (-1, 0, 1, 42), (-2, 1, 1, 43)");
    EXPECT_EQ(query(kImported, counters),
              "SMs Active|%|80|42|0|Large GPU;GPC Clock Frequency|MHz|1410|42|0|Large GPU;SM Active||5|43|0|Small GPU");
    importNsysDetails("DELETE FROM TARGET_INFO_CUDA_DEVICE WHERE pid = 43");
    EXPECT_THAT(query(kImported, counters), testing::EndsWith("SM Active||5|0|0|Small GPU"));
}

TEST(NsysDetails, PayloadsAndCategoriesAreArguments) {
    importNsysDetails();
    EXPECT_EQ(argumentsNamed("ranges", "step"), "category|compute;payload|-42");
    EXPECT_EQ(argumentsNamed("ranges", "load"), "category|3;payload|2.5");
    EXPECT_EQ(argumentsNamed("marks", "here"), "payload|18446744073709551614");
    EXPECT_EQ(argumentsNamed("ranges", "as json"), "n|1;n (2)|[2];s|ab");
    EXPECT_EQ(argumentsNamed("ranges", "as bytes"), "Message size [bytes]|4096;Peer rank|-1");
    EXPECT_EQ(argumentsNamed("ranges", "aten::mm"), "op_id|7;sizes|[[2,3]];op_id|8");
}

TEST(NsysDetails, ADamagedPayloadKeepsWhatCanBeRead) {
    importNsysDetails("UPDATE NVTX_PAYLOAD_SCHEMA_ENTRIES SET offset = 12 WHERE name LIKE 'Message%';"
                      "UPDATE NVTX_EVENTS SET jsonText = '{\"cut' WHERE text = 'as json';"
                      "UPDATE NVTX_EVENTS SET jsonText = printf('%.50000c%.50000c', '[', ']') WHERE text = 'load'");
    EXPECT_EQ(argumentsNamed("ranges", "as bytes"), "Peer rank|-1");
    EXPECT_EQ(argumentsNamed("ranges", "as json"), "payload|{\"cut");
    EXPECT_THAT(unreadNotes(), HasSubstr("1 NVTX payload"));
}

TEST(NsysDetails, WhatIsLeftOutIsCounted) {
    importNsysDetails("UPDATE MPI_OTHER_EVENTS SET end = NULL; UPDATE COMPOSITE_EVENTS SET start = NULL WHERE id = 1;"
                      "UPDATE GPU_METRICS SET timestamp = NULL WHERE value = 5;"
                      "INSERT INTO OSRT_API VALUES (-50000, -50000, 31, 281475681353733, 25, 0);"
                      "CREATE TABLE SCHED_EVENTS(start); INSERT INTO SCHED_EVENTS VALUES (1), (2)");
    EXPECT_EQ(query(kImported, "SELECT sum(count) FROM diagnostics WHERE code = 'untimed'"), "3");
    EXPECT_THAT(unreadNotes(), testing::AllOf(HasSubstr("1 profiler notice"), HasSubstr("2 context switch records")));
}

TEST(NvprofDetails, DirectivesAreLibraryCalls) {
    importNvprofDetails("INSERT INTO CUPTI_ACTIVITY_KIND_OPENMP VALUES (1, 1, 0, 0, 5)");
    EXPECT_EQ(query(kImported, "SELECT library, name, thread FROM library_calls ORDER BY start_ns"),
              "openacc|acc_enqueue_launch@solver.c:12|5;openmp|omp_wait_barrier|4294967294");
    EXPECT_EQ(argumentsNamed("library_calls", "acc_enqueue_launch@solver.c:12"),
              "funcName|solve;kernelName|solve_12_gpu;lineNo|12;numGangs|64;srcFile|/src/solver.c");
    EXPECT_EQ(query(kImported, "SELECT function, line FROM library_calls JOIN stacks USING (stack)"), "solve|12");
    EXPECT_EQ(warningsOf(kImported), "untimed");
}

TEST(NvprofDetails, MarkersHavePayloadsCategoriesAndPlainNames) {
    importNvprofDetails();
    EXPECT_EQ(argumentsNamed("ranges", "step"), "category|3;payload|-42");
    EXPECT_EQ(argumentsNamed("marks", "mm"), "seq|4");
    importNvprofDetails("UPDATE CUPTI_ACTIVITY_KIND_MARKER_DATA SET payloadKind = 1");
    EXPECT_EQ(argumentsNamed("marks", "mm"), "payload|0;seq|4");
}

} // namespace
} // namespace wg::test
