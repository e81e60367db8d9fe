// `export` and `query`.
#include "core/import/common/cupti_events.h"
#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::Not;

TEST(Export, JsonComesBackWithItsProcessesWarningsAndTotals) {
    writeNsysFile("a", "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(globalPid, start, end) VALUES (281475681353728, 0, 0)");
    warpglass({"import", "a", "-o", "before.wgdb"});
    ASSERT_EQ(warpglass({"export", "a", "-o", "о трасса.json.gz"}).status, 0);
    EXPECT_THAT(readFile("о трасса.json.gz"), testing::StartsWith("\x1f\x8b"));
    warpglass({"import", "о трасса.json.gz", "-o", "after.wgdb"});
    json expected = summaryOf("before.wgdb");
    expected["title"] = "after.wgdb";
    EXPECT_EQ(summaryOf("after.wgdb"), expected);
    for (const char* sql :
         {"SELECT process, start_ns, end_ns, device, stream, correlation, grid_x FROM kernels ORDER BY 2",
          "SELECT name, thread, domain FROM ranges ORDER BY 1", "SELECT process, device, name FROM devices",
          "SELECT name, start_ns, device, stream FROM syncs", "SELECT source_kind FROM memcpys"}) {
        EXPECT_EQ(query("after.wgdb", sql), query("before.wgdb", sql));
    }
}

TEST(Export, JsonComesBackWithWhatOnlyARecordingKnows) {
    {
        SessionWriter writer("before.wgdb", {.scratchFolder = "."});
        const ProcessId process = writer.addProcess({.pid = 42});
        Device device{.name = "GPU"};
        for (const auto& field : Fields<Device>::kAll) {
            device.*field.member = std::ssize(field.key);
        }
        writer.describeDevice({process, 0}, device);
        writer.nameStream({process, 7}, "copies");
        CuptiEvents events(writer, process);
        events.addContext(1, 0, 7);
        events.addCall(EventKind::RuntimeCall, {10, 20}, writer.name(EventKind::RuntimeCall, "cudaMemcpyPeer"), 5, 1,
                       0);
        events.addMemcpy({.span = {30, 40}, .context = 1, .stream = 7, .correlation = 1}, 64,
                         {.direction = 10, .sourceDevice = 0, .destinationDevice = 1});
        events.addOverhead({50, 60}, 1, 5);
        events.addReading(70, 0, {"Allocated", "bytes"}, 64, 1);
        writer.finish(ignoreProgress);
    }
    ASSERT_EQ(warpglass({"export", "before.wgdb", "-o", "trace.json"}).status, 0);
    ASSERT_EQ(warpglass({"import", "trace.json", "-o", "after.wgdb"}).status, 0);
    for (const char* view : {"devices", "streams", "api_calls", "memcpys", "overheads", "counters", "args"}) {
        const std::string sql = fmt::format("SELECT * FROM {}", view);
        EXPECT_EQ(query("after.wgdb", sql), query("before.wgdb", sql)) << view;
    }
}

TEST(Export, ANameThatLooksLikeXmlLeavesATraceATrace) {
    writeFile("a", pyTorchTrace(kernelEvent("<session id>")));
    EXPECT_EQ(summaryOf("a")["source"], "pytorch");
}

TEST(Export, AnArrowJoinsEachCallToItsWork) {
    writeFile("a", pyTorchTrace());
    warpglass({"export", "a", "-o", "out.json"});
    EXPECT_THAT(readFile("out.json"), HasSubstr(R"("dur":200.002)"));
    const json trace = json::parse(readFile("out.json"));
    std::map<std::string, json> placeOf;
    for (const json& event : trace["traceEvents"]) {
        placeOf[event[event["ph"] == "X" ? "name" : "ph"]] = {event["pid"], event["tid"], event.value("ts", json())};
    }
    EXPECT_EQ(placeOf["s"], placeOf["cudaLaunchKernel"]);
    EXPECT_EQ(placeOf["f"], placeOf["gemm"]);
    EXPECT_EQ(placeOf["f"].at(2), 50.001);
}

TEST(Export, ASimulatedSessionStaysLabelled) {
    warpglass({"export", sourceFolder() / "tests/data/format-3.wgdb", "-o", "run.json"});
    EXPECT_EQ(summaryOf("run.json")["simulated"], true);
}

TEST(Export, ARangeKeepsWholeEventsAndNoOtherNames) {
    writeNvprofFile("a");
    for (const char* output : {"cut.wgdb", "cut.json", "cut.csv"}) {
        EXPECT_EQ(warpglass({"export", "a", "--from", "35us", "--to", "0.000041", "-o", output}).status, 0);
        EXPECT_THAT(readFile(output), testing::AllOf(HasSubstr("saxpy"), Not(HasSubstr("cudaLaunchKernel"))));
    }
    EXPECT_EQ(query("cut.wgdb", "SELECT duration_ns, grid_x FROM kernels"), "40000|128");
    EXPECT_EQ(summaryOf("cut.json")["totals"], summaryOf("cut.wgdb")["totals"]);
    EXPECT_EQ(std::ranges::count(readFile("cut.csv"), '\n'), 3);
}

TEST(Export, ARefusalChangesNothing) {
    writeFile("a.json", pyTorchTrace());
    writeFile("old.csv", "old");
    expectRefusal({"export", "a.json", "-o", "old.csv"}, "--force");
    expectRefusal({"export", "a.json", "-o", "a.json", "--force"}, "both an input and the output");
    expectRefusal({"export", "a.json", "-o", "out.txt"}, "Cannot tell the format");
    expectRefusal({"export", "a.json", "-o", "old.csv", "--force", "--from", "5s"}, "no events in that time range");
    expectRefusal({"export", "a.json", "-o", "out.csv", "--from", "soon"}, "'soon' is not a time");
    expectRefusal({"export", "a.json", "-o", "out.csv", "--from", "2", "--to", "1"}, "later than");
    const Outcome full = runProgram({"sh", "-c", R"(trap '' XFSZ; ulimit -f 1; exec "$0" export a.json -f -o old.csv)",
                                     testPart("../bin/warpglass")});
    EXPECT_THAT(full.err, HasSubstr("Cannot write 'old.csv'"));
    EXPECT_EQ(readFile("old.csv"), "old");
    EXPECT_THAT(listing(), ElementsAre("a.json", "old.csv"));
}

TEST(Query, PrintsEachTypeInEachFormat) {
    writeNvprofFile("a");
    const std::string sql =
        "SELECT -grid_x AS n, 0.5 AS n, NULL AS x, '=1+' || char(27) AS t FROM kernels LIMIT 1; -- end";
    EXPECT_EQ(warpglass({"query", "a", sql}).out, "  n  n:1  x  t\n-64  0.5     =1+\\x1b\n");
    EXPECT_EQ(warpglass({"query", "a", sql, "--format", "csv"}).out, "n,n:1,x,t\n-64,0.5,,'=1+\\x1b\n");
    EXPECT_EQ(json::parse(warpglass({"query", "a", sql, "--format", "json"}).out)["rows"],
              R"([{"n": -64, "n:1": 0.5, "x": null, "t": "=1+\u001b"}])"_json);
    EXPECT_THAT(warpglass({"query", "a", "SELECT name FROM pragma_table_info('kernels')"}).out, HasSubstr("grid_x"));
}

TEST(Query, CanWriteNowhere) {
    writeNvprofFile("a");
    warpglass({"import", "a", "-o", "s.wgdb"});
    const std::string before = readFile("s.wgdb");
    for (const char* sql :
         {"DELETE FROM wg_events", "DELETE FROM kernels", "ATTACH 'new.db' AS n", "VACUUM INTO 'copy.db'",
          "PRAGMA user_version = 7", "CREATE TEMP TABLE t(x)", "SELECT 1; DROP TABLE wg_events"}) {
        expectRefusal({"query", "s.wgdb", sql}, "read-only");
    }
    expectRefusal({"query", "s.wgdb", "SELECT 1; SELECT 2"}, "one SQL statement");
    expectRefusal({"query", "s.wgdb", "SELECT * FROM kernel"}, "no such table: kernel");
    EXPECT_EQ(readFile("s.wgdb"), before);
    EXPECT_THAT(listing(), ElementsAre("a", "s.wgdb"));
}

TEST(Sessions, ACopyKeepsTheKeysOfProcessesAndTheCountsOfNotes) {
    {
        SessionWriter writer("a.wgdb", {.scratchFolder = "."});
        const ProcessId first = writer.addProcess({});
        writer.addProcess({.command = "second"});
        writer.describeProcess(first, {.pid = 42});
        const NameId kernel = writer.name(EventKind::Kernel, "k");
        CuptiEvents(writer, first).addKernel({.span = {10, 20}}, kernel, {});
        writer.addMeasurement({.kernel = kernel});
        writer.finish(ignoreProgress);
    }
    ASSERT_EQ(warpglass({"import", "a.wgdb", "-o", "b.wgdb"}).status, 0);
    EXPECT_EQ(query("b.wgdb", "SELECT process FROM processes"), "42;10000000");
    EXPECT_EQ(query("b.wgdb", "SELECT code, count FROM diagnostics"), "metrics_mismatch|1");
}

TEST(Sessions, OneWhoseTableIsAnEndlessViewIsRefused) {
    writeNvprofFile("a");
    warpglass({"import", "a", "-o", "s.wgdb"});
    Database("s.wgdb", Database::Mode::Write)
        .execute("DROP TABLE wg_bookmarks; CREATE VIEW wg_bookmarks AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL "
                 "SELECT i FROM n) SELECT '' AS name, i AS start_ns, i AS end_ns FROM n WHERE i = 0");
    expectRefusal({"summary", "s.wgdb"}, "Cannot read 's.wgdb'");
}

} // namespace
} // namespace wg::test
