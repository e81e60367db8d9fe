#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::Not;

TEST(Summary, JsonKeepsTheContract) {
    writeNvprofFile("a");
    const json summary = summaryOf("a");
    EXPECT_EQ(summary["complete"], true);
    EXPECT_EQ(summary["warnings"], json::array());
    EXPECT_EQ(summary["totals"],
              R"({"kernels": 2, "kernel_ns": 60000, "memcpys": 1, "memcpy_ns": 4000, "memcpy_bytes": 4096,
        "memsets": 0, "api_calls": 3, "ranges": 1, "graphs": 0, "operators": 0, "migrations": 0, "migration_bytes": 0,
        "page_faults": 0, "untimed": 0, "gpu_busy_ns": 64000, "wall_ns": 100000})"_json);
    const json& kernel = summary["kernels"].at(0);
    EXPECT_EQ(kernel["name"], "saxpy(int, float, float*, float*)");
    EXPECT_EQ(kernel["calls"], 2);
    EXPECT_EQ(kernel["total_ns"], 60000);
    EXPECT_EQ(summary["ranges"][0]["gpu_ns"], 64000);
    EXPECT_EQ(summary["ranges"][0]["kernels"], 2);
}

TEST(Summary, TheTableHasEveryStatistic) {
    writeNvprofFile("a");
    EXPECT_THAT(warpglass({"summary", "a"}).out,
                ContainsRegex("93.8% +60.00 µs +2 +30.00 µs +30.00 µs +20.00 µs +40.00 µs +saxpy"));
}

TEST(Summary, ASimulatedSessionSaysSoInEveryFormat) {
    const fs::path simulated = sourceFolder() / "tests/data/format-3.wgdb";
    EXPECT_THAT(warpglass({"summary", simulated}).out, HasSubstr("simulated"));
    EXPECT_THAT(warpglass({"summary", simulated, "--format", "csv"}).err, HasSubstr("simulated"));
    EXPECT_EQ(summaryOf(simulated)["simulated"], true);
}

TEST(Trace, ListsEventsInTimeOrderAndFilters) {
    writeNvprofFile("a");
    const auto startsOf = [](std::vector<std::string> options) {
        options.insert(options.begin(), {"trace", "a", "--format", "json"});
        const json trace = json::parse(warpglass(options).out);
        std::vector<std::int64_t> starts;
        std::ranges::transform(trace["events"], std::back_inserter(starts),
                               [](const json& event) { return event["start_ns"].get<std::int64_t>(); });
        return starts;
    };
    EXPECT_THAT(startsOf({}), testing::ElementsAre(0, 1000, 4000, 10000, 12000, 15000, 40000));
    EXPECT_THAT(startsOf({"--kind", "kernel"}), testing::ElementsAre(15000, 40000));
    EXPECT_THAT(startsOf({"--name", "MEMCPY"}), testing::ElementsAre(1000, 4000));
}

TEST(Reports, NamesFromATraceStayText) {
    writeNvprofFile(
        "a",
        "UPDATE StringTable SET value = '=cmd(\"x\"),' || char(27) || '[2J' || CAST(x'ff' AS TEXT) WHERE _id_ = 2");
    for (const char* command : {"summary", "trace"}) {
        EXPECT_THAT(warpglass({command, "a"}).out, Not(HasSubstr("\x1b")));
        EXPECT_THAT(warpglass({command, "a", "--format", "csv"}).out, HasSubstr(R"("'=cmd(""x""),)"));
    }
    EXPECT_EQ(summaryOf("a")["ranges"][0]["name"], "=cmd(\"x\"),\x1b[2J\uFFFD");
}

TEST(CommandLine, BadUsageExitsWithTwo) {
    for (const std::vector<std::string>& words :
         {std::vector<std::string>{"summary"}, {"nonsense"}, {"record"}, {"trace", "a", "--format", "xml"}}) {
        const Outcome outcome = warpglass(words);
        EXPECT_EQ(outcome.status, 2) << words.front();
        EXPECT_NE(outcome.err, "");
    }
}

} // namespace
} // namespace wg::test
