// Arguments, stacks, samples and links: how they come out of a Chrome trace, and what they survive.
#include "core/import/open.h"
#include "tests/support/detailed_session.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using testing::Not;

constexpr const char* kAllEvents =
    "WITH events AS (SELECT id, name FROM ranges UNION ALL SELECT id, name FROM operators UNION ALL SELECT id, name "
    "FROM "
    "kernels UNION ALL SELECT id, name FROM counters UNION ALL SELECT id, name FROM api_calls UNION ALL SELECT id, "
    "name "
    "FROM library_calls UNION ALL SELECT id, name FROM marks UNION ALL SELECT id, name FROM open_ranges) ";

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

} // namespace
} // namespace wg::test
