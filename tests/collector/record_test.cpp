// `warpglass record` on real programs.
#include "core/base/installation.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using testing::ElementsAre;
using testing::Not;

const fs::path kSession = "run.wgdb";

Outcome recordNvtx(const std::string& mode, const std::string& status = "0") {
    return warpglass({"record", "-o", kSession, "--", testPart("nvtx-program"), mode, status});
}

TEST(Record, GivesTheExactRangesAndExitStatus) {
    const Outcome outcome = recordNvtx("all", "3");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(outcome.out, "to stdout\n");
    EXPECT_THAT(outcome.err, testing::StartsWith("to stderr\n"));
    EXPECT_EQ(
        query(kSession,
              "SELECT r.name, t.name, domain, argb FROM ranges r JOIN threads t USING (thread) ORDER BY start_ns"),
        "outer|main||;step|main||;step|main||;step|main||;größe|main||;read|main|io|4278255360;hand-over|main||;work|"
        "worker||");
    EXPECT_EQ(query(kSession, "SELECT name FROM marks"), "halfway");
    EXPECT_EQ(query(kSession, "SELECT min(duration_ns) >= 20000000 FROM ranges WHERE name = 'step'"), "1");
    EXPECT_EQ(query(kSession, "SELECT name FROM ranges WHERE name IN ('outer', 'read') ORDER BY end_ns"), "outer;read");
    const nlohmann::json summary = summaryOf(kSession);
    EXPECT_EQ(summary["exit_status"], 3);
    EXPECT_EQ(summary["complete"], true);
    EXPECT_EQ(summary["totals"]["ranges"], 8);
    EXPECT_THAT(listing(), ElementsAre("run.wgdb"));
}

TEST(Record, RepeatsIntoNumberedSessionsUntilARunFails) {
    const auto repeat = [](const std::string& output, const std::string& status) {
        return warpglass({"record", "--repeat", "3", "-o", output, "--", testPart("nvtx-program"), "all", status});
    };
    writeFile("taken-3.wgdb", "");
    EXPECT_THAT(repeat("taken.wgdb", "0").err, HasSubstr("--force"));
    EXPECT_EQ(repeat("bad.wgdb", "4").status, 4);
    EXPECT_THAT(repeat("run.wgdb", "0").err, HasSubstr("--new run-1.wgdb run-2.wgdb run-3.wgdb"));
    EXPECT_THAT(listing(), ElementsAre("bad-1.wgdb", "run-1.wgdb", "run-2.wgdb", "run-3.wgdb", "taken-3.wgdb"));
    EXPECT_THAT(warpglass({"compare", "--base", "run-1.wgdb", "run-2.wgdb", "--new", "run-3.wgdb", "bad-1.wgdb", "--by",
                           "step"})
                    .out,
                HasSubstr("Time in step went from"));
}

TEST(Record, LeavesAProgramsLeakCheckWorking) {
    const std::string program = testPart("sanitized-program");
    if (!fs::exists(program) || runProgram({program}).status != 0) {
        GTEST_SKIP() << "needs a build without sanitizers, and a machine where LeakSanitizer runs";
    }
    const Outcome clean = warpglass({"record", "-o", kSession, "--", program});
    EXPECT_EQ(clean.status, 0) << clean.err;
    EXPECT_EQ(query(kSession, "SELECT count(*) FROM ranges"), "300");

    const Outcome leaky = warpglass({"record", "--env", "LSAN_OPTIONS=exitcode=7", "--", program, "leak"});
    EXPECT_EQ(leaky.status, 7);
    EXPECT_THAT(leaky.err, HasSubstr("detected memory leaks"));
}

TEST(Record, SaysWhyAProgramWithoutCudaHasNoGpuWork) {
    const bool hasGpu = runProgram({installation::probe()}).status == 0;
    EXPECT_THAT(recordNvtx("all").err, HasSubstr("No GPU work was recorded because"));
    EXPECT_EQ(warningsOf(kSession), hasGpu ? "cuda_not_started" : "no_driver");
}

TEST(Record, KeepsFinishedAndOpenRangesOfAKilledProgram) {
    EXPECT_EQ(recordNvtx("kill").status, 137);
    EXPECT_EQ(query(kSession, "SELECT name FROM ranges"), "finished");
    EXPECT_EQ(query(kSession, "SELECT name FROM open_ranges"), "unfinished");
    EXPECT_THAT(summaryOf(kSession)["warnings"].dump(), HasSubstr("in process " + ofTracedProcesses(kSession, "pid")));
    EXPECT_EQ(summaryOf(kSession)["complete"], false);
}

TEST(Record, FollowsAFork) {
    recordNvtx("fork");
    EXPECT_EQ(query(kSession,
                    "SELECT group_concat(name) FROM (SELECT * FROM ranges ORDER BY name) GROUP BY process ORDER BY 1"),
              "child;finished,parent");
}

TEST(Record, PassesArgumentsDirectoryAndVariablesUnchanged) {
    fs::create_directory("a folder");
    const Outcome outcome =
        warpglass({"record", "-o", kSession, "-C", "a folder", "--env", "GIVEN=x y", "--", "sh", "-c",
                   R"(printf '%s|' "${PWD##*/}" "$GIVEN" "$INHERITED" "$@")", "sh", "-o", "$HOME", "", "--"},
                  {"INHERITED=hunter2"});
    EXPECT_EQ(outcome.out, "a folder|x y|hunter2|-o|$HOME||--|");
    EXPECT_THAT(readFile(kSession), HasSubstr("GIVEN=x y"));
    EXPECT_THAT(readFile(kSession), Not(HasSubstr("hunter2")));
}

TEST(Record, TakesTheFirstFreeDefaultName) {
    writeFile("true-1.wgdb", "mine");
    warpglass({"record", "--", "true"});
    EXPECT_THAT(listing(), ElementsAre("true-1.wgdb", "true-2.wgdb"));
    EXPECT_EQ(readFile("true-1.wgdb"), "mine");
}

TEST(Record, AProgramThatCannotStartLeavesTheOldOutput) {
    writeFile(kSession, "old");
    writeFile("notes.txt", "");
    for (const auto& [program, reason] : {std::pair("./absent", "does not exist"),
                                          {"absent", "not found on PATH"},
                                          {"./notes.txt", "not executable"}}) {
        const Outcome outcome = warpglass({"record", "--force", "-o", kSession, "--", program});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(reason));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    }
    EXPECT_EQ(readFile(kSession), "old");
    EXPECT_THAT(listing(), ElementsAre("notes.txt", "run.wgdb"));
}

TEST(Record, AnOutputThatCannotBeWrittenIsRefusedBeforeTheProgramRuns) {
    writeFile(kSession, "old");
    for (const auto& [output, reason] : {std::pair("run.wgdb", "--force"),
                                         {"absent/run.wgdb", "No such file"},
                                         {"run.wgdb/x.wgdb", "Not a directory"}}) {
        const Outcome outcome = warpglass({"record", "-o", output, "--", "touch", "ran"});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(reason));
    }
    EXPECT_THAT(listing(), ElementsAre("run.wgdb"));
    EXPECT_EQ(readFile(kSession), "old");
}

} // namespace
} // namespace wg::test
