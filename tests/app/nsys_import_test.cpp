#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::Not;

TEST(Nsys, ProcessesKeepTheirOwnIdsAndGpus) {
    writeNsysFile("a");
    ASSERT_THAT(warpglass({"import", "a", "-o", "s.wgdb"}).err, Not(HasSubstr("warning")));
    EXPECT_EQ(query("s.wgdb", "SELECT k.process, k.name, k.start_ns, c.name, c.thread, c.return_code, d.name "
                              "FROM kernels k JOIN api_calls c USING (process, correlation) JOIN devices d USING "
                              "(process, device) ORDER BY 1"),
              "42|void scale<float>(float*)|500|cudaLaunchKernel|5|0|Large GPU;"
              "43|void scale<float>(float*)|1300|cudaLaunchKernel|6|700|Small GPU");
    EXPECT_EQ(query("s.wgdb", "SELECT name, api FROM api_calls WHERE correlation = 2"), "cuMemcpyHtoD|driver");
    EXPECT_EQ(query("s.wgdb", "SELECT bytes, source_kind, destination_kind FROM memcpys"), "64|pageable|device");
    EXPECT_EQ(query("s.wgdb", "SELECT name, domain FROM ranges UNION ALL SELECT name, domain FROM marks"),
              "step|;load|io;here|");
    EXPECT_EQ(query("s.wgdb", "SELECT name FROM threads UNION ALL SELECT name FROM syncs"),
              "worker;Stream synchronize");
    EXPECT_EQ(query("s.wgdb", "SELECT process, stream, name FROM streams"), "43|7|upload");
}

TEST(Nsys, GraphsAreWorkAndMigrationsAreCountedApart) {
    writeNsysFile("a");
    EXPECT_EQ(summaryOf("a")["totals"], R"({"kernels": 2, "kernel_ns": 1200, "memcpys": 1, "memcpy_ns": 200,
        "memcpy_bytes": 64, "memsets": 0, "api_calls": 3, "ranges": 2, "graphs": 1, "operators": 0, "migrations": 1,
        "migration_bytes": 4096, "page_faults": 13, "untimed": 0, "gpu_busy_ns": 1900, "wall_ns": 4000})"_json);
}

TEST(Nsys, TablesAndColumnsMayBeAbsent) {
    writeNsysFile("a", "DROP TABLE TARGET_INFO_GPU; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE NVTX_EVENTS;"
                       "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN demangledName");
    EXPECT_EQ(summaryOf("a")["kernels"][0]["name"], "scale");
    writeNsysFile("b", "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;"
                       "DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE");
    EXPECT_THAT(warpglass({"summary", "b"}).err, HasSubstr("--trace"));
}

TEST(Nsys, TheEnvironmentReachesNoSessionOrExport) {
    writeNsysFile("a");
    ASSERT_THAT(readFile("a"), HasSubstr("PLANTED_TOKEN"));
    for (const char* output : {"o.wgdb", "o.json", "o.csv"}) {
        ASSERT_EQ(warpglass({"export", "a", "-o", output}).status, 0);
        EXPECT_THAT(readFile(output), Not(HasSubstr("PLANTED_TOKEN")));
    }
    warpglass({"import", "a", "-o", "s.wgdb"});
    EXPECT_THAT(readFile("s.wgdb"), testing::AllOf(HasSubstr("worker"), Not(HasSubstr("PLANTED_TOKEN"))));
}

TEST(Nsys, AReportGoesThroughTheUsersNsys) {
    writeNsysFile("exported");
    fs::create_directories("bin");
    fs::create_directories("in");
    writeFile("in/my run.nsys-rep", "NVIDIA Tegra Profiler Report 1");
    const std::string path = "PATH=" + fs::absolute("bin").string();
    const auto summariseWith = [&](const std::string& script) {
        writeFile("bin/nsys", "#!/bin/sh\n" + script);
        fs::permissions("bin/nsys", fs::perms::owner_all);
        return warpglass({"summary", "in/my run.nsys-rep"}, {path});
    };
    EXPECT_THAT(warpglass({"summary", "in/my run.nsys-rep"}, {path}).err,
                HasSubstr("nsys export --type sqlite 'in/my run.nsys-rep'"));
    const std::string copy = "/bin/cp " + fs::absolute("exported").string() + " \"$5\"\n";
    EXPECT_THAT(summariseWith(copy + "echo Too new; exit 1").err, HasSubstr("Too new"));
    EXPECT_THAT(summariseWith(copy).out, HasSubstr("2 kernels"));
    EXPECT_THAT(listing("in"), testing::ElementsAre("my run.nsys-rep"));
    for (const char* onlyIf : {R"([ "$6" = --include-blobs ])", R"([ "$6" != --include-blobs ])"}) {
        fs::remove_all(std::getenv("XDG_CACHE_HOME"));
        EXPECT_THAT(summariseWith(onlyIf + (" && " + copy)).out, HasSubstr("2 kernels")) << onlyIf;
    }
}

TEST(Nsys, OsCallsLongBeforeCudaStartsHideNoFinding) {
    const auto rulesOf = [](const std::string& file) {
        std::string rules;
        const json analysis = json::parse(warpglass({"analyze", file, "--format", "json"}).out);
        for (const json& finding : analysis["findings"]) {
            rules += finding["rule"].get<std::string>() + ';';
        }
        return rules;
    };
    const std::string slowHostCode = R"(
        INSERT INTO NVTX_EVENTS VALUES (3000, 980000, 59, 281475681353733, 0, 'parse', NULL);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (990000, 990100, 0, 281475681353733, 20, 3, 0);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
            VALUES (2, 1, 281475681353728, 990200, 990900, 0, 1, 7, 20, 8, 1, 1, 32, 1, 1);)";
    writeNsysFile("plain", slowHostCode);
    writeNsysFile("wide", slowHostCode + R"(
        CREATE TABLE OSRT_API(start, end, globalTid, nameId);
        INSERT INTO OSRT_API VALUES (-5000000000, -4000000000, 281475681353733, 3))");
    EXPECT_GT(summaryOf("wide")["totals"]["wall_ns"], 5'000'000'000);
    EXPECT_NE(rulesOf("plain"), "");
    EXPECT_EQ(rulesOf("wide"), rulesOf("plain"));
    EXPECT_THAT(warpglass({"analyze", "wide"}).out, HasSubstr("5.000 s come before the"));
}

TEST(UnifiedMemory, NvprofCountersBecomeMigrationsAndFaults) {
    writeNvprofFile("a",
                    "CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER(counterKind, value, start, end, srcId, "
                    "dstId, processId);"
                    "INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 4096, 120000, 121000, 0, 0, 42),"
                    "(2, 8192, 122000, 123000, 0, 0, 42), (3, 4198400, 124000, 0, 0, 0, 42), "
                    "(4, 7, 125000, 126000, 0, 0, 42)");
    const json totals = summaryOf("a")["totals"];
    EXPECT_EQ(totals["memcpys"], 1);
    EXPECT_EQ(totals["migrations"], 2);
    EXPECT_EQ(totals["migration_bytes"], 12288);
    EXPECT_EQ(totals["page_faults"], 8);
    EXPECT_EQ(totals["untimed"], 0);
}

} // namespace
} // namespace wg::test
