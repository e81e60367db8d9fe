// Arguments, stacks, samples and links: how they come out of a Chrome trace, and what they survive.
#include "core/import/open.h"
#include "tests/support/detailed_session.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using testing::Not;

constexpr const char* kAllEvents =
    "WITH events AS (SELECT e.id, n.full AS name FROM wg_events e JOIN wg_names n ON n.id = e.name) ";

std::string rowsOf(const fs::path& file, const std::string& sql) {
    return query(openSession(file, ignoreProgress)->storePath, sql);
}

std::string argumentsIn(const fs::path& file) {
    return rowsOf(file, std::string(kAllEvents) +
                            "SELECT name, key, value, typeof(value) FROM events JOIN args ON event = id ORDER BY 1, 2");
}

std::string linksIn(const fs::path& file) {
    return rowsOf(file, std::string(kAllEvents) +
                            "SELECT a.name, b.name, kind FROM links JOIN events a ON a.id = from_event "
                            "JOIN events b ON b.id = to_event ORDER BY 1, 2");
}

std::vector<std::string> detailsIn(const fs::path& file) {
    return {argumentsIn(file),
            linksIn(file),
            rowsOf(file, "SELECT thread, time_ns, state, function, file, line, module, language FROM samples "
                         "JOIN stacks USING (stack) ORDER BY time_ns, depth"),
            rowsOf(file, "SELECT name, library, thread, function FROM library_calls LEFT JOIN stacks USING (stack) "
                         "ORDER BY start_ns, depth"),
            rowsOf(file, "SELECT correlation, function FROM call_stacks ORDER BY depth"),
            rowsOf(file, "SELECT name, value, unit, device FROM counters"),
            rowsOf(file, std::string(kAllEvents) +
                             "SELECT name FROM launched_within JOIN events ON id = ancestor ORDER BY depth")};
}

void writeEvents(const fs::path& file, const std::string& events) {
    writeFile(file, R"({"traceEvents": [)" + events + "]}");
}

std::string slice(std::string_view name, int thread, int start, int duration, std::string_view args = "") {
    return fmt::format(R"({{"ph":"X","name":"{}","pid":1,"tid":{},"ts":{},"dur":{},"args":{{{}}}}},)", name, thread,
                       start, duration, args);
}

std::string flow(char phase, int id, int thread, int time, std::string_view more = "") {
    return fmt::format(R"({{"ph":"{}","cat":"job","name":"n","id":{},"pid":1,"tid":{},"ts":{}{}}},)", phase, id, thread,
                       time, more);
}

TEST(Details, HaveTheirViews) {
    writeDetailedSession("a.wgdb");
    EXPECT_THAT(detailsIn("a.wgdb"),
                testing::ElementsAre(
                    "SM Active|Addr|4096|integer;aten::mm|Input Dims|[[141,512],[512,8]]|text;aten::mm|alpha|2|real;"
                    "aten::mm|finished|true|text;aten::mm|id|-9007199254740993|integer;aten::mm|note|<b>\"é\"</b>|text;"
                    "aten::mm|parent||null;gemm|In msg nelems|1024|integer;step|payload|7|integer",
                    "aten::mm|MmBackward0|fwdbwd",
                    "5|39000|running|exp|||/lib/libm.so|native;5|39000|running|train|train.py|12||python;"
                    "5|49000|waiting|exp|||/lib/libm.so|native;5|49000|waiting|train|train.py|12||python;"
                    "5|89000||log|||/lib/libm.so|native;5|89000||train|train.py|12||python",
                    "cublasSgemm|cublas|5|;poll|os|6|poll;poll|os|6|train", "1|launch;1|train", "SM Active|37.5|%|0",
                    "cudaLaunchKernel;cublasSgemm;aten::mm;step"));
    EXPECT_EQ(rowsOf("a.wgdb", "SELECT count(DISTINCT stack), (SELECT count(*) FROM wg_stack_frames) FROM stacks"),
              "4|5");
}

TEST(Details, SurviveACopyAMergeAndAChromeTrace) {
    writeDetailedSession("a.wgdb");
    writeEvents("other.json", slice("first", 1, 1, 1) + slice("second", 1, 2, 1));
    ASSERT_EQ(warpglass({"export", "a.wgdb", "-o", "copy.wgdb"}).status, 0);
    ASSERT_EQ(warpglass({"export", "a.wgdb", "-o", "trace.json"}).status, 0);
    ASSERT_EQ(warpglass({"import", "other.json", "a.wgdb", "-o", "merged.wgdb"}).status, 0);
    EXPECT_TRUE(nlohmann::json::accept(readFile("trace.json")));
    for (const char* file : {"copy.wgdb", "trace.json", "merged.wgdb"}) {
        EXPECT_EQ(detailsIn(file), detailsIn("a.wgdb")) << file;
    }
}

TEST(Details, ACutKeepsWhatBelongsToItsEventsAndNothingElse) {
    writeDetailedSession("a.wgdb");
    for (const char* file : {"cut.wgdb", "cut.json"}) {
        ASSERT_EQ(warpglass({"export", "a.wgdb", "--from", "65us", "--force", "-o", file}).status, 0);
        EXPECT_EQ(argumentsIn(file), "step|payload|7|integer");
        EXPECT_EQ(linksIn(file), "");
        EXPECT_EQ(rowsOf(file, "SELECT DISTINCT function FROM stacks ORDER BY 1"), "log;poll;train");
        EXPECT_EQ(rowsOf(file, "SELECT count(*) FROM diagnostics WHERE code = 'unmatched_flows'"), "0");
        ASSERT_EQ(warpglass({"export", "a.wgdb", "--from", "26us", "--force", "-o", file}).status, 0);
        EXPECT_EQ(linksIn(file), "aten::mm|MmBackward0|fwdbwd");
    }
}

TEST(ChromeArguments, ComeFromEveryPhaseAndAnEndReplacesItsStart) {
    writeEvents("a", R"({"ph":"B","name":"b","pid":1,"tid":1,"ts":1,"args":{"x":1,"y":2}},
        {"ph":"E","pid":1,"tid":1,"ts":2,"args":{"y":3}},
        {"ph":"e","name":"c","id":1,"ts":4,"args":{"z":"late"}}, {"ph":"b","name":"c","id":1,"ts":3,"args":{"w":[]}},
        {"ph":"i","name":"i","ts":5,"args":{"k\u00e9y":{"a": [1, 2]}}},
        {"ph":"B","name":"open","pid":1,"tid":1,"ts":6,"args":{"big":18446744073709551615}})");
    EXPECT_EQ(argumentsIn("a"), R"(b|x|1|integer;b|y|3|integer;c|w|[]|text;c|z|late|text;i|kéy|{"a":[1,2]}|text;)"
                                "open|big|18446744073709551615|text");
}

TEST(ChromeArguments, ThatAreNotJsonAreKeptAsTextAndExportedAsJson) {
    writeEvents("a", slice("r", 1, 1, 1,
                           R"("list": [nan, 1], "word": inf, "path": "C:\temp", "none": , "bytes": ")"
                           "\xff\""));
    const std::string expected =
        "r|bytes|�|text;r|list|[nan, 1]|text;r|none||null;r|path|C:\\temp|text;r|word|inf|text";
    EXPECT_EQ(argumentsIn("a"), expected);
    ASSERT_EQ(warpglass({"export", "a", "-o", "again.json"}).status, 0);
    EXPECT_TRUE(nlohmann::json::accept(readFile("again.json")));
    EXPECT_EQ(argumentsIn("again.json"), expected);
}

TEST(ChromeArguments, LeaveNoSecretInTheSession) {
    writeEvents("a", slice("fetch", 1, 1, 1,
                           R"("url": "https://me:hunter2hunter2@host/x", "api_key": "f00dfeedf00dfeed77",)"
                           R"("config": {"password": "0pensesame0pen"}, "tokens": 512, "key": "layer.0")"));
    ASSERT_EQ(warpglass({"import", "a", "-o", "a.wgdb"}).status, 0);
    for (const char* secret : {"hunter2", "f00dfeed", "0pensesame"}) {
        EXPECT_THAT(readFile("a.wgdb"), Not(HasSubstr(secret)));
    }
    EXPECT_EQ(rowsOf("a.wgdb", "SELECT value FROM args WHERE key IN ('tokens', 'key')"), "512;layer.0");
}

TEST(ChromeArguments, LoseOnlyTheSecretsOfTheirListsAndObjects) {
    writeEvents("a",
                slice("run", 1, 1, 1,
                      R"("env": {"HF_TOKEN": "x9Secret7x", "n": 1}, "line": "HF_TOKEN=x9Secret7x python a.py",)"
                      R"("argv": ["a.py", "--api-key", "x9Secret7x", 2], "header": "Authorization: Bearer x9Secret7x",)"
                      R"("config": {"password": ["x9Secret7x", "x9\"Secret7x"], "tokens": [1, 2]},)"
                      R"("plain": {"z": 1.50, "key": "layer.0"})"));
    ASSERT_EQ(warpglass({"import", "a", "-o", "a.wgdb"}).status, 0);
    EXPECT_THAT(readFile("a.wgdb"), Not(HasSubstr("Secret7x")));
    EXPECT_EQ(rowsOf("a.wgdb", "SELECT value FROM args ORDER BY key"),
              R"(["a.py","--api-key","REDACTED",2];{"password":["REDACTED","REDACTED"],"tokens":[1,2]};)"
              R"({"HF_TOKEN":"REDACTED","n":1};Authorization: Bearer REDACTED;HF_TOKEN=REDACTED python a.py;)"
              R"({"z":1.50,"key":"layer.0"})");
}

TEST(ChromeArguments, ALineThatEndsInAColonIsNoWindowsPath) {
    writeEvents("a", slice("r", 1, 1, 1, R"("code": "if n < N:\n\treturn", "prompt": "Q:\nWhy?")"));
    EXPECT_EQ(rowsOf("a", "SELECT value FROM args"), "if n < N:\n\treturn;Q:\nWhy?");
    EXPECT_EQ(rowsOf("a", "SELECT code FROM diagnostics"), "");
}

TEST(ChromeArguments, AnIdOnEveryEventDoesNotCostASetEach) {
    std::string events;
    for (int number = 1; number <= 5000; ++number) {
        events += slice("op", 1, number, 1,
                        fmt::format(R"("id": {}, "dims": [{}], "rate": {}.5)", number, number % 2, number));
    }
    writeEvents("a", events);
    EXPECT_EQ(rowsOf("a", "SELECT count(DISTINCT arg_set) < 100 FROM wg_args"), "1");
    EXPECT_EQ(
        rowsOf("a", "SELECT count(*) FROM ranges JOIN args ON event = id WHERE value - start_ns / 1000 IN (1, 1.5)"),
        "10000");
}

TEST(PyTorchNvtx, TextBecomesOneNameWithArguments) {
    writeEvents("a",
                slice("aten::mm, seq = 3, op_id = 7, sizes = [[2, 3], []], input_op_ids = [(5,0), (0,-1)]", 1, 1, 1) +
                    slice("aten::mm, op_id = 8", 1, 2, 1) + slice("f<a, b>, stashed seq=4", 1, 3, 1) +
                    slice("mine, seq = first", 1, 4, 1));
    EXPECT_EQ(rowsOf("a", "SELECT name FROM ranges"), "aten::mm;aten::mm;f<a, b>;mine, seq = first");
    EXPECT_EQ(rowsOf("a", "SELECT event, key, value FROM args"),
              "0|seq|3;0|op_id|7;0|sizes|[[2,3],[]];1|op_id|8;2|stashed seq|4");
}

TEST(Flows, BindToTheInnermostEventAtTheirPlaceWhereverTheyAreWritten) {
    const std::string slices = slice("outer", 1, 10, 50) + slice("inner", 1, 20, 10) + slice("middle", 2, 40, 10) +
                               slice("next", 2, 70, 10) + slice("again", 1, 90, 5) + slice("last", 2, 100, 5);
    const std::string flows = flow('s', 1, 1, 25) + flow('t', 1, 2, 45) + flow('f', 1, 2, 60) + flow('s', 2, 1, 35) +
                              flow('f', 2, 2, 75, R"(,"bp":"e")") + flow('s', 1, 1, 92) + flow('f', 1, 2, 100);
    for (const std::string& events : {slices + flows, flows + slices}) {
        writeEvents("a", events);
        EXPECT_EQ(linksIn("a"), "again|last|job;inner|middle|job;middle|next|job;outer|next|job");
        EXPECT_EQ(rowsOf("a", "SELECT code FROM diagnostics"), "");
    }
}

TEST(Flows, ThatLeadNowhereAreCountedAndMakeNoThread) {
    writeEvents("a", slice("only", 1, 10, 5) + flow('s', 1, 1, 12) + flow('f', 1, 9, 20) + flow('s', 2, 1, 99));
    EXPECT_EQ(linksIn("a"), "");
    EXPECT_EQ(rowsOf("a", "SELECT count FROM diagnostics WHERE code = 'unmatched_flows'"), "3");
    EXPECT_EQ(rowsOf("a", "SELECT count(*) FROM wg_tracks"), "1");
}

TEST(Flows, ALocalIdStaysInItsProcess) {
    std::string events;
    for (const int pid : {1, 2}) {
        events += fmt::format(R"({{"ph":"X","name":"from{0}","pid":{0},"tid":1,"ts":1{0},"dur":5}},
            {{"ph":"X","name":"to{0}","pid":{0},"tid":2,"ts":2{0},"dur":5}},
            {{"ph":"s","cat":"c","id2":{{"local":"0x1"}},"pid":{0},"tid":1,"ts":1{0}}},
            {{"ph":"f","cat":"c","id2":{{"local":"0x1"}},"pid":{0},"tid":2,"ts":2{0}}},
            {{"ph":"b","name":"async","id2":{{"local":"0x1"}},"pid":{0},"ts":3{0}}},)",
                              pid);
    }
    writeEvents("a", events + R"({"ph":"e","name":"async","id2":{"local":"0x1"},"pid":1,"ts":41},
                                 {"ph":"e","name":"async","id2":{"local":"0x1"},"pid":2,"ts":52})");
    EXPECT_EQ(linksIn("a"), "from1|to1|c;from2|to2|c");
    EXPECT_EQ(rowsOf("a", "SELECT process, duration_ns FROM ranges WHERE name = 'async'"), "1|10000;2|20000");
}

TEST(Flows, ReachGpuWorkAndMarksAndComeBackFromAnExport) {
    const auto kernel = [](std::string_view name, int stream) {
        return fmt::format(R"({{"ph":"X","cat":"kernel","name":"{0}","pid":1,"tid":{1},"ts":50,"dur":9,)"
                           R"("args":{{"device":0,"stream":{1}}}}},)",
                           name, stream);
    };
    writeEvents("a", R"({"ph":"i","name":"mark","pid":1,"tid":1,"ts":20},)" + slice("around", 1, 10, 30) +
                         flow('s', 1, 1, 20) + kernel("wanted", 7) + kernel("other", 8) + flow('f', 1, 7, 50));
    ASSERT_EQ(warpglass({"export", "a", "-o", "again.json"}).status, 0);
    EXPECT_EQ(linksIn("a"), "mark|wanted|job");
    EXPECT_EQ(linksIn("again.json"), "mark|wanted|job");
}

TEST(Flows, MayBeWrittenOnTheEventsThemselves) {
    writeEvents("a", R"({"ph":"X","cat":"q","name":"c","pid":1,"tid":1,"ts":30,"dur":5,"bind_id":7,"flow_in":true},
        {"ph":"X","cat":"q","name":"a","pid":1,"tid":1,"ts":10,"dur":5,"bind_id":7,"flow_out":true},
        {"ph":"B","cat":"q","name":"b","pid":1,"tid":2,"ts":20,"bind_id":7,"flow_in":true,"flow_out":true},
        {"ph":"E","pid":1,"tid":2,"ts":25},
        {"ph":"X","cat":"q","name":"alone","pid":1,"tid":1,"ts":40,"dur":5,"bind_id":8,"flow_out":true})");
    EXPECT_EQ(linksIn("a"), "a|b|q;b|c|q");
    EXPECT_EQ(rowsOf("a", "SELECT count FROM diagnostics WHERE code = 'unmatched_flows'"), "1");
}

} // namespace
} // namespace wg::test
